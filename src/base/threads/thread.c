#include "base/threads/thread.h"

#include "base/support/error.h"
#include "base/support/tuning.h"
#include "base/threads/float_mode.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local bool fx_on_library_thread;

falx_status fx_thread_start(void *(*run)(void *data), void *data)
{
    /* Faults and profiler ticks belong to the thread that causes them. */
    static const int own_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < FX_COUNT(own_signals); i++)
        sigdelset(&blocked, own_signals[i]);

    pthread_attr_t attributes;
    size_t stack_bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    pthread_attr_setstacksize(&attributes, fx_max(stack_bytes, FX_THREAD_STACK_BYTES));

    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(&thread, &attributes, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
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
    fx_swap_float_mode(FX_DEFAULT_FLOAT_MODE);
}

fx_signal_mask fx_blocked_signals(void)
{
    fx_signal_mask mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, NULL, &mask, sizeof mask);
    return mask;
}

fx_signal_mask fx_swap_blocked_signals(fx_signal_mask mask)
{
    fx_signal_mask before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &before, sizeof mask);
    return before;
}

size_t fx_stack_left(void)
{
    static _Thread_local struct {
        bool was_asked;
        void *lowest;
        size_t bytes;
    } stack;
    pthread_attr_t attributes;
    if (!stack.was_asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &stack.lowest, &stack.bytes);
        pthread_attr_destroy(&attributes);
    }
    stack.was_asked = true;
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.lowest;
    return left < stack.bytes ? left : 0;
}

fx_activity fx_thread_activity(pid_t thread)
{
    enum {
        FIELDS_BEFORE_TIMES = 10
    };
    char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", (int)thread);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (fx_activity){0};
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = '\0';

    /* The thread's name, in brackets, is followed by its state and then by numbers. */
    char *at = strrchr(text, ')');
    if (!at || strlen(at) < strlen(") R"))
        return (fx_activity){0};
    bool is_runnable = at[2] == 'R';
    at += strlen(") R");
    for (int i = 0; i < FIELDS_BEFORE_TIMES; i++)
        (void)strtoull(at, &at, 10);
    uint64_t ticks = strtoull(at, &at, 10);
    ticks += strtoull(at, &at, 10);
    return (fx_activity){is_runnable, ticks * (FX_SECOND / (uint64_t)sysconf(_SC_CLK_TCK))};
}
