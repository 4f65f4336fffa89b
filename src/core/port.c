#include "core/port.h"
#include "core/trace.h"

#include <stdlib.h>

/* With the device's lock held. */
static falx_status find_or_add(falx_device *device, fx_native_context *native, fx_port **found)
{
    fx_port *port = device->ports;
    while (port && port->native != native)
        port = port->next;
    if (!port) {
        port = malloc(sizeof *port);
        if (!port)
            return FX_NO_MEMORY("a context");
        *port = (fx_port){
            .device = device,
            .backend = device->backend,
            .native = native,
            .foreign_context = {.devices = &port->device, .device_count = 1, .foreign_port = port},
            .next = device->ports,
        };
        fx_timeline_init(&port->timeline, port->backend);
        device->ports = port;
    }
    *found = port;
    return FALX_OK;
}

static falx_status open_own_port(falx_device *device)
{
    fx_native_context *native;
    fx_port *port;
    FX_TRY(device->backend->context_open(device->desc, &native));
    FX_TRY(find_or_add(device, native, &port));
    atomic_store(&device->own_port, port);
    return FALX_OK;
}

falx_status fx_port_of_device(falx_device *device, fx_port **port)
{
    falx_status status = FALX_OK;
    if (!atomic_load(&device->own_port)) {
        pthread_mutex_lock(&device->ports_lock);
        if (!atomic_load(&device->own_port))
            status = open_own_port(device);
        pthread_mutex_unlock(&device->ports_lock);
    }
    *port = atomic_load(&device->own_port);
    return status;
}

falx_status fx_port_of_stream(falx_device *device, void *handle, fx_port **port,
                              falx_context **context)
{
    fx_native_context *native;
    bool is_own = false;
    *context = NULL;
    pthread_mutex_lock(&device->ports_lock);
    falx_status status = device->backend->context_of(device->desc, handle, &native, &is_own);
    if (status == FALX_OK && !is_own && (status = find_or_add(device, native, port)) == FALX_OK) {
        *context = &(*port)->foreign_context;
        falx_context_retain(*context);
    }
    pthread_mutex_unlock(&device->ports_lock);
    return status == FALX_OK && is_own ? fx_context_open(context, device, port) : status;
}

void fx_port_leave(fx_port *port)
{
    pthread_mutex_lock(&port->device->ports_lock);
    /* Another thread may have adopted a stream of it since. */
    if (atomic_load(&port->foreign_context.refs) == 0) {
        fx_trace_leave(port);
        fx_timeline_leave(port);
        if (port->backend->context_leave) {
            fx_point_pool_clear(port);
            port->backend->context_leave(port->native);
        }
    }
    pthread_mutex_unlock(&port->device->ports_lock);
}

bool fx_port_reaches(const fx_port *port, const fx_port *owner, falx_memory_kind kind)
{
    const fx_backend *backend = port->backend;
    if (owner->device->info.platform == port->device->info.platform)
        return !backend->reaches || backend->reaches(port->native, owner->native, kind);
    return fx_port_host_can_use(owner, kind) &&
           (!backend->reaches || backend->reaches(port->native, NULL, kind));
}
