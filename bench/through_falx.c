/* falx as a contestant. The device is a selector. */
#include "through_falx.h"

#include <string.h>

static falx_device *device;
static falx_queue *queue;
static falx_program *program;
static operations_rig rig;

void check(falx_status status)
{
    if (status != FALX_OK)
        die(falx_last_error(), status);
}

const char *runtime_open(const char *wanted)
{
    check(falx_device_select(wanted, &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    return falx_device_get_info(device)->name;
}

void runtime_build(const char *source)
{
    check(falx_program_build(NULL, device, FALX_LANGUAGE_OPENCL_C, source, NULL, &program));
}

static falx_status launch_many_groups(const operations_rig *on)
{
    static const falx_range many = {.dims = 1, .global = {MANY_GROUPS}, .local = {1}};
    return falx_enqueue_kernel(on->queues[0], on->nothing, &many, NULL, 0, NULL);
}

static falx_status launch_signalling(const operations_rig *on, falx_event *event)
{
    static const falx_range one = {.dims = 1, .global = {1}, .local = {1}};
    return falx_enqueue_kernel(on->queues[0], on->nothing, &one, NULL, 0,
                               &(falx_order){.signal = event});
}

static falx_status launch_timed(const operations_rig *on)
{
    return launch_signalling(on, on->tags[0]);
}

static falx_status launch_timed_and_read(const operations_rig *on)
{
    static falx_event *kept[KEPT_TIMES];
    static size_t next;
    if (!kept[next])
        check(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &kept[next]));
    check(launch_signalling(on, kept[next]));
    next = (next + 1) % KEPT_TIMES;
    falx_times times;
    for (size_t i = 0; next == 0 && i < KEPT_TIMES; i++)
        check(falx_event_get_times(kept[i], &times));
    return FALX_OK;
}

static const operation *find(const operation *among, const char *name)
{
    while (among->name && strcmp(name, among->name) != 0)
        among++;
    return among;
}

double runtime_operation(const char *name, size_t count)
{
    /* Those that `falx bench` does not have. */
    static const operation more[] = {{"launch_64_groups", .run = launch_many_groups},
                                     {"timed_launch", .run = launch_timed},
                                     {"timed_launch_read", .run = launch_timed_and_read},
                                     {0}};
    if (!rig.nothing)
        check(operations_open(device, program, &rig));
    const operation *which = find(find(more, name)->name ? more : operations, name);
    if (!which->name)
        which = find(graph_operations(program, device), name);
    if (!which->name)
        return time_under_load(&rig, name, count);
    double ns;
    check(operations_time(&rig, which, count, &ns));
    return ns;
}

void *runtime_upload(const void *data, size_t bytes)
{
    void *array;
    check(falx_malloc(falx_queue_context(queue), device, FALX_MEMORY_DEVICE, bytes, &array));
    check(falx_enqueue_copy(queue, array, data, bytes, NULL));
    check(falx_queue_wait(queue));
    return array;
}

void runtime_download(void *data, void *array, size_t bytes)
{
    check(falx_enqueue_copy(queue, data, array, bytes, NULL));
    check(falx_queue_wait(queue));
}

void runtime_free(void *array)
{
    check(falx_free(falx_queue_context(queue), array));
}

void runtime_launch(const launch_plan *plan, size_t count)
{
    const falx_range range = {.dims = plan->global[1] > 1 ? 2 : 1,
                              .global = {plan->global[0], plan->global[1]},
                              .local = {plan->local[0], plan->local[1]}};
    falx_arg args[MAX_ARGS];
    for (size_t i = 0; i < plan->arg_count; i++) {
        const argument *arg = &plan->args[i];
        args[i] = arg->kind == 'a'   ? falx_arg_pointer(arg->as.array)
                  : arg->kind == 'i' ? falx_arg_int(arg->as.integer)
                                     : falx_arg_float(arg->as.real);
    }
    falx_kernel *kernel;
    check(falx_program_get_kernel(program, plan->kernel, &kernel));
    static falx_order timed;
    if (plan->is_timed && !timed.signal)
        check(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &timed.signal));
    for (size_t i = 0; i < count; i++)
        check(falx_enqueue_kernel(queue, kernel, &range, args, plan->arg_count,
                                  plan->is_timed ? &timed : NULL));
    check(falx_queue_wait(queue));
}
