/* When a kernel is prepared for timed launches, which may wait for the device. */
#include "core/program/program.h"

#include <stdlib.h>
#include <strings.h>

falx_status fx_kernel_plan_timing(falx_kernel *kernel)
{
    const fx_backend *backend = kernel->program->device_context->backend;
    const char *asked = getenv("FALX_TIMING");
    if (asked && *asked && strcasecmp(asked, "events") != 0)
        return FX_INVALID("FALX_TIMING is '%s'; set it to 'events', or leave it unset for the best "
                          "method",
                          asked);
    if (!backend->function_prepare_timing || (asked && *asked))
        return FALX_OK;
    if (kernel->program->context)
        backend->function_prepare_timing(kernel->function);
    else
        atomic_store(&kernel->lacks_timing, true);
    return FALX_OK;
}

void fx_kernel_prepare_timing(falx_kernel *kernel)
{
    fx_device_context *device_context = kernel->program->device_context;
    fx_lock(&device_context->embedded.lock);
    if (atomic_load(&kernel->lacks_timing))
        device_context->backend->function_prepare_timing(kernel->function);
    atomic_store(&kernel->lacks_timing, false);
    fx_unlock(&device_context->embedded.lock);
}
