/* Every kind of command. Those named queue_* are methods of falx.Queue. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "arrays/array.h"

/* ---- ordering.c ---- */

PyObject *queue_signal(PyObject *self, PyObject *object);
PyObject *queue_wait_event(PyObject *self, PyObject *events);

/* ---- launch.c ---- */

bool prepare_launches(void);
PyObject *queue_launch(PyObject *queue, PyObject *const *values, Py_ssize_t given_count,
                       PyObject *names);
PyObject *graph_update(PyObject *object, PyObject *const *values, Py_ssize_t given_count);

/* ---- replay.c ---- */

PyObject *queue_replay(PyObject *queue, PyObject *args, PyObject *keywords);

/* ---- allocate.c ---- */

/* Gives the array its memory. */
bool allocate_in_order(PyObject *queue, array_object *array, falx_pool *pool, PyObject *after,
                       PyObject *signal);
PyObject *queue_free(PyObject *queue, PyObject *args, PyObject *keywords);

/* ---- transfer.c ---- */

PyObject *copy_array(PyObject *queue, PyObject *to, PyObject *from, PyObject *after,
                     PyObject *signal);
PyObject *fill_array(PyObject *queue, PyObject *to, PyObject *value, PyObject *after,
                     PyObject *signal);
PyObject *queue_copy(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_fill(PyObject *queue, PyObject *args, PyObject *keywords);

/* ---- host_task.c ---- */

PyObject *queue_host_task(PyObject *queue, PyObject *args, PyObject *keywords);

#endif
