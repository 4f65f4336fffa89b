/* The cost of a launch as the numbers of queues, events, held commands and threads grow. */
#include "through_falx.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OBJECTS = 10000,
    MAX_THREADS = 64
};

static falx_queue *queues[MAX_OBJECTS];
static falx_event *events[MAX_OBJECTS];
static falx_kernel *nothing;

static void launch(falx_queue *queue, falx_event *signal)
{
    static const falx_range one = {.dims = 1, .global = {1}, .local = {1}};
    check(falx_enqueue_kernel(queue, nothing, &one, NULL, 0, &(falx_order){.signal = signal}));
}

static void over_queues(size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++)
        launch(queues[i % size], NULL);
    for (size_t i = 0; i < size; i++)
        check(falx_queue_wait(queues[i]));
}

static void over_events(size_t size, size_t count)
{
    for (size_t i = 0; i < count; i++)
        launch(queues[0], events[i % size]);
    check(falx_queue_wait(queues[0]));
}

static int wait_for_gate(void *gate, falx_status before)
{
    (void)before;
    return sem_wait(gate);
}

static void behind_a_host_task(size_t size, size_t count)
{
    sem_t gate;
    sem_init(&gate, 0, 0);
    for (size_t done = 0; done < count; done += size) {
        check(falx_enqueue_host_task(queues[0], wait_for_gate, &gate, NULL));
        for (size_t i = 0; i < size; i++)
            launch(queues[0], NULL);
        sem_post(&gate);
        check(falx_queue_wait(queues[0]));
    }
    sem_destroy(&gate);
}

static size_t launches_per_thread;

static void *submit(void *queue)
{
    for (size_t i = 0; i < launches_per_thread; i++)
        launch(queue, NULL);
    check(falx_queue_wait(queue));
    return NULL;
}

static void from_threads(size_t size, size_t count)
{
    pthread_t threads[MAX_THREADS];
    launches_per_thread = count / size;
    for (size_t i = 0; i < size; i++)
        if (pthread_create(&threads[i], NULL, submit, queues[i]) != 0)
            die("cannot start a thread", (long)i);
    for (size_t i = 0; i < size; i++)
        pthread_join(threads[i], NULL);
}

double time_under_load(const operations_rig *rig, const char *name, size_t count)
{
    static const struct {
        const char *prefix;
        void (*run)(size_t size, size_t count);
        size_t most;
    } loads[] = {{"queues=", over_queues, MAX_OBJECTS},
                 {"events=", over_events, MAX_OBJECTS},
                 {"backlog=", behind_a_host_task, SIZE_MAX},
                 {"threads=", from_threads, MAX_THREADS}};
    nothing = rig->nothing;
    for (size_t kind = 0; kind < sizeof loads / sizeof loads[0]; kind++) {
        size_t length = strlen(loads[kind].prefix);
        size_t size =
            strncmp(name, loads[kind].prefix, length) ? 0 : strtoul(name + length, NULL, 10);
        if (size == 0 || size > loads[kind].most || count % size != 0)
            continue;
        bool has_queues = loads[kind].run == over_queues || loads[kind].run == from_threads;
        for (size_t i = 0; i < (has_queues ? size : 1); i++)
            if (!queues[i])
                check(falx_queue_create(NULL, falx_queue_device(rig->queues[0]), 0, &queues[i]));
        for (size_t i = 0; loads[kind].run == over_events && i < size; i++)
            if (!events[i])
                check(falx_event_create(falx_queue_context(queues[0]), 0, &events[i]));
        double start = now_ns();
        loads[kind].run(size, count);
        return (now_ns() - start) / (double)count;
    }
    return NOT_OFFERED;
}
