/* Opens the ICD loader, translates its errors, and brackets calls into it. */
#include "backend/opencl/opencl_backend.h"

#include "base/system/dynlib.h"

#include <string.h>

fx_cl_loader fx_cl;

falx_status fx_cl_open_loader(void)
{
    static const char *const names[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
    static const fx_symbol symbols[] = {
#define SYMBOL(required, result, name, parameters) {#name, offsetof(fx_cl_loader, name), required},
        FX_CL_FUNCTIONS(SYMBOL)
#undef SYMBOL
    };
    void *library;
    falx_status status = fx_dynlib_open(names, &library);
    if (status == FALX_ERROR_NOT_FOUND)
        return FX_FAIL(status,
                       "%s; install an ICD loader, such as ocl-icd-libopencl1, and a driver",
                       falx_last_error());
    FX_TRY(status);
    status = fx_dynlib_bind(library, names[0], symbols, FX_COUNT(symbols), &fx_cl);
    return status == FALX_OK ? FALX_OK
                             : FX_FAIL(status, "%s; falx needs OpenCL 1.2", falx_last_error());
}

static falx_status status_of(cl_int result)
{
    switch (result) {
    /* Drivers that cannot start say this, and it must take away only their own devices. */
    case FX_CL_OUT_OF_HOST_MEMORY:
        return fx_cl.is_listed ? FALX_ERROR_OUT_OF_MEMORY : FALX_ERROR_DRIVER;
    case FX_CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case FX_CL_INVALID_BUFFER_SIZE: return FALX_ERROR_OUT_OF_MEMORY;
    case FX_CL_BUILD_PROGRAM_FAILURE:
    case FX_CL_INVALID_BINARY:
    case FX_CL_INVALID_BUILD_OPTIONS: return FALX_ERROR_BUILD;
    case FX_CL_INVALID_ARG_VALUE:
    case FX_CL_INVALID_ARG_SIZE: return FALX_ERROR_KERNEL_ARGUMENT;
    case FX_CL_INVALID_WORK_GROUP_SIZE:
    case FX_CL_INVALID_GLOBAL_WORK_SIZE: return FALX_ERROR_ND_RANGE;
    case FX_CL_COMPILER_NOT_AVAILABLE:
    case FX_CL_KERNEL_ARG_INFO_NOT_AVAILABLE: return FALX_ERROR_FEATURE_NOT_SUPPORTED;
    default: return FALX_ERROR_DRIVER;
    }
}

falx_status fx_cl_fail(cl_int result, const char *call)
{
    const char *name = "an error";
    switch (result) {
#define NAME(constant, value)                                                                      \
    case value: name = #constant; break;
        FX_CL_RESULTS(NAME)
#undef NAME
    default: break;
    }
    return FX_FAIL(status_of(result), "%s failed with %s (%d)", call, name, result);
}

falx_status fx_cl_enter(const fx_native_context *context)
{
    FX_TRY(fx_driver_enter());
    if (context->device->platform->is_oclgrind)
        fx_lock(&context->device->platform->lock);
    return FALX_OK;
}

falx_status fx_cl_leave(const fx_native_context *context, falx_status status)
{
    if (context->device->platform->is_oclgrind)
        fx_unlock(&context->device->platform->lock);
    fx_driver_leave();
    return status;
}

bool fx_cl_enter_to_release(const fx_native_context *context)
{
    return !fx_exiting() && fx_cl_enter(context) == FALX_OK;
}

const char *fx_cl_trim(char *text)
{
    fx_buffer whole = {.data = text, .size = strlen(text)};
    fx_buffer_trim_end(&whole);
    return text + strspn(text, " \t\r\n");
}
