#include "arrays/array.h"
#include "objects/devices.h"

PyTypeObject *array_type;

bool host_can_use(const array_object *array)
{
    return array->kind != FALX_MEMORY_DEVICE ||
           backend_of(array->device) == FALX_BACKEND_NATIVE_CPU;
}

bool check_not_freed(array_object *array)
{
    return !owner_of(array)->is_freed || fail(FALX_ERROR_INVALID, "the array was freed");
}
