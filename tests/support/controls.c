#include "controls.h"

#include "checks.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char *library_of(falx_backend backend)
{
    const char *vendors = getenv("OCL_ICD_VENDORS");
    switch (backend) {
    case FALX_BACKEND_CUDA: return "libcuda.so.1";
    case FALX_BACKEND_HIP: return "libamdhip64.so.7";
    case FALX_BACKEND_LEVEL_ZERO:
        return getenv("ZE_ENABLE_ALT_DRIVERS")
                   ? beside_program("stand-in/level_zero/libstand_in_ze.so.1")
                   : "libze_loader.so.1";
    case FALX_BACKEND_OPENCL:
        if (vendors && strstr(vendors, "stand-in/opencl"))
            return beside_program("stand-in/opencl/libstand_in_opencl.so.1");
        break;
    case FALX_BACKEND_NATIVE_CPU: break;
    }
    return NULL;
}

const stand_in_control *controls_of(falx_backend backend)
{
    const char *name = library_of(backend);
    void *library = name ? dlopen(name, RTLD_NOW) : NULL;
    return library ? dlsym(library, "stand_in_controls") : NULL;
}
