/* What all files of the extension share. Unless a comment says otherwise, a function needs the GIL,
 * and one that gives NULL or false has set an exception. The module has no lock of its own: the GIL
 * guards all of its state but the gate's. */
#ifndef SUPPORT_PRELUDE_H
#define SUPPORT_PRELUDE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include <falx/falx.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define METHOD(name, function, flags, doc) {name, (PyCFunction)(void (*)(void))function, flags, doc}
#define WITH_KEYWORDS (METH_VARARGS | METH_KEYWORDS)

/* Any call that can block goes through this, as it may be waiting for a host task. */
#define WITHOUT_GIL(call)                                                                          \
    __extension__({                                                                                \
        PyThreadState *thread_ = PyEval_SaveThread();                                              \
        falx_status status_ = (call);                                                              \
        PyEval_RestoreThread(thread_);                                                             \
        status_;                                                                                   \
    })

static inline double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
