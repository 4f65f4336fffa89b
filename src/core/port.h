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
/* The port that a native stream belongs to, and a reference to its falx context. */
falx_status fx_port_of_stream(falx_device *device, void *handle, fx_port **port,
                              falx_context **context);
/* Called when a foreign port's context has lost its last reference. Once it returns, falx no longer
 * touches the native context, which its owner may now destroy. */
void fx_port_leave(fx_port *port);

static inline bool fx_port_host_can_use(const fx_port *owner, falx_memory_kind kind)
{
    return kind != FALX_MEMORY_DEVICE || owner->backend->runs_on_host;
}

/* True if the port's kernels and fills can use memory that `owner` allocated. */
bool fx_port_reaches(const fx_port *port, const fx_port *owner, falx_memory_kind kind);

/* True if a stream of `waiter` can itself wait for a marker of `signaller`. */
static inline bool fx_port_can_wait_for(const fx_port *waiter, const fx_port *signaller)
{
    return waiter == signaller ||
           (waiter->backend == signaller->backend && waiter->backend->waits_across_contexts);
}

#endif
