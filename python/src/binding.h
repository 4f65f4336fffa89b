/* What all files of the extension share. Unless a comment says otherwise, a function needs the GIL,
 * and one that gives NULL or false has set an exception. */
#ifndef BINDING_H
#define BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include <falx/falx.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define METHOD(name, function, flags, doc) {name, (PyCFunction)(void (*)(void))function, flags, doc}
#define WITH_KEYWORDS (METH_VARARGS | METH_KEYWORDS)

/* Any call that can block goes through this, as it may be waiting for a host task. */
#define WITHOUT_GIL(call)                                                                          \
    __extension__({                                                                                \
        PyThreadState *thread_ = PyEval_SaveThread();                                              \
        falx_status status_ = (call);                                                              \
        PyEval_RestoreThread(thread_);                                                             \
        status_;                                                                                   \
    })

static inline double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* ---- errors.c ---- */

bool add_errors(PyObject *module);
/* The exception class for a status. */
PyObject *error_of(falx_status status);
/* Raises the library's last error unless the status is FALX_OK. */
bool succeeded(falx_status status);
/* Always false. The format is PyErr_Format's. */
bool fail(falx_status status, const char *format, ...);
/* Raises a TypeError: "`wanted`, not <the object's type>". Always false. */
bool fail_on_type(const char *wanted, PyObject *object);
/* Makes the current exception an ArgumentError that begins with the argument's name. */
void blame(const char *format, ...);
/* Clears the current exception, and gives it. */
PyObject *take_exception(void);

/* ---- object.c ---- */

/* Begins every object. */
typedef struct head {
    PyObject base;
    PyObject *weak_references;
} head;

/* Every reference that an object owns is one of its type's members, which is how the collector and
 * destroy_object find it. */
#define REFERENCE(type, name, member) {name, T_OBJECT, offsetof(type, member), READONLY, NULL}
#define LAST_MEMBERS                                                                               \
    {"__weaklistoffset__", T_PYSSIZET, offsetof(head, weak_references), READONLY}, {0}

/* A final type, which users can call only if it has Py_tp_new. */
PyTypeObject *add_type(PyObject *module, const char *name, size_t size, const PyType_Slot *slots);
PyTypeObject *add_record_type(PyObject *module, PyStructSequence_Desc *description);
/* Zeroed. */
void *new_object(PyTypeObject *type);
/* For Py_tp_dealloc. `release` may be NULL; no other thread can reach the object by then. */
void destroy_object(PyObject *self, void (*release)(PyObject *self));
/* Takes over the tuple of its fields, which may be NULL. */
PyObject *new_record(PyTypeObject *type, PyObject *fields);
PyObject *new_text(const char *text);
/* Takes over the item, which may be NULL. */
bool append_new(PyObject *list, PyObject *item);
bool intern_all(const char *const *names, PyObject **strings, size_t count);

/* An object that stands for one of the library's, and equals any other that does. */
typedef struct handle {
    head head;
    void *native;
    const void *info;
    PyObject *owner; /* keeps `native` alive, or is NULL */
} handle;

PyObject *new_handle(PyTypeObject *type, void *native, const void *info);
PyObject *compare_handles(PyObject *self, PyObject *other, int operation);
Py_hash_t hash_handle(PyObject *self);
extern PyMemberDef handle_members[];
#define HANDLE_SLOTS                                                                               \
    {Py_tp_members, handle_members}, {Py_tp_richcompare, compare_handles},                         \
    {                                                                                              \
        Py_tp_hash, hash_handle                                                                    \
    }
#define NATIVE(object) (((handle *)(object))->native)

/* Getters for a field of a handle's `info`. */
PyObject *get_text(PyObject *self, void *offset);
PyObject *get_size(PyObject *self, void *offset);
PyObject *get_three_sizes(PyObject *self, void *offset);
PyObject *get_real(PyObject *self, void *offset);
#define NAMED_FIELD(name, type, field, getter)                                                     \
    {                                                                                              \
        name, getter, NULL, NULL, &(size_t)                                                        \
        {                                                                                          \
            offsetof(type, field)                                                                  \
        }                                                                                          \
    }
#define FIELD(type, field, getter) NAMED_FIELD(#field, type, field, getter)

/* A whole number that is not negative. `name` is for the message. */
bool read_size(PyObject *object, const char *name, size_t *size);
/* One such number, or up to `most` of them. */
bool read_sizes(PyObject *object, const char *name, size_t most, size_t *sizes, size_t *count);
/* The position of `word` in a list that ends with NULL, or -1. */
int read_choice(const char *word, const char *name, const char *const *choices);

/* ---- gate.c: lets other threads into the interpreter until it begins to exit ---- */

bool open_gate(PyObject *module);
/* These three need no GIL, and set no exception. */
bool pass_gate(PyGILState_STATE *state);
void leave_gate(PyGILState_STATE state);
bool is_gate_closed(void);

/* ---- device.c, platform.c, context.c ---- */

extern PyTypeObject *device_type, *context_type;

bool add_devices(PyObject *module);
bool add_platforms(PyObject *module);
bool add_contexts(PyObject *module);
PyObject *wrap_device(falx_device *device);
PyObject *wrap_platform(falx_platform *platform);
PyObject *wrap_context(falx_context *context);
/* From a Device, a selector or None. */
falx_device *read_device(PyObject *object);
/* From a Context, or NULL from None. */
bool read_context(PyObject *object, falx_context **context);
bool read_aspect(PyObject *name, falx_aspect *aspect);
/* These set no exception. */
falx_backend backend_of(const falx_device *device);
/* The platform's device with the vendor's number `native_index`, or NULL. */
falx_device *device_beside(const falx_device *device, size_t native_index);

/* ---- event.c, timer.c ---- */

typedef struct event_object {
    head head;
    falx_event *native;
    PyObject *task; /* the host task that signals it, or NULL */
    char profiling;
} event_object;

extern PyTypeObject *event_type;

bool add_events(PyObject *module);
PyObject *new_event(falx_context *context, bool profiling);
/* For a method that takes `profiling`. */
PyObject *new_event_from_call(falx_context *context, PyObject *args, PyObject *keywords);
/* A new event that keeps the current signal of this one. */
PyObject *copy_event(falx_event *event);
event_object *read_event(PyObject *object, const char *wanted);
/* Waits without the GIL, and gives the signal's status. Nobody else may signal the event. False if
 * `timeout` (seconds, or NULL or None) has passed, or a signal handler has raised. */
bool await_signal(falx_event *event, PyObject *timeout, falx_status *status);
PyObject *event_elapsed_ns(PyObject *from, PyObject *to);

bool add_timers(PyObject *module);
PyObject *new_timer(PyObject *queue, PyObject *unused);

/* ---- program.c, kernel.c ---- */

extern PyTypeObject *kernel_type;

bool add_programs(PyObject *module);
bool add_kernels(PyObject *module);
PyObject *queue_program(PyObject *object, PyObject *args, PyObject *keywords);

#endif
