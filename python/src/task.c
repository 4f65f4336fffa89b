/* Host tasks, and their exceptions. */
#include "queue.h"

typedef struct task_object {
    head head;
    PyObject *queue, *call; /* until it has run; `call` is the function and its arguments */
    PyObject *exception;
    bool was_raised;
} task_object;

static PyTypeObject *task_type;
static _Thread_local bool in_host_task;

bool is_in_host_task(void)
{
    return in_host_task;
}

static void restore(PyObject *exception)
{
    PyErr_Restore(Py_NewRef((PyObject *)Py_TYPE(exception)), Py_NewRef(exception),
                  PyException_GetTraceback(exception));
}

bool has_not_raised(PyObject *object)
{
    task_object *task = (task_object *)object;
    if (!task || !task->exception)
        return true;
    task->was_raised = true;
    restore(task->exception);
    return false;
}

static void call(task_object *task)
{
    PyObject *args = PyTuple_GetSlice(task->call, 1, PY_SSIZE_T_MAX);
    in_host_task = true;
    PyObject *result = args ? PyObject_CallObject(PyTuple_GetItem(task->call, 0), args) : NULL;
    in_host_task = false;
    queue_object *queue = (queue_object *)task->queue;
    if (!result)
        task->exception = take_exception();
    if (!result && !queue->failed)
        queue->failed = Py_NewRef((PyObject *)task);
    Py_XDECREF(result);
    Py_XDECREF(args);
}

/* Takes over a reference to the task. After a lost device, its data cannot be trusted. */
static int run(void *data, falx_status before)
{
    task_object *task = data;
    PyGILState_STATE state;
    if (!pass_gate(&state))
        return 1;
    if (before == FALX_OK)
        call(task);
    bool has_failed = task->exception != NULL;
    Py_CLEAR(task->call);
    Py_CLEAR(task->queue);
    Py_DECREF(task);
    leave_gate(state);
    return has_failed;
}

static bool submit(submission *job, PyObject *args)
{
    falx_queue *queue = job->queue->native;
    task_object *task = (task_object *)job->task;
    task->queue = Py_NewRef((PyObject *)job->queue);
    task->call = Py_NewRef(args);
    /* An adopted queue would wait for its earlier commands here, deaf to Ctrl-C. */
    if ((job->queue->adopted && !await_commands(job->queue, NULL)) || !seal_submission(job))
        return false;
    Py_INCREF((PyObject *)task);
    if (succeeded(WITHOUT_GIL(falx_enqueue_host_task(queue, run, task, &job->order))))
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
    job.task = new_object(task_type);
    PyObject *result = finish_submission(&job, job.task && submit(&job, args));
    Py_XDECREF(job.task);
    return result;
}

/* An exception that no wait has raised is not lost. */
static void report(PyObject *self)
{
    task_object *task = (task_object *)self;
    if (!task->exception || task->was_raised)
        return;
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    has_not_raised(self);
    PyErr_WriteUnraisable((PyObject *)task_type);
    PyErr_Restore(type, exception, traceback);
}

/* A traceback leads back to the queue, and so to the task. */
static int break_cycle(PyObject *self)
{
    Py_CLEAR(((task_object *)self)->exception);
    return 0;
}

static void destroy(PyObject *self)
{
    destroy_object(self, report);
}

static PyMemberDef members[] = {
    REFERENCE(task_object, "_queue", queue),
    REFERENCE(task_object, "_call", call),
    REFERENCE(task_object, "_exception", exception),
    LAST_MEMBERS,
};

bool add_tasks(PyObject *module)
{
    const PyType_Slot slots[] = {{Py_tp_dealloc, destroy},
                                 {Py_tp_finalize, report},
                                 {Py_tp_clear, break_cycle},
                                 {Py_tp_members, members},
                                 {0}};
    return (task_type = add_type(module, "falx._HostTask", sizeof(task_object), slots)) != NULL;
}
