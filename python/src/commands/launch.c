/* Queue.launch and Graph.update. The first reads its keywords by hand, as Python's parser would
 * take a microsecond. */
#include "commands/arguments.h"
#include "commands/commands.h"
#include "commands/recorded.h"
#include "objects/programs.h"
#include "support/readers.h"

enum {
    FEW_ARGUMENTS = 16
};

enum keyword {
    GLOBAL_SIZE,
    LOCAL_SIZE,
    LOCAL_BYTES,
    RESIDENT,
    AFTER,
    SIGNAL,
    KEYWORD_COUNT
};

static PyObject *keywords[KEYWORD_COUNT];

bool prepare_launches(void)
{
    static const char *const names[KEYWORD_COUNT] = {"global_size", "local_size", "local_bytes",
                                                     "resident",    "after",      "signal"};
    return intern_all(names, keywords, KEYWORD_COUNT);
}

static size_t find_keyword(PyObject *name)
{
    size_t found = 0;
    while (found < KEYWORD_COUNT && name != keywords[found])
        found++;
    for (size_t i = 0; found == KEYWORD_COUNT && i < KEYWORD_COUNT; i++)
        if (PyUnicode_Compare(name, keywords[i]) == 0)
            found = i;
    return found;
}

/* None counts as not given. */
static bool read_keywords(PyObject *names, PyObject *const *values, PyObject **given)
{
    for (Py_ssize_t i = 0, count = names ? PyTuple_Size(names) : 0; i < count; i++) {
        size_t found = find_keyword(PyTuple_GetItem(names, i));
        if (found == KEYWORD_COUNT)
            return PyErr_Format(PyExc_TypeError,
                                "launch() has no keyword %R; a kernel's arguments go by position",
                                PyTuple_GetItem(names, i));
        given[found] = values[i] == Py_None ? NULL : values[i];
    }
    return given[GLOBAL_SIZE] ||
           PyErr_Format(PyExc_TypeError, "launch() needs global_size, the number of work-items");
}

static bool read_range(PyObject *const *given, falx_range *range)
{
    size_t dims, local_dims = 0;
    *range = (falx_range){0};
    if (!read_sizes(given[GLOBAL_SIZE], "global_size", 3, range->global, &dims) ||
        (given[LOCAL_SIZE] &&
         !read_sizes(given[LOCAL_SIZE], "local_size", 3, range->local, &local_dims)) ||
        (given[LOCAL_BYTES] && !read_size(given[LOCAL_BYTES], "local_bytes", &range->local_bytes)))
        return false;
    if (given[LOCAL_SIZE] && local_dims != dims)
        return fail(FALX_ERROR_ND_RANGE,
                    "global_size is %R but local_size is %R; give both as many dimensions",
                    given[GLOBAL_SIZE], given[LOCAL_SIZE]);
    int is_resident = given[RESIDENT] ? PyObject_IsTrue(given[RESIDENT]) : 0;
    range->dims = (uint32_t)dims;
    range->flags = is_resident ? FALX_RANGE_RESIDENT : 0;
    return is_resident >= 0;
}

/* With a wrong count nothing is read, and the library's refusal names the argument. */
static bool read_arguments(submission *draft, const falx_kernel_info *kernel,
                           PyObject *const *values, size_t count, PyObject **kept, falx_arg *args)
{
    for (size_t i = 0; count == kernel->param_count && i < count; i++) {
        if (!read_argument(draft, kernel->params[i], values[i], kept, &args[i])) {
            const char *name = kernel->params[i]->name, *quote = *name ? "'" : "";
            blame("kernel '%s', argument %zu%s%s%s%s", kernel->name, i, *name ? " " : "", quote,
                  name, quote);
            return false;
        }
    }
    return true;
}

/* An exact count keeps more commands within the sizes that Python allocates quickly. */
static size_t count_arrays(const falx_kernel_info *kernel)
{
    size_t count = 0;
    for (size_t i = 0; i < kernel->param_count; i++)
        count += kernel->params[i]->kind != FALX_PARAM_VALUE;
    return count;
}

