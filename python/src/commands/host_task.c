/* Queue.host_task. */
#include "commands/commands.h"
#include "commands/submit.h"
#include "commands/wait.h"
#include "objects/task.h"
#include "support/gate.h"

static bool submit(submission *job)
{
    falx_queue *queue = job->queue->native;
    PyObject *task = job->task;
    /* An adopted queue would wait for its earlier commands here, deaf to Ctrl-C. */
    if ((job->queue->adopted && !await_commands(job->queue, NULL)) || !seal_submission(job))
        return false;
    Py_INCREF(task);
    if (succeeded(WITHOUT_GIL(falx_enqueue_host_task(queue, run_task, task, &job->order))))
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
    submission job;
    if (!begin_submission(&job, queue, 0, after, signal))
        return NULL;
    job.task = new_task(queue, args);
    PyObject *result = finish_submission(&job, job.task && submit(&job));
    Py_XDECREF(job.task);
    return result;
}
