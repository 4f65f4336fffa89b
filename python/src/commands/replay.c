/* Queue.replay. */
#include "commands/commands.h"
#include "commands/recorded.h"
#include "commands/submit.h"
#include "objects/task.h"

static bool take_arrays(submission *draft, PyObject *arrays)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(arrays); i++) {
        PyObject *array = PyTuple_GetItem(arrays, i);
        view unused;
        if (Py_TYPE(array) == array_type)
            hold_object(draft, array);
        else if (!take_array(draft, array, NULL, &unused))
            return false;
    }
    return true;
}

/* The outer graph counts the inner one's launches among its own. */
static bool inherit(graph_object *outer, PyObject *kept)
{
    return PyList_SetSlice(outer->launches, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX,
                           PyTuple_GetItem(kept, 0)) == 0 &&
           PyList_SetSlice(outer->tasks, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX,
                           PyTuple_GetItem(kept, 2)) == 0;
}

static bool submit(submission *draft, graph_object *graph, PyObject *kept, PyObject *arrays)
{
    queue_object *queue = draft->queue;
    PyObject *tasks = PyTuple_GetItem(kept, 2);
    hold_object(draft, kept);
    for (Py_ssize_t i = 0; !draft->graph && i < PyTuple_Size(tasks); i++)
        report_task_to(PyTuple_GetItem(tasks, i), (PyObject *)queue);
    if (!take_arrays(draft, arrays) || !seal_submission(draft))
        return false;
    falx_status status =
        WITHOUT_GIL(falx_enqueue_graph(queue->wrapped, graph->wrapped, &draft->order));
    /* Some of its commands may run all the same, and nothing would tell for how long. */
    if (status == FALX_ERROR_OUT_OF_MEMORY || status == FALX_ERROR_DRIVER)
        Py_INCREF(kept);
    return succeeded(status) && (!draft->graph || inherit(draft->graph, kept));
}

PyObject *queue_replay(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"graph", "after", "signal", NULL};
    graph_object *graph;
    PyObject *after = NULL, *signal = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!|$OO:replay", names, graph_type, &graph,
                                     &after, &signal))
        return NULL;
    if (graph->is_recording)
        return PyErr_Format(error_of(FALX_ERROR_INVALID),
                            "the graph is being recorded; replay it after its `with` block");
    if (!summarise(graph))
        return NULL;
    PyObject *kept = Py_NewRef(graph->kept), *arrays = Py_NewRef(graph->arrays), *result = NULL;
    submission draft;
    graph->replayers++;
    if (begin_submission(&draft, queue, (size_t)PyTuple_Size(arrays) + 1, after, signal))
        result = finish_submission(&draft, submit(&draft, graph, kept, arrays));
    graph->replayers--;
    Py_DECREF(kept);
    Py_DECREF(arrays);
    return result;
}
