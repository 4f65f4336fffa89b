/* Copies and fills. */
#include "arrays/locate.h"
#include "commands/commands.h"
#include "commands/submit.h"

static bool take_side(submission *draft, PyObject *array, const char *name, bool is_written,
                      view *found)
{
    if (take_array(draft, array, false, found) &&
        (!is_written || !found->read_only ||
         fail(FALX_ERROR_KERNEL_ARGUMENT, "the array is read-only")))
        return true;
    blame("%s", name);
    return false;
}

static const char *name_elements(const view *array)
{
    return array->element ? array->element->name : "other";
}

static bool check_alike(const view *target, const view *source)
{
    if (target->element != source->element || target->bytes != source->bytes)
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "a copy converts nothing, but its target has %zu bytes of %s elements and its "
                    "source %zu of %s",
                    target->bytes, name_elements(target), source->bytes, name_elements(source));
    return true;
}

PyObject *copy_array(PyObject *queue, PyObject *to, PyObject *from, PyObject *after,
                     PyObject *signal)
{
    submission draft;
    view target, source;
    if (!begin_submission(&draft, queue, 2, after, signal))
        return NULL;
    return finish_submission(
        &draft,
        take_side(&draft, to, "the copy's target", true, &target) &&
            take_side(&draft, from, "the copy's source", false, &source) &&
            check_alike(&target, &source) && seal_submission(&draft) &&
            succeeded(WITHOUT_GIL(falx_enqueue_copy(draft.queue->wrapped, target.data, source.data,
                                                    target.bytes, &draft.order))));
}

static PyObject *pack_element(const view *target, PyObject *value)
{
    const element *of = target->element;
    if (PyBytes_Check(value) && (size_t)PyBytes_Size(value) == target->item_bytes)
        return Py_NewRef(value);
    if (!of || !of->format || PyBytes_Check(value))
        return PyErr_Format(PyExc_TypeError, "give the %zu bytes of one element",
                            target->item_bytes);
    PyObject *numbers = of->type_code == DL_COMPLEX
                            ? Py_BuildValue("NN", PyObject_GetAttrString(value, "real"),
                                            PyObject_GetAttrString(value, "imag"))
                            : PyTuple_Pack(1, value);
    const element *part = of->type_code == DL_COMPLEX ? element_of_scalar(of->scalar) : of;
    PyObject *bytes = numbers ? pack_numbers(part, numbers, of->bytes) : NULL;
    Py_XDECREF(numbers);
    return bytes;
}

static bool submit_fill(submission *draft, const view *target, PyObject *value)
{
    PyObject *pattern = pack_element(target, value);
    if (!pattern) {
        blame("the fill's value");
        return false;
    }
    const char *bytes = PyBytes_AsString(pattern);
    size_t size = target->item_bytes, count = size ? target->bytes / size : 0;
    bool ok = seal_submission(draft) &&
              succeeded(WITHOUT_GIL(falx_enqueue_fill(draft->queue->wrapped, target->data, bytes,
                                                      size, count, &draft->order)));
    Py_DECREF(pattern);
    return ok;
}

PyObject *fill_array(PyObject *queue, PyObject *to, PyObject *value, PyObject *after,
                     PyObject *signal)
{
    submission draft;
    view target;
    if (!begin_submission(&draft, queue, 1, after, signal))
        return NULL;
    /* Unlike a copy, a fill works only on memory that a kernel could write. */
    falx_device *device = NULL;
    bool ok = take_side(&draft, to, "the fill's target", true, &target);
    if (ok && target.bytes > 0 && !(ok = locate_view(draft.queue, to, &target, true, &device)))
        blame("the fill's target");
    return finish_submission(&draft, ok && submit_fill(&draft, &target, value));
}

PyObject *queue_copy(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"target", "source", "after", "signal", NULL};
    PyObject *to, *from, *after = NULL, *signal = NULL;
    return PyArg_ParseTupleAndKeywords(args, keywords, "OO|$OO:copy", names, &to, &from, &after,
                                       &signal)
               ? copy_array(queue, to, from, after, signal)
               : NULL;
}

PyObject *queue_fill(PyObject *queue, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"target", "value", "after", "signal", NULL};
    PyObject *to, *value, *after = NULL, *signal = NULL;
    return PyArg_ParseTupleAndKeywords(args, keywords, "OO|$OO:fill", names, &to, &value, &after,
                                       &signal)
               ? fill_array(queue, to, value, after, signal)
               : NULL;
}
