#include "base/threads/thread.h"

#include "base/support/error.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

_Thread_local bool fx_on_library_thread;

falx_status fx_thread_start(void *(*run)(void *data), void *data)
{
    /* Faults and profiler ticks belong to the thread that causes them. */
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < FX_COUNT(own_signals); i++)
        sigdelset(&blocked, own_signals[i]);

    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(&thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY,
                       "cannot start a thread: %s; check `ulimit -u` and the free memory",
                       strerror(error));
    pthread_detach(thread);
    return FALX_OK;
}

void fx_thread_begin(const char *name)
{
    fx_on_library_thread = true;
    pthread_setname_np(pthread_self(), name);
}
