/* A thread that asks for the GIL of an interpreter that is being torn down is ended or crashes. So
 * at exit falx's threads are locked out first. Pending work is abandoned, and its arrays stay held.
 */
#include "queue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    /* How long exit waits for host tasks that are running. */
    GRACE_MS = 1000
};

static atomic_int inside;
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

static PyObject *close_gate(PyObject *self, PyObject *unused)
{
    (void)self, (void)unused;
    atomic_store(&closed, true);
    PyThreadState *thread = PyEval_SaveThread();
    for (int waited = 0; waited < GRACE_MS && atomic_load(&inside) > 0; waited++)
        usleep(1000);
    PyEval_RestoreThread(thread);
    release_ended();
    return Py_NewRef(Py_None);
}

static void forget_threads(void)
{
    atomic_store(&inside, 0);
}

bool open_gate(PyObject *module)
{
    static PyMethodDef closing = METHOD("close_gate", close_gate, METH_NOARGS, NULL);
    if (pthread_atfork(NULL, NULL, forget_threads) != 0)
        return PyErr_NoMemory();
    PyObject *atexit = PyImport_ImportModule("atexit");
    PyObject *result =
        atexit ? PyObject_CallMethod(atexit, "register", "N", PyCFunction_New(&closing, module))
               : NULL;
    Py_XDECREF(atexit);
    Py_XDECREF(result);
    return result != NULL;
}
