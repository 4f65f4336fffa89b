#include "core/device/device.h"

const char *falx_aspect_name(falx_aspect aspect)
{
    static const char *const names[] = {
        [FALX_ASPECT_PER_EVENT_PROFILING] = "per_event_profiling",
        [FALX_ASPECT_QUEUE_PROFILING] = "queue_profiling",
        [FALX_ASPECT_FP16] = "fp16",
        [FALX_ASPECT_FP64] = "fp64",
        [FALX_ASPECT_ATOMIC64] = "atomic64",
        [FALX_ASPECT_USM_DEVICE] = "usm_device",
        [FALX_ASPECT_USM_HOST] = "usm_host",
        [FALX_ASPECT_USM_SHARED] = "usm_shared",
        [FALX_ASPECT_PARTITION] = "partition",
        [FALX_ASPECT_USM_ATOMIC_HOST] = "usm_atomic_host",
        [FALX_ASPECT_USM_ATOMIC_SHARED] = "usm_atomic_shared",
        [FALX_ASPECT_USM_SYSTEM] = "usm_system",
        [FALX_ASPECT_FREE_MEMORY] = "free_memory",
        [FALX_ASPECT_IPC_MEMORY] = "ipc_memory",
    };
    return (size_t)aspect < FX_COUNT(names) ? names[aspect] : NULL;
}

const falx_device_info *falx_device_get_info(const falx_device *device)
{
    return device ? &device->info : NULL;
}

bool falx_device_has(const falx_device *device, falx_aspect aspect)
{
    return device && falx_aspect_name(aspect) && (device->desc->aspects >> aspect & 1);
}

falx_status falx_device_index_within_platform(const falx_device *device, size_t *index)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(index);
    if (device->info.parent)
        return FX_INVALID("%s is a sub-device, which has no index within the platform; ask its "
                          "root device",
                          device->info.selector);
    *index = device->index;
    return FALX_OK;
}
