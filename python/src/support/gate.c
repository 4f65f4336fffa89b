/* A thread that asks for the GIL of an interpreter that is being torn down is ended or crashes. So
 * at exit falx's threads are locked out first. Pending work is abandoned, and its arrays stay held.
 */
#include "support/gate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    /* How long exit waits for host tasks that are running. */
    GRACE_MS = 1000
};

static atomic_int inside; /* threads that have passed the gate and not left */
static atomic_bool closed;

bool pass_gate(PyGILState_STATE *state)
{
    atomic_fetch_add(&inside, 1);
    if (atomic_load(&closed)) {
        atomic_fetch_sub(&inside, 1);
        return false;
    }
    *state = PyGILState_Ensure();
    return true;
}

void leave_gate(PyGILState_STATE state)
{
    PyGILState_Release(state);
    atomic_fetch_sub(&inside, 1);
}

bool is_gate_closed(void)
{
    return atomic_load(&closed);
}

void close_gate(void)
{
    atomic_store(&closed, true);
    PyThreadState *thread = PyEval_SaveThread();
    for (int waited = 0; waited < GRACE_MS && atomic_load(&inside) > 0; waited++)
        usleep(1000);
    PyEval_RestoreThread(thread);
}

static void forget_threads(void)
{
    atomic_store(&inside, 0);
}

bool open_gate(void)
{
    return pthread_atfork(NULL, NULL, forget_threads) == 0 || PyErr_NoMemory();
}
