#include "objects/queue.h"
#include "objects/devices.h"

PyTypeObject *queue_type;

queue_object *wrap_queue(falx_queue *wrapped, uint32_t flags)
{
    queue_object *self = new_object(queue_type);
    if (!self) {
        falx_queue_release(wrapped);
        return NULL;
    }
    self->wrapped = wrapped;
    self->device = falx_queue_device(wrapped);
    self->backend = backend_of(self->device);
    self->native_index = falx_device_get_info(self->device)->native_index;
    self->context = falx_queue_context(wrapped);
    self->out_of_order = (char)((flags & FALX_QUEUE_OUT_OF_ORDER) != 0);
    self->profiling = (char)((flags & FALX_QUEUE_PROFILING) != 0);
    if (!(self->weak = PyWeakref_NewRef((PyObject *)self, NULL)))
        Py_CLEAR(self);
    return self;
}

PyObject *new_queue(falx_context *context, falx_device *device, uint32_t flags)
{
    falx_queue *wrapped = NULL;
    return succeeded(WITHOUT_GIL(falx_queue_create(context, device, flags, &wrapped)))
               ? (PyObject *)wrap_queue(wrapped, flags)
               : NULL;
}

queue_object *helper_of(queue_object *queue)
{
    PyObject *made = queue->helper ? NULL : new_queue(queue->context, queue->device, 0);
    if (!queue->helper)
        queue->helper = made;
    else
        Py_XDECREF(made);
    return (queue_object *)queue->helper;
}
