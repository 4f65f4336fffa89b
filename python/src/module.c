/* The module, and the functions that belong to no type. */
#include "arrays/numbers.h"
#include "arrays/open.h"
#include "arrays/protocols.h"
#include "commands/arguments.h"
#include "commands/commands.h"
#include "commands/pending.h"
#include "methods/methods.h"
#include "objects/devices.h"
#include "objects/pool.h"
#include "objects/programs.h"
#include "objects/task.h"
#include "support/gate.h"

static PyObject *trace_start(PyObject *module, PyObject *path)
{
    (void)module;
    PyObject *encoded;
    if (!PyUnicode_FSConverter(path, &encoded))
        return NULL;
    const char *text = PyBytes_AsString(encoded);
    bool ok = succeeded(WITHOUT_GIL(falx_trace_start(text)));
    Py_DECREF(encoded);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *trace_stop(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return succeeded(WITHOUT_GIL(falx_trace_stop())) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    METHOD("trace_start", trace_start, METH_O,
           "trace_start(path, /)\n--\n\n"
           "Writes every command of every queue into a file that Perfetto opens."),
    METHOD("trace_stop", trace_stop, METH_NOARGS,
           "trace_stop()\n--\n\nEnds the trace, after up to two seconds for unfinished commands."),
    {0},
};

static PyObject *at_exit(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    close_gate();
    release_all_ended();
    return Py_NewRef(Py_None);
}

static bool register_exit(PyObject *module)
{
    static PyMethodDef closing = METHOD("close_gate", at_exit, METH_NOARGS, NULL);
    PyObject *atexit = PyImport_ImportModule("atexit");
    PyObject *result =
        atexit ? PyObject_CallMethod(atexit, "register", "N", PyCFunction_New(&closing, module))
               : NULL;
    Py_XDECREF(atexit);
    Py_XDECREF(result);
    return result != NULL;
}

PyMODINIT_FUNC PyInit__falx(void);

PyMODINIT_FUNC PyInit__falx(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "falx._falx", NULL, -1, functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && add_errors(module) && add_platforms(module) && add_devices(module) &&
        add_contexts(module) && add_events(module) && add_timers(module) &&
        add_annotations(module) && add_programs(module) && add_kernels(module) &&
        add_arguments(module) && add_arrays(module) && add_queues(module) && add_tasks(module) &&
        add_graphs(module) && add_pools(module) && prepare_numbers() && prepare_views() &&
        prepare_interfaces() && prepare_launches() && open_gate() && register_exit(module) &&
        PyModule_AddStringConstant(module, "__version__", falx_version()) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
