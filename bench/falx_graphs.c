/* falx's side of the operations that contestant.h lists for graphs and pools. */
#include "through_falx.h"

static falx_kernel *bump;
static float *floats;
static size_t turn;

static falx_status launch_bump(const operations_rig *rig, float *x, size_t groups)
{
    const falx_range range = {.dims = 1, .global = {groups * BUMP_GROUP}, .local = {BUMP_GROUP}};
    const falx_arg arg = falx_arg_pointer(x);
    return falx_enqueue_kernel(rig->queues[0], bump, &range, &arg, 1, NULL);
}

static falx_status new_arguments(const operations_rig *rig)
{
    return launch_bump(rig, floats + turn++ % ADDRESSES * BUMP_GROUP, 1);
}

static falx_status changing_grid(const operations_rig *rig)
{
    const falx_range range = {
        .dims = 2, .global = {1 + turn % 61, 1 + turn / 61 % 67}, .local = {1, 1}};
    turn++;
    return falx_enqueue_kernel(rig->queues[0], rig->nothing, &range, NULL, 0, NULL);
}

static falx_status allocate_launch_free(const operations_rig *rig)
{
    void *memory;
    check(falx_enqueue_malloc(rig->queues[0], NULL, SCRATCH_BYTES, &memory, NULL));
    check(launch_bump(rig, memory, 1));
    return falx_enqueue_free(rig->queues[0], memory, NULL);
}

static falx_status replay(const operations_rig *rig, falx_graph **graph, size_t groups)
{
    falx_queue *queue = rig->queues[0];
    if (!*graph) {
        check(falx_graph_create(NULL, falx_queue_device(queue), 0, graph));
        check(falx_graph_begin_recording(*graph, queue));
        for (size_t i = 0; i < CHAIN; i++)
            check(launch_bump(rig, floats, groups));
        check(falx_graph_end_recording(*graph, queue));
    }
    return falx_enqueue_graph(queue, *graph, NULL);
}

#define REPLAY(name, groups)                                                                       \
    static falx_status name(const operations_rig *rig)                                             \
    {                                                                                              \
        static falx_graph *graph;                                                                  \
        return replay(rig, &graph, groups);                                                        \
    }
REPLAYS(REPLAY)

const operation *graph_operations(falx_program *program, falx_device *device)
{
#define ENTRY(name, groups) {#name, .run = (name)},
    static const operation all[] = {{"new_arguments", .run = new_arguments},
                                    {"changing_grid", .run = changing_grid},
                                    {"allocate_launch_free", .run = allocate_launch_free},
                                    REPLAYS(ENTRY){0}};
    if (!bump && falx_program_get_kernel(program, "bump", &bump) == FALX_OK)
        check(falx_malloc(NULL, device, FALX_MEMORY_DEVICE, BUMP_BYTES, (void **)&floats));
    return all;
}
