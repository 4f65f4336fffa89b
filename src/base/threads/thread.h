/* The library's own threads. */
#ifndef FX_THREAD_H
#define FX_THREAD_H

#include "base/support/common.h"

extern _Thread_local bool fx_on_library_thread;

/* Starts a detached thread that takes none of the process's asynchronous signals. */
falx_status fx_thread_start(void *(*run)(void *data), void *data);
/* The first call of every such thread. `name` has at most 15 characters. */
void fx_thread_begin(const char *name);

#endif
