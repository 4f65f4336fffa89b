/* Compares falx's declarations with hwloc's header. */
#include <hwloc.h>

#include "backend/native_cpu/host/hwloc_api.h"
#include "same.h"

#define SAME_HWLOC_FUNCTION(result, name, parameters) SAME_FUNCTION(1, result, name, parameters)
FX_HWLOC_FUNCTIONS(SAME_HWLOC_FUNCTION)
SAME_VALUE(HWLOC_OBJ_CORE, FX_HWLOC_OBJ_CORE)
SAME_VALUE(HWLOC_OBJ_NUMANODE, FX_HWLOC_OBJ_NUMANODE)
SAME_VALUE(offsetof(struct hwloc_obj, cpuset), FX_HWLOC_CPUSET_OFFSET)

int main(void)
{
    return HWLOC_API_VERSION >> 16 != 2;
}
