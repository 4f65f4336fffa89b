/* What a graph keeps of its commands: their arrays, kernels and host tasks. */
#ifndef COMMANDS_RECORDED_H
#define COMMANDS_RECORDED_H

#include "commands/pending.h"
#include "objects/graph.h"

bool add_holders(PyObject *module);
/* An object that keeps the command's arrays. It takes the command over, even on failure. */
PyObject *new_holder(pending *command);
/* Takes the command over. `kernel` and `task` may be NULL. */
bool keep_recorded(graph_object *graph, pending *command, PyObject *kernel, PyObject *task);
void note_change(graph_object *graph);
/* Sets `kept` and `arrays`. */
bool summarise(graph_object *graph);

#endif
