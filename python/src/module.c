/* The module, and the functions that belong to no type. */
#include "queue.h"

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
           "Records every command of every queue into a file that Perfetto opens."),
    METHOD("trace_stop", trace_stop, METH_NOARGS,
           "trace_stop()\n--\n\nEnds the trace, after up to two seconds for unfinished commands."),
    {0},
};

PyMODINIT_FUNC PyInit__falx(void);

PyMODINIT_FUNC PyInit__falx(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "falx._falx", NULL, -1, functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && add_errors(module) && add_platforms(module) && add_devices(module) &&
        add_contexts(module) && add_events(module) && add_timers(module) && add_programs(module) &&
        add_kernels(module) && add_arguments(module) && add_arrays(module) && add_queues(module) &&
        add_tasks(module) && prepare_pending() && prepare_views() && prepare_interfaces() &&
        prepare_launches() && open_gate(module) &&
        PyModule_AddStringConstant(module, "__version__", falx_version()) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
