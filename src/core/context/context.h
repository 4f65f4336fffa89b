#ifndef FX_CONTEXT_H
#define FX_CONTEXT_H

#include "base/threads/sync.h"
#include "core/device/device.h"

/* A context groups devices and objects. It costs nothing in the driver: all contexts share each
 * device's own device context, except the one that stands for an adopted stream's foreign native
 * context. */
struct falx_context {
    fx_refs refs;
    bool is_default; /* then it is not counted */
    falx_device **devices;
    size_t device_count;
    struct fx_device_context *foreign; /* holds this context, which is then never freed */
};

/* Also true for the sub-devices of its devices. */
bool fx_context_has_device(const falx_context *context, const falx_device *device);

/* For functions that take a context and a device: replaces a NULL context by the default one,
 * checks that the two belong together, and opens the device. */
falx_status fx_context_open(falx_context **context, falx_device *device,
                            struct fx_device_context **device_context);

#endif
