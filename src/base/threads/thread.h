/* The library's own threads, and what it asks about any thread. */
#ifndef FX_THREAD_H
#define FX_THREAD_H

#include "base/support/common.h"

#include <sys/types.h>

extern _Thread_local bool fx_on_library_thread;

/* Starts a detached thread that takes none of the process's asynchronous signals. */
falx_status fx_thread_start(void *(*run)(void *data), void *data);
/* The first call of every such thread. `name` has at most 15 characters. */
void fx_thread_begin(const char *name);

/* The kernel's form, which is a sixteenth of a sigset_t. */
typedef uint64_t fx_signal_mask;

fx_signal_mask fx_blocked_signals(void);
/* Returns the mask that the thread had. */
fx_signal_mask fx_swap_blocked_signals(fx_signal_mask mask);

/* In bytes; 0 on a stack that is not the thread's own, such as a coroutine's. */
size_t fx_stack_left(void);

typedef struct fx_activity {
    bool is_runnable; /* false also if /proc does not tell */
    uint64_t cpu_ns;  /* in steps of 10 ms */
} fx_activity;

fx_activity fx_thread_activity(pid_t thread);

#endif
