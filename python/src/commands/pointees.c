#include "commands/pointees.h"
#include "arrays/records.h"

#include <string.h>

#define REFUSE(...) fail(FALX_ERROR_KERNEL_ARGUMENT, __VA_ARGS__)

const char *type_of(const falx_param_info *param)
{
    return *param->type ? param->type : "of another type";
}

static const char *name_elements(const view *array)
{
    return array->element ? array->element->name : "no plain numbers";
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

static bool check_numbers(PyObject *object, const view *array, const element *wanted,
                          const falx_param_info *param)
{
    if (!array->element || !fits(array->element, wanted, param)) {
        int are_vectors = array->has_records ? records_are_vectors(object, array, param) : 0;
        return are_vectors > 0 ||
               (are_vectors == 0 &&
                REFUSE("the array's elements are %s, but the parameter is %s; use %s",
                       name_elements(array), type_of(param), wanted->name));
    }
    bool lacks_padding = param->lanes != param->stored_lanes && array->dims > 1 &&
                         array->shape[array->dims - 1] == param->lanes;
    if (lacks_padding || array->bytes % (wanted->bytes * param->stored_lanes) != 0)
        return REFUSE("the parameter is %s, so the array must hold whole groups of %zu numbers",
                      type_of(param), param->stored_lanes);
    return true;
}

/* A kernel would follow any other numbers as addresses. Bytes may be packed ones. */
static bool check_addresses(const view *array, const falx_param_info *param)
{
    const element *given = array->element;
    bool is_integer = given && (given->kind == 'i' || given->kind == 'u');
    if (array->bytes % sizeof(void *) == 0 &&
        (!given || (is_integer &&
                    (given->bytes == sizeof(void *) || (given->bytes == 1 && array->dims == 1)))))
        return true;
    return REFUSE("the array's elements are %s, but the parameter is %s; give the rows' addresses "
                  "as uint64, or declare it as a pointer to numbers",
                  name_elements(array), param->type);
}

/* A row of records may make up one struct. */
static bool check_record_size(const view *array, const falx_param_info *param)
{
    size_t row = array->dims > 1 ? array->shape[array->dims - 1] : 1, wanted = param->record_bytes;
    return wanted == 0 || array->item_bytes == wanted || array->item_bytes * row == wanted ||
           REFUSE("the array's records have %zu bytes, but the parameter is %s, whose have %zu; "
                  "give the dtype the same fields and align=True, or view the array as uint8",
                  array->item_bytes, param->type, wanted);
}

static bool points_at_addresses(const falx_param_info *param)
{
    return param->scalar == FALX_SCALAR_UNKNOWN &&
           strchr(param->type, '*') != strrchr(param->type, '*');
}

bool checks_shape(const falx_param_info *param)
{
    return param->lanes != param->stored_lanes || points_at_addresses(param);
}

bool check_pointees(PyObject *object, const view *array, const falx_param_info *param)
{
    if (array->has_records && !(check_fields(object, array) && check_record_size(array, param)))
        return false;
    if (param->kind != FALX_PARAM_POINTER)
        return true;
    const element *wanted = element_of_scalar(param->scalar);
    if (points_at_addresses(param))
        return check_addresses(array, param);
    /* Its buffer is the address, and not what lies there. */
    if (array->dims == 0 && array->format &&
        (*array->format == '&' || strcmp(array->format, "<P") == 0))
        return REFUSE("got a pointer of ctypes; pass the array or structure itself");
    return !wanted || check_numbers(object, array, wanted, param);
}