PyObject *queue_launch(PyObject *queue, PyObject *const *values, Py_ssize_t given_count,
                       PyObject *names)
{
    PyObject *given[KEYWORD_COUNT] = {0};
    falx_range range;
    submission draft;
    if (given_count == 0 || Py_TYPE(values[0]) != kernel_type)
        return PyErr_Format(PyExc_TypeError, "launch() takes a kernel first: program[name]");
    size_t count = (size_t)given_count - 1;
    falx_kernel *kernel = WRAPPED(values[0]);
    const falx_kernel_info *info = falx_kernel_get_info(kernel);
    if (!read_keywords(names, values + given_count, given) || !read_range(given, &range) ||
        !begin_submission(&draft, queue, count_arrays(info), given[AFTER], given[SIGNAL]))
        return NULL;

    draft.kernel = values[0];
    falx_arg few[FEW_ARGUMENTS], *args = count <= COUNT(few) ? few : PyMem_New(falx_arg, count);
    PyObject *kept = NULL;
    bool ok = (args || PyErr_NoMemory()) &&
              read_arguments(&draft, info, values + 1, count, &kept, args) &&
              seal_submission(&draft) &&
              succeeded(WITHOUT_GIL(falx_enqueue_kernel(draft.queue->wrapped, kernel, &range, args,
                                                        count, &draft.order)));
    Py_XDECREF(kept);
    if (args != few)
        PyMem_Free(args);
    return finish_submission(&draft, ok);
}

static bool set_arguments(graph_object *graph, size_t launch, PyObject *kernel,
                          PyObject *const *values, size_t count)
{
    const falx_kernel_info *info = falx_kernel_get_info(WRAPPED(kernel));
    submission draft;
    if (!begin_update(&draft, PyTuple_GetItem(graph->queues, 0), count_arrays(info)))
        return false;
    falx_arg *args = PyMem_New(falx_arg, count);
    PyObject *kept = NULL;
    bool ok =
        (args || PyErr_NoMemory()) && read_arguments(&draft, info, values, count, &kept, args);
    PyObject *holder = new_holder(draft.pending);
    PyObject *pair = ok && holder ? PyTuple_Pack(2, kernel, holder) : NULL;
    /* With the GIL, so that no replay gets the new arguments and holds the old arrays. */
    ok = pair &&
         (graph->replayers == 0 ||
          fail(FALX_ERROR_INVALID,
               "another thread is submitting a replay of the graph; update it between replays")) &&
         succeeded(falx_graph_set_args(graph->wrapped, launch, args, count));
    if (ok) {
        note_change(graph);
        PyList_SetItem(graph->launches, (Py_ssize_t)launch, Py_NewRef(pair));
    }
    Py_XDECREF(pair);
    Py_XDECREF(holder);
    Py_XDECREF(kept);
    PyMem_Free(args);
    return ok;
}

PyObject *graph_update(PyObject *object, PyObject *const *values, Py_ssize_t given_count)
{
    graph_object *graph = (graph_object *)object;
    size_t launch, launches = (size_t)PyList_Size(graph->launches);
    if (given_count == 0)
        return PyErr_Format(PyExc_TypeError, "update() takes the number of a launch first");
    if (!read_size(values[0], "the launch", &launch))
        return NULL;
    if (launch >= launches)
        return PyErr_Format(PyExc_IndexError,
                            "the graph has no launch %zu; its %zu are counted from 0", launch,
                            launches);
    PyObject *pair = Py_NewRef(PyList_GetItem(graph->launches, (Py_ssize_t)launch));
    bool ok =
        set_arguments(graph, launch, PyTuple_GetItem(pair, 0), values + 1, (size_t)given_count - 1);
    Py_DECREF(pair);
    return ok ? Py_NewRef(Py_None) : NULL;
}
