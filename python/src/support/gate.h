/* Lets other threads into the interpreter until it begins to exit. */
#ifndef SUPPORT_GATE_H
#define SUPPORT_GATE_H

#include "support/prelude.h"

bool open_gate(void);
/* Waits a little for the threads that are inside. */
void close_gate(void);
/* These three need no GIL, and set no exception. */
bool pass_gate(PyGILState_STATE *state);
void leave_gate(PyGILState_STATE state);
bool is_gate_closed(void);

#endif
