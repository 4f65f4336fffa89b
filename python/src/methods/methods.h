/* The types whose methods submit commands or wait for them. Their state lies in earlier layers. */
#ifndef METHODS_METHODS_H
#define METHODS_METHODS_H

#include "support/prelude.h"

/* ---- event.c, timer.c, annotation.c ---- */

bool add_events(PyObject *module);
PyObject *event_elapsed_ns(PyObject *from, PyObject *to);
bool add_timers(PyObject *module);
PyObject *queue_timer(PyObject *queue, PyObject *args, PyObject *keywords);
bool add_annotations(PyObject *module);
PyObject *new_annotation(PyObject *queue, PyObject *name);

/* ---- graph.c ---- */

bool add_graphs(PyObject *module);
PyObject *queue_record(PyObject *queue, PyObject *others);

/* ---- array.c ---- */

bool add_arrays(PyObject *module);

/* ---- adopt.c, queue.c ---- */

PyObject *queue_adopt(PyObject *type, PyObject *args, PyObject *keywords);
bool add_queues(PyObject *module);

#endif
