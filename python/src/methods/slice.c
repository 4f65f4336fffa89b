#include "methods/slice.h"
#include "arrays/open.h"
#include "methods/new_array.h"

static void keep_dimension(view *part, size_t count, int64_t stride)
{
    part->shape[part->dims] = count;
    part->strides[part->dims++] = stride;
}

static bool take_slice(view *part, PyObject *slice, Py_ssize_t extent, int64_t stride)
{
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(slice, &start, &stop, &step) != 0)
        return false;
    if (step < 0)
        return PyErr_Format(PyExc_IndexError, "a slice of a falx.Array has no negative step");
    Py_ssize_t count = PySlice_AdjustIndices(extent, &start, &stop, step);
    if (count > 0 && part->data)
        part->data = (char *)part->data + start * stride;
    keep_dimension(part, (size_t)count, count > 1 ? stride * step : stride);
    return true;
}

static bool take_index(view *part, PyObject *index, Py_ssize_t extent, int64_t stride)
{
    if (PyBool_Check(index) || !PyIndex_Check(index))
        return fail_on_type("an index is a whole number, a slice, None or ...", index);
    Py_ssize_t at = PyNumber_AsSsize_t(index, PyExc_IndexError);
    if (PyErr_Occurred())
        return false;
    if (at < -extent || at >= extent)
        return PyErr_Format(PyExc_IndexError, "index %zd is outside a dimension of %zd", at,
                            extent);
    if (part->data)
        part->data = (char *)part->data + (at < 0 ? at + extent : at) * stride;
    return true;
}

static bool apply(const array_object *array, PyObject *keys, view *part)
{
    size_t count = (size_t)PyTuple_Size(keys), ellipses = 0, added = 0, d = 0;
    for (size_t i = 0; i < count; i++) {
        ellipses += PyTuple_GetItem(keys, (Py_ssize_t)i) == Py_Ellipsis;
        added += PyTuple_GetItem(keys, (Py_ssize_t)i) == Py_None;
    }
    size_t named = count - ellipses - added;
    if (ellipses > 1 || named > array->dims)
        return PyErr_Format(PyExc_IndexError, "%R is too much for an array of %zu dimensions", keys,
                            array->dims);
    const int64_t *shape = array->extents, *strides = shape + 2 * array->dims;
    bool ok = check_dims(array->dims + added);
    part->dims = 0;
    for (size_t i = 0; ok && i < count + !ellipses; i++) {
        PyObject *key = i < count ? PyTuple_GetItem(keys, (Py_ssize_t)i) : Py_Ellipsis;
        if (key == Py_None) {
            keep_dimension(part, 1, (int64_t)array->item_bytes);
        } else if (key == Py_Ellipsis) {
            for (size_t end = d + array->dims - named; d < end; d++)
                keep_dimension(part, (size_t)shape[d], strides[d]);
        } else {
            ok = (PySlice_Check(key) ? take_slice : take_index)(part, key, shape[d], strides[d]);
            d++;
        }
    }
    return ok && measure_view(part, part->strides, 1);
}

PyObject *slice_array(PyObject *object, PyObject *key)
{
    array_object *array = (array_object *)object;
    view part;
    hold held;
    if (!open_view(object, true, &part, &held))
        return NULL;
    release_hold(&held);
    PyObject *keys = PyTuple_Check(key) ? Py_NewRef(key) : PyTuple_Pack(1, key);
    bool ok = keys && apply(array, keys, &part);
    Py_XDECREF(keys);
    return ok ? new_view_of(array, &part) : NULL;
}
