/* The one file of the core that names the back ends. */
#include "core/device/device.h"

#define TYPE(name) (1U << FALX_DEVICE_##name)

static const struct {
    const char *name;
    const fx_backend *table;
    unsigned device_types;
} backends[FX_BACKEND_COUNT] = {
    [FALX_BACKEND_NATIVE_CPU] = {"native_cpu", &fx_native_cpu_backend, TYPE(CPU)},
    [FALX_BACKEND_CUDA] = {"cuda", &fx_cuda_backend, TYPE(GPU)},
    [FALX_BACKEND_OPENCL] = {"opencl", &fx_opencl_backend,
                             TYPE(CPU) | TYPE(GPU) | TYPE(ACCELERATOR)},
    [FALX_BACKEND_LEVEL_ZERO] = {"level_zero", &fx_level_zero_backend, TYPE(GPU)},
    [FALX_BACKEND_HIP] = {"hip", &fx_hip_backend, TYPE(GPU)},
};

const falx_backend fx_backends_best_first[FX_BACKEND_COUNT] = {
    FALX_BACKEND_CUDA,       FALX_BACKEND_HIP,    FALX_BACKEND_LEVEL_ZERO,
    FALX_BACKEND_NATIVE_CPU, FALX_BACKEND_OPENCL,
};

const char *falx_backend_name(falx_backend backend)
{
    return (size_t)backend < FX_COUNT(backends) ? backends[backend].name : NULL;
}

const fx_backend *fx_backend_table(falx_backend backend)
{
    const fx_backend *table = backends[backend].table;
    assert(!table->marker_time != !table->marker_elapsed);
    assert(!table->context_of == !table->stream_adopt &&
           !table->context_of == !table->stream_handle);
    assert(!table->marker_clear == !table->context_leave);
    return table;
}

bool fx_backend_may_have(falx_backend backend, falx_device_type type)
{
    return backends[backend].device_types & (1U << type);
}
