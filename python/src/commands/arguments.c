#include "commands/arguments.h"
#include "arrays/open.h"
#include "support/readers.h"

#define REFUSE(...) fail(FALX_ERROR_KERNEL_ARGUMENT, __VA_ARGS__)

typedef struct local_object {
    head head;
    size_t bytes;
} local_object;

static PyTypeObject *local_type;

static const char *type_of(const falx_param_info *param)
{
    return *param->type ? param->type : "of another type";
}

static bool fits(const element *given, const element *wanted, const falx_param_info *param)
{
    if (given->scalar == wanted->scalar)
        return true;
    /* Only a program that names its types tells the signs of its integers. */
    bool is_integer = given->type_code == DL_INT || given->type_code == DL_UINT;
    return (given->type_code == DL_BOOL || (is_integer && !*param->type)) &&
           given->bytes == wanted->bytes && wanted->type_code != DL_FLOAT;
}

static bool check_elements(const view *array, const falx_param_info *param)
{
    const element *wanted = element_of_scalar(param->scalar);
    if (!wanted || param->kind != FALX_PARAM_POINTER)
        return true;
    if (!array->element || !fits(array->element, wanted, param))
        return REFUSE("the array's elements are %s, but the parameter is %s; use %s",
                      array->element ? array->element->name : "no plain numbers", type_of(param),
                      wanted->name);
    bool lacks_padding = param->lanes != param->stored_lanes && array->dims > 1 &&
                         array->shape[array->dims - 1] == param->lanes;
    if (lacks_padding || array->bytes % (wanted->bytes * param->stored_lanes) != 0)
        return REFUSE("the parameter is %s, so the array must hold whole groups of %zu numbers",
                      type_of(param), param->stored_lanes);
    return true;
}

static bool read_pointer(submission *draft, const falx_param_info *param, PyObject *value,
                         falx_arg *arg)
{
    view array;
    *arg = falx_arg_pointer(NULL);
    if (value == Py_None)
        return true;
    if (!take_array(draft, value, true, &array) || !check_elements(&array, param))
        return false;
    if (array.read_only && param->kind == FALX_PARAM_POINTER && !param->read_only && *param->type)
        return REFUSE("the array is read-only, but the parameter is %s; declare it const, or pass "
                      "a copy",
                      param->type);
    *arg = falx_arg_pointer(array.bytes ? array.data : NULL);
    return true;
}

/* Takes over `bytes`, which may be NULL. */
static bool pass_bytes(PyObject *bytes, PyObject **kept, falx_arg *arg)
{
    if (!bytes)
        return false;
    *arg = falx_arg_bytes(PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes));
    bool ok = (*kept || (*kept = PyList_New(0))) && PyList_Append(*kept, bytes) == 0;
    Py_DECREF(bytes);
    return ok;
}

static bool read_bytes(PyObject *value, PyObject **kept, falx_arg *arg)
{
    return PyObject_CheckBuffer(value)
               ? pass_bytes(PyBytes_FromObject(value), kept, arg)
               : fail_on_type("the parameter takes its bytes, or a NumPy or ctypes value", value);
}

static bool read_vector(const falx_param_info *param, const element *of, PyObject *value,
                        PyObject **kept, falx_arg *arg)
{
    PyObject *numbers = PySequence_Tuple(value);
    bool ok = numbers &&
              ((size_t)PyTuple_Size(numbers) == param->lanes ||
               REFUSE("got %zd numbers, but the parameter is %s", PyTuple_Size(numbers),
                      type_of(param))) &&
              pass_bytes(pack_numbers(of, numbers, param->bytes), kept, arg);
    Py_XDECREF(numbers);
    return ok;
}

static bool read_real(PyObject *value, falx_arg *arg)
{
    *arg = falx_arg_float(PyFloat_AsDouble(value));
    return arg->as.real != -1 || !PyErr_Occurred();
}

static bool read_integer(const falx_param_info *param, PyObject *value, PyObject **kept,
                         falx_arg *arg)
{
    int overflow;
    *arg = falx_arg_int(PyLong_AsLongLongAndOverflow(value, &overflow));
    if (overflow == 0)
        return arg->as.integer != -1 || !PyErr_Occurred();
    if (overflow < 0 || param->bytes != sizeof(uint64_t) || param->scalar == FALX_SCALAR_I64)
        return REFUSE("%S does not fit the parameter", value);
    PyObject *numbers = PyTuple_Pack(1, value);
    bool ok = numbers &&
              pass_bytes(pack_numbers(element_of_scalar(FALX_SCALAR_U64), numbers, param->bytes),
                         kept, arg);
    Py_XDECREF(numbers);
    return ok;
}

/* The library refuses a number of the wrong kind, with the parameter's type. */
static bool read_value(const falx_param_info *param, PyObject *value, PyObject **kept,
                       falx_arg *arg)
{
    const element *of = element_of_scalar(param->scalar);
    bool is_number = of && param->lanes == 1;
    if (PyFloat_Check(value) || (is_number && of->type_code == DL_FLOAT && !PyBytes_Check(value)))
        return read_real(value, arg);
    if (PyLong_Check(value) || (is_number && !PyBytes_Check(value)))
        return read_integer(param, value, kept, arg);
    return of && !PyBytes_Check(value) ? read_vector(param, of, value, kept, arg)
                                       : read_bytes(value, kept, arg);
}

bool read_argument(submission *draft, const falx_param_info *param, PyObject *value,
                   PyObject **kept, falx_arg *arg)
{
    if (Py_TYPE(value) == local_type) {
        *arg = falx_arg_local(((local_object *)value)->bytes);
        return true;
    }
    if (param->kind == FALX_PARAM_LOCAL)
        return fail_on_type("a local pointer takes falx.LocalMemory(nbytes)", value);
    bool is_pointer = param->kind == FALX_PARAM_POINTER ||
                      (param->kind == FALX_PARAM_UNKNOWN && !PyLong_Check(value) &&
                       !PyFloat_Check(value) && (value == Py_None || offers_device_view(value)));
    return is_pointer ? read_pointer(draft, param, value, arg)
                      : read_value(param, value, kept, arg);
}

static PyObject *create_local(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"nbytes", NULL};
    PyObject *given;
    size_t bytes;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O:LocalMemory", names, &given) ||
        !read_size(given, "nbytes", &bytes))
        return NULL;
    local_object *self = new_object(type);
    if (self)
        self->bytes = bytes;
    return (PyObject *)self;
}

bool add_arguments(PyObject *module)
{
    static PyMemberDef members[] = {{"nbytes", T_PYSSIZET, offsetof(local_object, bytes), READONLY},
                                    LAST_MEMBERS};
    const PyType_Slot slots[] = {
        {Py_tp_doc, "LocalMemory(nbytes)\n--\n\nThe argument for an OpenCL C `local` pointer."},
        {Py_tp_new, create_local},
        {Py_tp_members, members},
        {0}};
    return (local_type = add_type(module, "falx.LocalMemory", sizeof(local_object), slots)) != NULL;
}
