#include "arrays/view.h"

bool check_dims(size_t dims)
{
    return dims <= MAX_DIMS ||
           fail(FALX_ERROR_KERNEL_ARGUMENT, "the array has over %d dimensions", MAX_DIMS);
}

bool measure_view(view *found, const int64_t *strides, size_t unit)
{
    bool is_contiguous = true, is_empty = false, overflows = false;
    found->bytes = found->item_bytes;
    for (size_t d = found->dims; d-- > 0;) {
        is_contiguous &=
            !strides || found->shape[d] == 1 || (size_t)strides[d] * unit == found->bytes;
        is_empty |= found->shape[d] == 0;
        overflows |= __builtin_mul_overflow(found->bytes, found->shape[d], &found->bytes);
    }
    if (!is_empty && (overflows || found->bytes > PY_SSIZE_T_MAX))
        return fail(FALX_ERROR_KERNEL_ARGUMENT, "the array is larger than any memory");
    found->is_contiguous = is_empty || is_contiguous;
    for (size_t d = 0; !found->is_contiguous && d < found->dims; d++)
        found->strides[d] = strides[d] * (int64_t)unit;
    return true;
}

bool check_contiguous(const view *found)
{
    return found->is_contiguous ||
           fail(FALX_ERROR_KERNEL_ARGUMENT, "the array is not contiguous in C order; pass "
                                            "ascontiguousarray(a) or a.contiguous()");
}

void release_hold(hold *held)
{
    /* Then no code runs. */
    if (!held->buffer.obj && !held->managed && !held->legacy && Py_REFCNT(held->object) > 1) {
        Py_DECREF(held->object);
        return;
    }
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    if (held->buffer.obj)
        PyBuffer_Release(&held->buffer);
    if (held->managed && held->managed->release)
        held->managed->release(held->managed);
    if (held->legacy && held->legacy->release)
        held->legacy->release(held->legacy);
    Py_DECREF(held->object);
    PyErr_Restore(type, exception, traceback);
}
