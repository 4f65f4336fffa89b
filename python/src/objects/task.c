#include "objects/task.h"
#include "objects/queue.h"
#include "support/gate.h"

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

PyObject *new_task(PyObject *queue, PyObject *call)
{
    task_object *self = new_object(task_type);
    if (self) {
        self->queue = Py_NewRef(queue);
        self->call = Py_NewRef(call);
    }
    return (PyObject *)self;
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

static void make_call(task_object *task)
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

/* After a lost device, the task's data cannot be trusted. */
static int run_once(task_object *task, falx_status before)
{
    if (before == FALX_OK)
        make_call(task);
    bool has_failed = task->exception != NULL;
    Py_CLEAR(task->call);
    Py_CLEAR(task->queue);
    Py_DECREF(task);
    return has_failed;
}

int run_task(void *data, falx_status before)
{
    PyGILState_STATE state;
    if (!pass_gate(&state))
        return 1;
    int result = run_once(data, before);
    leave_gate(state);
    return result;
}

/* Each run is a task of its own, as each may raise. */
int run_recorded_task(void *data, falx_status before)
{
    const task_object *recorded = data;
    PyGILState_STATE state;
    if (!pass_gate(&state))
        return 1;
    PyObject *task = new_task(recorded->queue, recorded->call);
    if (!task)
        PyErr_WriteUnraisable((PyObject *)task_type);
    int result = task ? run_once((task_object *)task, before) : 1;
    leave_gate(state);
    return result;
}

void report_task_to(PyObject *task, PyObject *queue)
{
    PyObject *earlier = ((task_object *)task)->queue;
    ((task_object *)task)->queue = Py_NewRef(queue);
    Py_DECREF(earlier);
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
