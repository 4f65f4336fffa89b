#include "owner.h"

#include <dlfcn.h>
#include <string.h>

owner_driver driver;
const stand_in_control *stand_in;

static void find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, (void *)&address, sizeof address);
}

void find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return;
#define FIND(required, name, parameters) find(library, #name, (void *)&driver.name);
    FX_CUDA_FUNCTIONS(FIND)
    TEST_CUDA_FUNCTIONS(FIND)
    stand_in = controls_of(FALX_BACKEND_CUDA);
}

CUcontext push_primary(void)
{
    CUcontext primary;
    CU(cuDevicePrimaryCtxRetain, &primary, (CUdevice)the.info->native_index);
    CU(cuCtxPushCurrent_v2, primary);
    return primary;
}

void pop_context(void)
{
    CUcontext popped;
    CU(cuCtxPopCurrent_v2, &popped);
}

CUcontext current_context(void)
{
    CUcontext current;
    CU(cuCtxGetCurrent, &current);
    return current;
}
