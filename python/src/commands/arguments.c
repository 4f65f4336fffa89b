#include "commands/arguments.h"
#include "arrays/numbers.h"
#include "arrays/open.h"
#include "arrays/records.h"
#include "commands/pointees.h"
#include "support/readers.h"

#define REFUSE(...) fail(FALX_ERROR_KERNEL_ARGUMENT, __VA_ARGS__)

typedef struct local_object {
    head head;
    size_t bytes;
} local_object;

static PyTypeObject *local_type;

static bool read_pointer(submission *draft, const falx_param_info *param, PyObject *value,
                         falx_arg *arg)
{
    view array;
    *arg = falx_arg_pointer(NULL);
    if (value == Py_None)
        return true;
    if (!take_array(draft, value, param, &array) || !check_pointees(value, &array, param))
        return false;
    if (array.read_only && param->kind == FALX_PARAM_POINTER && !param->read_only && *param->type)
        return REFUSE("the array is read-only, but the parameter is %s; declare it const, or pass "
                      "a copy",
                      param->type);
    *arg = falx_arg_array(array.bytes ? array.data : NULL, array.bytes);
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

static bool pass_buffer(const falx_param_info *param, PyObject *value, PyObject **kept,
                        falx_arg *arg)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(value, &buffer, PyBUF_FULL_RO) != 0)
        return false;
    const char *format = buffer.format ? buffer.format : "B";
    bool has_objects = format_has_objects(format), is_big_endian = format_is_big_endian(format);
    bool is_pointer = buffer.ndim == 0 && *format == '&';
    PyBuffer_Release(&buffer);
    if (is_pointer && param->kind == FALX_PARAM_VALUE)
        return REFUSE("got a pointer of ctypes; pass its contents");
    if (has_objects)
        return REFUSE("the value holds Python objects, which no kernel can read; use numbers");
    PyObject *ordered =
        is_big_endian ? ask_records("in_host_order", value, NULL) : Py_NewRef(value);
    bool ok = ordered &&
              (!is_big_endian || ordered != value ||
               REFUSE("the value holds big-endian numbers; give it in the host's byte order")) &&
              pass_bytes(PyBytes_FromObject(ordered), kept, arg);
    Py_XDECREF(ordered);
    return ok;
}

static bool read_bytes(const falx_param_info *param, PyObject *value, PyObject **kept,
                       falx_arg *arg)
{
    if (PyBytes_Check(value))
        return pass_bytes(Py_NewRef(value), kept, arg);
    if (PyObject_CheckBuffer(value))
        return pass_buffer(param, value, kept, arg);
    return PyComplex_Check(value)
               ? REFUSE("the parameter is not stated to be float2 or double2; give a "
                        "numpy.complex64 or complex128, which goes as its bytes")
               : fail_on_type("the parameter takes its bytes, or a NumPy or ctypes value", value);
}

/* A structure of ctypes is no sequence. */
static bool read_record_as_vector(const falx_param_info *param, PyObject *value, PyObject **kept,
                                  falx_arg *arg)
{
    view record;
    hold held;
    if (!open_view(value, true, &record, &held))
        return false;
    int fits =
        record.has_records && record.is_contiguous ? records_are_vectors(value, &record, param) : 0;
    release_hold(&held);
    return fits > 0 ? read_bytes(param, value, kept, arg)
                    : fits == 0 && REFUSE("the parameter is %s; give a sequence of %zu numbers",
                                          type_of(param), param->lanes);
}

/* Sets no exception. An array of no dimensions has no length. */
static bool is_one_complex(PyObject *value)
{
    if (!may_be_complex(value) || PyObject_Size(value) >= 0)
        return false;
    PyErr_Clear();
    return true;
}

static bool read_vector(const falx_param_info *param, const element *of, PyObject *value,
                        PyObject **kept, falx_arg *arg)
{
    bool is_complex = is_one_complex(value);
    if (is_complex && (param->lanes != 2 || of->type_code != DL_FLOAT))
        return REFUSE("got one number, but the parameter is %s; a complex one fits float2 and "
                      "double2",
                      type_of(param));
    if (!is_complex && !PySequence_Check(value) && PyObject_CheckBuffer(value))
        return read_record_as_vector(param, value, kept, arg);
    PyObject *numbers = is_complex ? parts_of(value) : PySequence_Tuple(value);
    bool ok = numbers &&
              ((size_t)PyTuple_Size(numbers) == param->lanes ||
               REFUSE("got %zd numbers, but the parameter is %s", PyTuple_Size(numbers),
                      type_of(param))) &&
              pass_bytes(pack_numbers(of, numbers, param->bytes), kept, arg);
    Py_XDECREF(numbers);
    return ok;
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
    if (PyFloat_Check(value) || (is_number && of->type_code == DL_FLOAT && !PyBytes_Check(value))) {
        *arg = falx_arg_float(0);
        return read_real(value, &arg->as.real);
    }
    if (PyLong_Check(value) || (is_number && !PyBytes_Check(value)))
        return read_integer(param, value, kept, arg);
    return of && !PyBytes_Check(value) ? read_vector(param, of, value, kept, arg)
                                       : read_bytes(param, value, kept, arg);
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
    if (is_pointer)
        return read_pointer(draft, param, value, arg);
    if (read_value(param, value, kept, arg))
        return true;
    PyObject *number = param->scalar != FALX_SCALAR_UNKNOWN ? unbox_after_refusal(value) : NULL;
    bool ok = number && read_value(param, number, kept, arg);
    Py_XDECREF(number);
    return ok;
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
