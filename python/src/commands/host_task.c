/* Queue.host_task. */
#include "commands/commands.h"
#include "commands/submit.h"
#include "commands/wait.h"
#include "objects/task.h"
#include "support/gate.h"

static bool submit(submission *draft)
{
    falx_queue *queue = draft->queue->wrapped;
    PyObject *task = draft->task;
    if (draft->state != FALX_QUEUE_EXECUTING)
        return seal_submission(draft) && succeeded(WITHOUT_GIL(falx_enqueue_host_task(
                                             queue, run_recorded_task, task, &draft->order)));
    /* An adopted queue would wait for its earlier commands here, deaf to Ctrl-C. */
    if ((draft->queue->adopted && !await_commands(draft->queue, NULL)) || !seal_submission(draft))
        return false;
    Py_INCREF(task);
    if (succeeded(WITHOUT_GIL(falx_enqueue_host_task(queue, run_task, task, &draft->order))))
        return true;
    Py_DECREF(task);
    return false;
}

PyObject *queue_host_task(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"after", "signal", NULL};
    PyObject *after = NULL, *signal = NULL, *no_args = PyTuple_New(0);
    bool ok = no_args && PyArg_ParseTupleAndKeywords(no_args, keywords, "|$OO:host_task", names,
                                                     &after, &signal);
    Py_XDECREF(no_args);
    if (!ok)
        return NULL;
    if (PyTuple_Size(args) == 0 || !PyCallable_Check(PyTuple_GetItem(args, 0)))
        return PyErr_Format(PyExc_TypeError, "host_task takes a function, and then its arguments");
    if (is_gate_closed())
        return PyErr_Format(error_of(FALX_ERROR_INVALID),
                            "the interpreter is exiting, so no more host tasks run");
    submission draft;
    if (!begin_submission(&draft, queue, 0, after, signal))
        return NULL;
    draft.task = new_task(queue, args);
    PyObject *result = finish_submission(&draft, draft.task && submit(&draft));
    Py_XDECREF(draft.task);
    return result;
}
