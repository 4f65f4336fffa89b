/* A port is one native context, with the points and the clock that belong to it. A device has its
 * own, and one more for each foreign context in which a stream was adopted. Ports are never freed.
 */
#ifndef FX_PORT_H
#define FX_PORT_H

#include "core/context.h"
#include "core/point.h"
#include "core/timeline.h"

struct fx_port {
    falx_device *device;
    const fx_backend *backend;
    fx_native_context *native;
    fx_point_pool points;
    fx_timeline timeline;
    falx_context foreign_context; /* used only if this is not the device's own port */
    fx_port *next;
};

/* Opens the device at the first call. */
falx_status fx_port_of_device(falx_device *device, fx_port **port);
/* The port and the falx context that a native stream belongs to. */
falx_status fx_port_of_stream(falx_device *device, void *handle, fx_port **port,
                              falx_context **context);

/* True if a stream of `waiter` can itself wait for a marker of `signaller`. */
static inline bool fx_port_can_wait_for(const fx_port *waiter, const fx_port *signaller)
{
    return waiter == signaller ||
           (waiter->backend == signaller->backend && waiter->backend->waits_across_contexts);
}

#endif
