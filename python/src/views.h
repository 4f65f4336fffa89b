/* Arrays: those of other libraries as falx sees them, and falx's own. */
#ifndef VIEWS_H
#define VIEWS_H

#include "binding.h"
#include "dlpack.h"

enum {
    MAX_DIMS = 64
};

/* ---- elements.c ---- */

typedef struct element {
    const char *name;   /* NumPy's */
    const char *format; /* the buffer protocol's, or NULL */
    char kind;          /* the letter in an array interface, or 0 */
    uint8_t type_code, bytes;
    falx_scalar scalar; /* what a kernel reads it as */
} element;

/* These give NULL for a type that falx does not know, and set no exception. */
const element *element_of_kind(char kind, size_t bytes);
const element *element_of_format(const char *format, size_t bytes);
const element *element_of_tensor(const dl_tensor *tensor);
const element *element_of_scalar(falx_scalar scalar);
/* From a name, or a type of NumPy or PyTorch. */
const element *read_element(PyObject *dtype);
/* The bytes of a tuple of numbers, with zeros behind up to `size`. */
PyObject *pack_numbers(const element *of, PyObject *numbers, size_t size);

/* ---- views.c ---- */

typedef enum place {
    IN_HOST,
    IN_CUDA,
    IN_HIP,
    IN_EITHER, /* CUDA or HIP, on a device that only the driver knows */
    IN_FALX
} place;

/* Always contiguous, in C order. */
typedef struct view {
    void *data;
    size_t bytes, item_bytes;
    const element *element; /* or NULL */
    bool read_only;
    place place;
    size_t native_index; /* in CUDA or HIP */
    bool has_stream;     /* on which earlier work on the array may still be running */
    void *stream;
    size_t dims, shape[MAX_DIMS];
} view;

/* Keeps a view's memory where it is. */
typedef struct hold {
    PyObject *object;
    Py_buffer buffer;
    dl_managed *managed;
    dl_legacy *legacy;
} hold;

bool prepare_views(void);
/* On failure nothing is held. */
bool open_view(PyObject *object, view *found, hold *held);
/* Leaves the current exception as it is. */
void release_hold(hold *held);
/* Sets no exception. */
bool offers_device_view(PyObject *object);
/* Checks the strides, which count `unit` bytes and may be NULL, and sets `bytes`. */
bool measure_view(view *found, const int64_t *strides, size_t unit);
bool check_dims(size_t dims);

/* ---- from_dlpack.c, from_interface.c, from_cupy.c ---- */

const dl_exchange *find_exchange(PyObject *capsule); /* or NULL, without an exception */
bool view_by_exchange(const dl_exchange *exchange, view *found, hold *held);
bool view_by_dlpack(view *found, hold *held);
bool prepare_interfaces(void);
bool view_by_interface(PyObject *interface, view *found);
/* Whether it is recent enough to say which stream to follow. Sets no exception. */
bool interface_has_stream(PyObject *interface);
bool read_typestr(PyObject *typestr, view *found);
/* After the type. `strides` count bytes, and may be NULL. */
bool read_layout(PyObject *shape, PyObject *strides, view *found);
/* The second is false until the first has found CuPy imported. They set no exception. */
void look_for_cupy(void);
bool is_cupy_array(PyObject *object);
/* The first leaves out the stream, which is the same for all of CuPy's arrays on a device. */
bool view_cupy_array(PyObject *array, view *found);
bool find_cupy_stream(view *found);

/* ---- array.c ---- */

typedef struct array_object {
    head head;
    PyObject *helper; /* a queue of its device and context */
    PyObject *shape;
    falx_device *device;
    falx_memory_kind kind;
    const element *element;
    void *data;
    size_t bytes, dims;
    int64_t *extents; /* the shape, the strides in elements, and the strides in bytes */
} array_object;

extern PyTypeObject *array_type;

bool add_arrays(PyObject *module);
bool host_can_use(const array_object *array);
PyObject *queue_empty(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_zeros(PyObject *queue, PyObject *args, PyObject *keywords);
PyObject *queue_array(PyObject *queue, PyObject *args, PyObject *keywords);

/* ---- export.c ---- */

/* Waits for the pending commands that use it, if it is one of falx's. */
bool await_users(PyObject *array);
PyObject *array_for_numpy(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *array_numpy(PyObject *object, PyObject *unused);
PyObject *array_dlpack(PyObject *object, PyObject *args, PyObject *keywords);
PyObject *array_dlpack_device(PyObject *self, PyObject *unused);
PyObject *array_interface(PyObject *object, void *unused);
int array_get_buffer(PyObject *object, Py_buffer *buffer, int flags);

#endif
