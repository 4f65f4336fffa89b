#include "bench/operations.h"

#include <time.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        falx_status status_ = (call);                                                              \
        if (status_ != FALX_OK)                                                                    \
            return status_;                                                                        \
    } while (0)

static falx_status launch_on(const operations_rig *rig, size_t queue, const falx_order *order)
{
    static const falx_range one = {.dims = 1, .global = {1}, .local = {1}};
    return falx_enqueue_kernel(rig->queues[queue], rig->nothing, &one, NULL, 0, order);
}

static falx_status launch(const operations_rig *rig)
{
    return launch_on(rig, 0, NULL);
}

static falx_status launch_event(const operations_rig *rig)
{
    return launch_on(rig, 0, &(falx_order){.signal = rig->events[0]});
}

static falx_status signal_untimed(const operations_rig *rig)
{
    return falx_enqueue_signal_event(rig->queues[0], rig->events[0]);
}

static falx_status tag(const operations_rig *rig)
{
    return falx_enqueue_signal_event(rig->queues[0], rig->tags[0]);
}

static falx_status round_trip(const operations_rig *rig)
{
    TRY(launch(rig));
    return falx_queue_wait(rig->queues[0]);
}

static falx_status timed_kernel(const operations_rig *rig)
{
    int64_t ns;
    TRY(tag(rig));
    TRY(launch(rig));
    TRY(falx_enqueue_signal_event(rig->queues[0], rig->tags[1]));
    return falx_event_elapsed_ns(rig->tags[0], rig->tags[1], &ns);
}

static falx_status ping_pong(const operations_rig *rig)
{
    for (size_t i = 0; i < 2; i++)
        TRY(launch_on(rig, i, &(falx_order){&rig->events[1 - i], 1, rig->events[i]}));
    return FALX_OK;
}

static int do_nothing(void *data, falx_status before)
{
    (void)data, (void)before;
    return 0;
}

static falx_status host_task(const operations_rig *rig)
{
    TRY(falx_enqueue_host_task(rig->queues[0], do_nothing, NULL, NULL));
    return launch(rig);
}

const operation operations[] = {
    {"launch", "an empty kernel", launch},
    {"launch_event", "the same, signalling an event", launch_event},
    {"signal", "an event without timestamps", signal_untimed},
    {"tag", "an event with timestamps", tag},
    {"round_trip", "launch, wait", round_trip},
    {"timed_kernel", "tag, launch, tag, wait, read", timed_kernel},
    {"ping_pong", "a launch on each of two queues, each after the other", ping_pong},
    {"host_task", "a host task, then a launch", host_task},
    {0},
};

falx_status operations_open(falx_device *device, falx_program *program, operations_rig *rig)
{
    *rig = (operations_rig){0};
    for (size_t i = 0; i < 2; i++) {
        TRY(falx_queue_create(NULL, device, 0, &rig->queues[i]));
        falx_context *context = falx_queue_context(rig->queues[i]);
        TRY(falx_event_create(context, 0, &rig->events[i]));
        TRY(falx_event_create(context, FALX_EVENT_PROFILING, &rig->tags[i]));
    }
    return falx_program_get_kernel(program, "nothing", &rig->nothing);
}

void operations_close(const operations_rig *rig)
{
    for (size_t i = 0; i < 2; i++) {
        falx_event_release(rig->events[i]);
        falx_event_release(rig->tags[i]);
        falx_queue_release(rig->queues[i]);
    }
}

falx_status operations_time(const operations_rig *rig, const operation *which, size_t count,
                            double *ns)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t i = 0; i < count; i++)
        TRY(which->run(rig));
    for (size_t i = 0; i < 2; i++)
        TRY(falx_queue_wait(rig->queues[i]));
    clock_gettime(CLOCK_MONOTONIC, &end);
    *ns = ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
          (double)count;
    return FALX_OK;
}
