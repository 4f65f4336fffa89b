#include "objects/graph.h"

PyTypeObject *graph_type;
static graph_object *recording; /* a list, without references */

void set_recording(graph_object *graph, bool is_recording)
{
    graph_object **link = &recording;
    while (*link && *link != graph)
        link = &(*link)->next_recording;
    if (*link)
        *link = graph->next_recording;
    if ((graph->is_recording = is_recording)) {
        graph->next_recording = recording;
        recording = graph;
    }
}

graph_object *find_recording(falx_graph *wrapped)
{
    graph_object *graph = recording;
    while (graph && graph->wrapped != wrapped)
        graph = graph->next_recording;
    falx_graph_release(wrapped);
    if (!graph)
        fail(FALX_ERROR_INVALID, "the queue's recording has just ended on another thread");
    return (graph_object *)Py_XNewRef((PyObject *)graph);
}
