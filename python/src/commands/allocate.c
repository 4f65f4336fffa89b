/* Allocating and freeing in a queue's order. */
#include "commands/commands.h"
#include "commands/submit.h"

static falx_status enqueue_malloc(const submission *draft, array_object *array, falx_pool *pool)
{
    void *memory = NULL;
    falx_status status = WITHOUT_GIL(
        falx_enqueue_malloc(draft->queue->wrapped, pool, array->bytes, &memory, &draft->order));
    array->data = memory;
    return status;
}

/* The command counts as the array's first use, as the memory's last user may still be running. */
bool allocate_in_order(PyObject *queue, array_object *array, falx_pool *pool, PyObject *after,
                       PyObject *signal)
{
    submission draft;
    if (!begin_submission(&draft, queue, 1, after, signal))
        return false;
    hold_object(&draft, (PyObject *)array);
    array->is_pooled = true;
    array->is_of_graph = draft.graph != NULL;
    bool ok = seal_submission(&draft);
    falx_status status = ok ? enqueue_malloc(&draft, array, pool) : FALX_OK;
    if (status == FALX_ERROR_OUT_OF_MEMORY) {
        release_all_ended();
        status = enqueue_malloc(&draft, array, pool);
    }
    PyObject *result = finish_submission(&draft, ok && succeeded(status));
    Py_XDECREF(result);
    return result != NULL;
}

static bool check_may_free(const array_object *array)
{
    const char *obstacle =
        array->base         ? "is a view; free the array that it is of"
        : !array->is_pooled ? "is not from Queue.malloc; it is freed with its last reference"
        : array->is_freed   ? "is freed already"
        : array->exports    ? "is still shared with another library; drop that array first"
        : array->graph_holds && !array->is_of_graph ? "is used by a graph; drop that first"
                                                    : NULL;
    return !obstacle || fail(FALX_ERROR_INVALID, "cannot free %R: it %s", array, obstacle);
}

/* A graph keeps its own memory until its replays are over. */
static PyObject *all_to_follow(array_object *array, PyObject *after)
{
    PyObject *events = array->is_of_graph ? PyList_New(0) : users_of(array);
    if (!events || after == Py_None)
        return events;
    PyObject *all = Py_TYPE(after) == event_type ? PyTuple_Pack(1, after) : Py_NewRef(after);
    if (!all || PyList_SetSlice(events, 0, 0, all) != 0)
        Py_CLEAR(events);
    Py_XDECREF(all);
    return events;
}

PyObject *queue_free(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"array", "after", "signal", NULL};
    array_object *array;
    PyObject *after = Py_None, *signal = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O!|$OO:free", names, array_type, &array,
                                     &after, &signal) ||
        !check_may_free(array))
        return NULL;
    /* At once, so that no other thread starts a use that the command does not follow. */
    array->is_freed = true;
    PyObject *events = all_to_follow(array, after), *result = NULL;
    submission draft;
    if (events && begin_submission(&draft, queue, 0, events, signal)) {
        array->is_freed = seal_submission(&draft) &&
                          succeeded(WITHOUT_GIL(
                              falx_enqueue_free(draft.queue->wrapped, array->data, &draft.order)));
        result = finish_submission(&draft, array->is_freed);
    } else {
        array->is_freed = false;
    }
    Py_XDECREF(events);
    return result;
}
