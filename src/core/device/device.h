/* Platforms and devices. All of them live as long as the process. */
#ifndef FX_DEVICE_H
#define FX_DEVICE_H

#include "backend/backend.h"
#include "base/threads/lifecycle.h"
#include "base/threads/lock.h"

#include <stdatomic.h>

enum {
    FX_BACKEND_COUNT = FALX_BACKEND_HIP + 1
};

struct falx_device {
    falx_device_info info;
    const fx_device_desc *desc;
    const fx_backend *backend;
    size_t number; /* in selectors: across the back end's platforms, before filtering */
    int64_t tile;  /* of a sub-device that the variable makes a root; otherwise negative */
    size_t index;  /* among the platform's visible devices */
    bool visible;
    bool has_root_tiles;
    struct fx_partition *partitions; /* partition.c's, under its lock */

    /* The context layer's. The lock guards the list, and the joining and leaving of its entries. */
    fx_mutex contexts_lock;
    struct fx_device_context *contexts;
    _Atomic(struct fx_device_context *) own_context; /* NULL until the device is first used */
};

struct falx_platform {
    falx_platform_info info;
    falx_device **devices;                   /* the visible ones */
    _Atomic(falx_context *) default_context; /* the context layer's; NULL until first used */
};

/* Back ends in the order of preference for the default device. */
extern const falx_backend fx_backends_best_first[FX_BACKEND_COUNT];
const fx_backend *fx_backend_table(falx_backend backend);
bool fx_backend_may_have(falx_backend backend, falx_device_type type);

/* partition.c: the sub-devices that the hardware has, such as tiles. There may be none. */
falx_status fx_device_tiles(falx_device *device, falx_device **tiles, size_t *count);

static inline const char *fx_device_backend_name(const falx_device *device)
{
    return falx_backend_name(device->info.platform->info.backend);
}

#endif
