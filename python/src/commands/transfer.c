/* Copies and fills. */
#include "arrays/locate.h"
#include "arrays/numbers.h"
#include "arrays/records.h"
#include "arrays/strides.h"
#include "commands/commands.h"
#include "commands/submit.h"

#include <string.h>

enum {
    LARGEST_PATTERN = 16 /* of falx_enqueue_fill */
};

static bool take_side(submission *draft, PyObject *array, const char *name, bool is_written,
                      view *found)
{
    if (take_array(draft, array, NULL, found) &&
        (!is_written || !found->read_only ||
         fail(FALX_ERROR_KERNEL_ARGUMENT, "the array is read-only")))
        return true;
    blame("%s", name);
    return false;
}

static const char *name_elements(const view *array)
{
    return array->has_records ? "record" : array->element ? array->element->name : "other";
}

static bool check_alike(PyObject *to, const view *target, PyObject *from, const view *source)
{
    bool are_records = target->has_records && source->has_records;
    if ((!are_records && target->element != source->element) || target->bytes != source->bytes)
        return fail(FALX_ERROR_KERNEL_ARGUMENT,
                    "a copy converts nothing, but its target has %zu bytes of %s elements and its "
                    "source %zu of %s",
                    target->bytes, name_elements(target), source->bytes, name_elements(source));
    int are_alike = are_records ? records_are_alike(to, target, from, source) : true;
    if (are_alike < 0)
        blame("the copy's records");
    return are_alike > 0 ||
           (are_alike == 0 &&
            fail(FALX_ERROR_KERNEL_ARGUMENT, "a copy converts nothing, but the records of its "
                                             "target and source have other fields; use astype"));
}

static bool submit_copy(submission *draft, const view *target, const view *source)
{
    rows all;
    return find_rows(target, source, &all) && seal_submission(draft) &&
           succeeded(WITHOUT_GIL(falx_enqueue_copy_strided(draft->queue->wrapped, all.to, all.from,
                                                           all.bytes, all.strides, all.stride_count,
                                                           &draft->order)));
}

PyObject *copy_array(PyObject *queue, PyObject *to, PyObject *from, PyObject *after,
                     PyObject *signal)
{
    submission draft;
    view target, source;
    if (!begin_submission(&draft, queue, 2, after, signal))
        return NULL;
    return finish_submission(&draft,
                             take_side(&draft, to, "the copy's target", true, &target) &&
                                 take_side(&draft, from, "the copy's source", false, &source) &&
                                 check_alike(to, &target, from, &source) &&
                                 submit_copy(&draft, &target, &source));
}

static PyObject *pack_element(PyObject *to, const view *target, PyObject *value)
{
    const element *of = target->element;
    if (PyBytes_Check(value) && (size_t)PyBytes_Size(value) == target->item_bytes)
        return Py_NewRef(value);
    if (target->has_records && !PyBytes_Check(value) && !(of && PyLong_Check(value)))
        return ask_records("pack", to, value);
    if (!of || !of->format || PyBytes_Check(value))
        return PyErr_Format(PyExc_TypeError, "give the %zu bytes of one element",
                            target->item_bytes);
    PyObject *numbers = of->type_code == DL_COMPLEX ? parts_of(value) : PyTuple_Pack(1, value);
    const element *part = of->type_code == DL_COMPLEX ? element_of_scalar(of->scalar) : of;
    PyObject *bytes = numbers ? pack_numbers(part, numbers, of->bytes) : NULL;
    Py_XDECREF(numbers);
    return bytes;
}

/* The library fills with small powers of two. An element that repeats none is copied instead. */
static bool submit_pattern(submission *draft, const view *target, PyObject *pattern)
{
    const char *bytes = PyBytes_AsString(pattern);
    rows all;
    if (!find_rows(target, target, &all))
        return false;
    size_t size = target->item_bytes, offsets = size | (uintptr_t)all.to | LARGEST_PATTERN;
    for (size_t d = 0; d < all.stride_count; d++)
        offsets |= all.strides[d].to_pitch;
    size_t period = size == 0 ? 1 : (size_t)1 << __builtin_ctzl(offsets);
    if (size == 0 || target->bytes == 0 || memcmp(bytes, bytes + period, size - period) == 0)
        return seal_submission(draft) &&
               succeeded(WITHOUT_GIL(falx_enqueue_fill_strided(
                   draft->queue->wrapped, all.to, bytes, period, all.bytes / period, all.strides,
                   all.stride_count, &draft->order)));
    view source;
    PyObject *repeated = PySequence_Repeat(pattern, (Py_ssize_t)(target->bytes / size));
    bool ok = repeated && take_array(draft, repeated, NULL, &source) &&
              submit_copy(draft, target, &source);
    Py_XDECREF(repeated);
    return ok;
}

static bool submit_fill(submission *draft, PyObject *to, const view *target, PyObject *value)
{
    PyObject *pattern = pack_element(to, target, value);
    bool ok = pattern && ((size_t)PyBytes_Size(pattern) == target->item_bytes ||
                          fail(FALX_ERROR_KERNEL_ARGUMENT, "give the %zu bytes of one element",
                               target->item_bytes));
    if (!ok)
        blame("the fill's value");
    ok = ok && submit_pattern(draft, target, pattern);
    Py_XDECREF(pattern);
    return ok;
}

PyObject *fill_array(PyObject *queue, PyObject *to, PyObject *value, PyObject *after,
                     PyObject *signal)
{
    submission draft;
    view target;
    if (!begin_submission(&draft, queue, 2, after, signal))
        return NULL;
    /* Unlike a copy, a fill works only on memory that a kernel could write. */
    falx_device *device = NULL;
    bool ok = take_side(&draft, to, "the fill's target", true, &target);
    if (ok && target.bytes > 0 && !(ok = locate_view(draft.queue, to, &target, true, &device)))
        blame("the fill's target");
    return finish_submission(&draft, ok && submit_fill(&draft, to, &target, value));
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
