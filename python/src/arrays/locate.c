#include "arrays/locate.h"
#include "arrays/array.h"
#include "objects/devices.h"

#include <stdio.h>

static bool refuse(const queue_object *queue, const char *where, const char *advice)
{
    return fail(FALX_ERROR_KERNEL_ARGUMENT, "the array is %s, but the queue is on %s; %s", where,
                falx_device_get_info(queue->device)->selector, advice);
}

static bool refuse_device(const queue_object *queue, const char *backend, size_t native_index)
{
    char where[64];
    snprintf(where, sizeof where, "on %s:%zu", backend, native_index);
    return refuse(queue, where, "copy it first, or use a queue of that device");
}

static bool check_host_memory(const queue_object *queue, const void *data)
{
    falx_memory_kind kind;
    falx_device *owner;
    return backend_of(queue->device) == FALX_BACKEND_NATIVE_CPU ||
           (falx_pointer_query(queue->context, data, &kind, &owner) == FALX_OK &&
            kind != FALX_MEMORY_DEVICE) ||
           refuse(queue, "in the host's memory", "queue.array() copies it there");
}

static bool check_own_array(const queue_object *queue, const array_object *array)
{
    if (array->device == queue->device)
        return true;
    const falx_device_info *own = falx_device_get_info(queue->device);
    const falx_device_info *other = falx_device_get_info(array->device);
    if (own->platform == other->platform &&
        (own->native_index == other->native_index || array->kind != FALX_MEMORY_DEVICE))
        return true;
    if (host_can_use(array) && backend_of(queue->device) == FALX_BACKEND_NATIVE_CPU)
        return true;
    char where[64];
    snprintf(where, sizeof where, "on %s", other->selector);
    return refuse(queue, where, "copy it first, or use a queue of that device");
}

static bool locate_address(const queue_object *queue, const view *found, bool for_kernel,
                           falx_device **device)
{
    falx_backend backend = backend_of(queue->device);
    falx_memory_kind kind;
    if ((backend != FALX_BACKEND_CUDA && backend != FALX_BACKEND_HIP) ||
        falx_pointer_query(queue->context, found->data, &kind, device) != FALX_OK)
        return refuse(queue, "on a GPU of another platform or context", "use a queue of that GPU");
    if (kind != FALX_MEMORY_DEVICE)
        *device = queue->device;
    return !for_kernel || *device == queue->device ||
           refuse_device(queue, falx_backend_name(backend),
                         falx_device_get_info(*device)->native_index);
}

bool locate_view(const queue_object *queue, PyObject *array, const view *found, bool for_kernel,
                 falx_device **device)
{
    switch (found->space) {
    case IN_HOST: return !for_kernel || check_host_memory(queue, found->data);
    case IN_FALX: return !for_kernel || check_own_array(queue, (array_object *)array);
    case IN_EITHER: return locate_address(queue, found, for_kernel, device);
    default: break;
    }
    falx_backend backend = found->space == IN_CUDA ? FALX_BACKEND_CUDA : FALX_BACKEND_HIP;
    if (backend == queue->backend && found->native_index == queue->native_index)
        *device = queue->device;
    else if (backend == queue->backend)
        *device = device_beside(queue->device, found->native_index);
    return (*device && (!for_kernel || *device == queue->device)) ||
           refuse_device(queue, falx_backend_name(backend), found->native_index);
}
