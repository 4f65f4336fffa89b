/* Platforms, devices and contexts, each of which gives the others. */
#ifndef OBJECTS_DEVICES_H
#define OBJECTS_DEVICES_H

#include "support/wrapper.h"

extern PyTypeObject *device_type, *context_type;

bool add_devices(PyObject *module);
bool add_platforms(PyObject *module);
bool add_contexts(PyObject *module);
PyObject *wrap_device(falx_device *device);
PyObject *wrap_platform(falx_platform *platform);
PyObject *wrap_context(falx_context *context);
/* From a Device, a selector or None. */
falx_device *read_device(PyObject *object);
/* From a Context, or NULL from None. */
bool read_context(PyObject *object, falx_context **context);
bool read_aspect(PyObject *name, falx_aspect *aspect);
/* These set no exception. */
falx_backend backend_of(const falx_device *device);
/* The platform's device with the vendor's number `native_index`, or NULL. */
falx_device *device_beside(const falx_device *device, size_t native_index);

#endif
