/* Fails the Nth allocation, thread start and driver call of a small job, for every N, each time in
 * a new process. A failed call is made again, and the job must then give its right result, unless a
 * failure was reported for a command that had already been accepted. The sanitised build finds
 * leaks.
 *
 * Usage: faults_injection BACKEND */
#include "fixture.h"
#include "interpose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum fault {
    ALLOCATION,
    THREAD_START,
    DRIVER_CALL
} fault;

enum {
    EXIT_NOT_REACHED = 40,
    HANG_SECONDS = 120
};

static falx_backend backend;
static const stand_in_control *stand_in;
static fault injected;
static bool is_traced, result_is_unsure;

static _Noreturn void give_up(int line, const char *what)
{
    fprintf(stderr, "%s:%d: %s; the last error is: %s\n", __FILE__, line, what, falx_last_error());
    _exit(1);
}

static bool failed_cleanly(falx_status status, int line)
{
    if (status == FALX_OK)
        return false;
    if (status != (injected == DRIVER_CALL ? FALX_ERROR_DRIVER : FALX_ERROR_OUT_OF_MEMORY))
        give_up(line, falx_status_name(status));
    if (strlen(falx_last_error()) < 10)
        give_up(line, "no message");
    return true;
}

#define RETRY(call)                                                                                \
    do {                                                                                           \
        if (failed_cleanly(call, __LINE__) && (call) != FALX_OK)                                   \
            give_up(__LINE__, "failed twice");                                                     \
    } while (0)

/* What was skipped for a late failure stays skipped. */
#define AWAIT(call) (result_is_unsure |= failed_cleanly(call, __LINE__))

static int double_it(void *cell, falx_status before)
{
    if (before == FALX_OK)
        *(int *)cell *= 2;
    return 0;
}

static void add_five(void *cell, size_t begin, size_t end)
{
    *(int *)cell += 5 * (int)(end - begin);
}

typedef struct job {
    falx_device *device, *cpu;
    falx_context *context;
    falx_queue *first, *second, *on_cpu;
    falx_event *event, *cpu_event;
    falx_program *program;
    falx_kernel *store;
    int *cells, *on_device;
} job;

static void prepare(job *own)
{
    RETRY(falx_device_select("native_cpu", &own->cpu));
    RETRY(falx_context_create(&own->device, 1, &own->context));
    RETRY(falx_queue_create(own->context, own->device, 0, &own->first));
    RETRY(falx_queue_create(own->context, own->device, FALX_QUEUE_OUT_OF_ORDER, &own->second));
    RETRY(falx_queue_create(NULL, own->cpu, 0, &own->on_cpu));
    RETRY(falx_event_create(own->context, FALX_EVENT_PROFILING, &own->event));
    RETRY(falx_event_create(falx_queue_context(own->on_cpu), 0, &own->cpu_event));
    RETRY(falx_program_open(own->context, own->device, beside_program("few_kernels.falx"), NULL,
                            &own->program));
    RETRY(falx_program_get_kernel(own->program, "store", &own->store));
    RETRY(falx_malloc(own->context, own->device, FALX_MEMORY_HOST, 8, (void **)&own->cells));
    RETRY(falx_malloc(own->context, own->device, FALX_MEMORY_DEVICE, 8, (void **)&own->on_device));
}

static void await_queues(job *own)
{
    falx_queue *queues[] = {own->second, own->on_cpu, own->first};
    for (size_t i = 0; i < COUNT(queues); i++) {
        AWAIT(falx_queue_wait(queues[i]));
        RETRY(falx_queue_wait(queues[i]));
    }
}

static void run(job *own)
{
    const int pattern[2] = {1, 2};
    falx_event *event = own->event;
    falx_times times;
    RETRY(falx_enqueue_fill(own->first, own->on_device, pattern, sizeof pattern, 1, NULL));
    RETRY(falx_enqueue_kernel(own->first, own->store, ITEMS(1), ARGS(PTR(own->on_device), INT(7)),
                              SIGNAL(event)));
    RETRY(falx_enqueue_copy(own->second, own->cells, own->on_device, 8, AFTER(event, NULL)));
    RETRY(falx_enqueue_signal_event(own->second, event));
    RETRY(falx_enqueue_parallel_for(own->on_cpu, 1, add_five, own->cells,
                                    AFTER(event, own->cpu_event)));
    RETRY(falx_enqueue_wait_event(own->first, own->cpu_event));
    RETRY(falx_enqueue_host_task(own->first, double_it, own->cells, NULL));
    RETRY(falx_enqueue_kernel(own->first, own->store, ITEMS(1), ARGS(PTR(own->cells + 1), INT(9)),
                              SIGNAL(event)));
    AWAIT(falx_event_get_times(event, &times));
    await_queues(own);
    if (!result_is_unsure && (own->cells[0] != 24 || own->cells[1] != 9))
        give_up(__LINE__, "wrong result");
}

static void forget(void *unused)
{
    (void)unused;
}

/* A replay may fail half way, so these commands give the same result when they run again. */
static falx_graph *record(job *own, falx_pool *pool, falx_event *forked)
{
    const int zero = 0;
    falx_graph *graph = NULL;
    int *scratch = NULL;
    RETRY(falx_graph_create(own->context, own->device, 0, &graph));
    RETRY(falx_graph_attach(graph, forget, NULL));
    RETRY(falx_graph_begin_recording(graph, own->first));
    RETRY(falx_enqueue_malloc(own->first, pool, 16, (void **)&scratch, NULL));
    RETRY(
        falx_enqueue_fill_strided(own->first, scratch, &zero, 4, 1, &(falx_stride){2, 8}, 1, NULL));
    for (size_t i = 0; i < 2; i++)
        RETRY(falx_enqueue_kernel(own->first, own->store, ITEMS(1),
                                  ARGS(PTR(scratch + 2 * i), INT(3)), SIGNAL(forked)));
    RETRY(falx_enqueue_copy_strided(own->second, own->cells, scratch, 4, &(falx_stride){2, 4, 8}, 1,
                                    AFTER(forked, own->event)));
    RETRY(falx_enqueue_host_task(own->first, double_it, own->cells, AFTER(own->event, NULL)));
    RETRY(falx_enqueue_free(own->first, scratch, NULL));
    RETRY(falx_graph_end_recording(graph, NULL));
    RETRY(falx_graph_set_args(graph, 1, ARGS(PTR(scratch + 2), INT(5))));
    return graph;
}

static void run_graphs_and_pools(job *own)
{
    falx_pool *pool = NULL;
    falx_event *forked = NULL;
    falx_graph *copy = NULL, *outer = NULL;
    void *memory = NULL;
    RETRY(falx_pool_create(own->context, own->device, FALX_MEMORY_DEVICE, FALX_POOL_ZEROED, 0,
                           &pool));
    RETRY(falx_event_create(own->context, 0, &forked));
    for (int i = 0; i < 2; i++) {
        RETRY(falx_enqueue_malloc(own->second, pool, 1000, &memory, AFTER(forked, forked)));
        RETRY(falx_enqueue_free(own->first, memory, AFTER(forked, forked)));
    }
    falx_graph *graph = record(own, pool, forked);
    RETRY(falx_graph_copy(graph, &copy));
    RETRY(falx_graph_update(copy, graph));
    RETRY(falx_graph_create(own->context, own->device, 0, &outer));
    RETRY(falx_graph_begin_recording(outer, own->first));
    RETRY(falx_enqueue_graph(own->first, copy, NULL));
    RETRY(falx_graph_end_recording(outer, NULL));
    falx_graph_release(graph);
    falx_graph_release(copy);
    RETRY(falx_enqueue_graph(own->first, outer, NULL));
    RETRY(falx_enqueue_graph(own->second, outer, SIGNAL(own->event)));
    falx_graph_release(outer);
    falx_event_release(forked);
    await_queues(own);
    if (!result_is_unsure && (own->cells[0] != 6 || own->cells[1] != 5))
        give_up(__LINE__, "wrong result of a graph");
    /* At a pool's end nobody could be told that the driver refuses a block. */
    if (injected == DRIVER_CALL)
        stand_in->fail_call(0);
    falx_pool_release(pool);
}

static falx_order order_with(const falx_access *access, falx_accesses *room, falx_event *signal)
{
    *room = (falx_accesses){FALX_ORDER_ACCESSES, access, 1};
    return (falx_order){.signal = signal, .reserved = room};
}

/* The data goes from the host to the device, to the CPU and back, in parts. */
static void run_buffers(job *own)
{
    const uint32_t both = FALX_ACCESS_READ | FALX_ACCESS_WRITE;
    static const int first[3] = {1, 2, 3};
    falx_buffer *buffer = NULL;
    falx_event *shared = NULL;
    falx_mapping *mapping = NULL;
    falx_accesses room;
    int *on_device = NULL, *on_host = NULL;
    RETRY(falx_event_create(own->context, FALX_EVENT_IPC, &shared));
    RETRY(falx_buffer_create((void *)first, sizeof first, 0, &buffer));
    falx_buffer_protect_host(buffer);
    RETRY(falx_buffer_address(buffer, own->second, both, (void **)&on_device));
    RETRY(falx_buffer_address(buffer, NULL, both, (void **)&on_host));
    const falx_access two = {buffer, 0, 8, both}, one = {buffer, 0, 4, both};
    falx_order order = order_with(&two, &room, shared);
    RETRY(falx_enqueue_kernel(own->second, own->store, ITEMS(1),
                              ARGS(falx_arg_pointer(on_device), INT(7)), &order));
    order = order_with(&one, &room, NULL);
    RETRY(falx_enqueue_parallel_for(own->on_cpu, 1, add_five, on_host, &order));
    AWAIT(falx_buffer_map(&(falx_access){buffer, 0, sizeof first, FALX_ACCESS_READ}, 1, &mapping));
    AWAIT(falx_event_wait(shared));
    await_queues(own);
    if (!result_is_unsure && (on_host[0] != 12 || on_host[1] != 2 || on_host[2] != 3))
        give_up(__LINE__, "wrong result in a buffer");
    falx_buffer_unmap(mapping);
    falx_event_release(shared);
    falx_buffer_release(buffer);
}

static void (*work)(job *own) = run;

static void clean_up(job *own)
{
    falx_program_release(own->program);
    RETRY(falx_free(own->context, own->cells));
    RETRY(falx_free(own->context, own->on_device));
    falx_event_release(own->event);
    falx_event_release(own->cpu_event);
    falx_queue_release(own->first);
    falx_queue_release(own->second);
    falx_queue_release(own->on_cpu);
    falx_context_release(own->context);
    /* Buffers leave the device a pool, and a queue for their migrations. */
    if (work == run_buffers)
        return;
    /* A worker may be about to drop the last reference. The clock keeps a stream of its own, and
     * in OpenCL a buffer; Level Zero keeps memory for its stamps. What was still busy when it was
     * released goes with the next queue and the next free. HIP keeps its streams for later queues,
     * and an old Level Zero driver's last list waits for a free. CUDA's timer keeps its probes,
     * their stream and flags, and the cells. */
    for (stand_in_counts left; stand_in; sleep_ns(MILLISECOND)) {
        left = stand_in->count();
        bool keeps_memory = backend == FALX_BACKEND_OPENCL || backend == FALX_BACKEND_LEVEL_ZERO;
        bool keeps_timer = backend == FALX_BACKEND_CUDA;
        long kept_streams = backend == FALX_BACKEND_HIP
                                ? 7
                                : 1 + (backend == FALX_BACKEND_LEVEL_ZERO) + keeps_timer;
        if (left.streams <= kept_streams && left.allocations <= keeps_memory + 2 * keeps_timer &&
            left.modules <= keeps_timer)
            break;
        falx_queue *queue = NULL;
        void *memory = NULL;
        RETRY(falx_queue_create(NULL, own->device, 0, &queue));
        RETRY(falx_malloc(NULL, own->device, FALX_MEMORY_DEVICE, 1, &memory));
        RETRY(falx_free(falx_queue_context(queue), memory));
        falx_queue_release(queue);
    }
}

static int run_job(const char *selector, long number)
{
    alarm(HANG_SECONDS);
    stand_in = controls_of(backend);
    allocation_count = 0;
    if (injected == DRIVER_CALL)
        stand_in->fail_call(number);
    else
        *(injected == ALLOCATION ? &failing_allocation : &failing_thread) = number;

    job own = {0};
    falx_status status = falx_device_select(selector, &own.device);
    /* A driver that fails to start takes its back end away. */
    if (injected == DRIVER_CALL && status == FALX_ERROR_NOT_FOUND)
        return strstr(falx_last_error(), "failed with") ? 0 : 1;
    if (failed_cleanly(status, __LINE__))
        RETRY(falx_device_select(selector, &own.device));
    prepare(&own);
    char trace[64];
    snprintf(trace, sizeof trace, "faults-%d.json", (int)getpid());
    if (is_traced) {
        RETRY(falx_trace_start(trace));
        unlink(trace);
    }
    work(&own);
    if (is_traced)
        AWAIT(falx_trace_stop());
    clean_up(&own);
    long reached = injected == DRIVER_CALL  ? stand_in->count().calls
                   : injected == ALLOCATION ? allocation_count
                                            : thread_count;
    return reached >= number ? 0 : EXIT_NOT_REACHED;
}

/* How often a thread polls varies, so the end is several runs in a row that have no such call. */
static void fail_each(fault kind, long least)
{
    const char *selector = falx_backend_name(backend);
    injected = kind;
    long number = 0, last_reached = 0;
    while (++number <= last_reached + 3) {
        int ended;
        fflush(NULL);
        pid_t child = fork();
        if (child == 0)
            exit(run_job(selector, number));
        assert_int_equal(waitpid(child, &ended, 0), child);
        if (ended == 0)
            last_reached = number;
        else if (!WIFEXITED(ended) || WEXITSTATUS(ended) != EXIT_NOT_REACHED)
            fail_at(__FILE__, __LINE__, "failing number %ld ended with 0x%x", number, ended);
    }
    print_message("%s: failed each of %ld\n", selector, last_reached);
    ASSERT_ORDERED(least, last_reached);
}

TEST(every_allocation_may_fail)
{
    fail_each(ALLOCATION, 50);
}

TEST(every_thread_start_may_fail)
{
    fail_each(THREAD_START, 3);
}

TEST(every_driver_call_may_fail)
{
    if (backend == FALX_BACKEND_NATIVE_CPU)
        SKIP("native_cpu has no driver");
    fail_each(DRIVER_CALL, 50);
}

static void fail_all_in(void (*other)(job *own), long least_allocations)
{
    work = other;
    fail_each(ALLOCATION, least_allocations);
    fail_each(THREAD_START, 2);
    if (backend != FALX_BACKEND_NATIVE_CPU)
        fail_each(DRIVER_CALL, 50);
    work = run;
}

TEST(graphs_and_pools_survive_the_same)
{
    fail_all_in(run_graphs_and_pools, 100);
}

TEST(buffers_and_shared_events_survive_the_same)
{
    fail_all_in(run_buffers, 50);
}

TEST(a_trace_survives_the_same)
{
    if (backend != FALX_BACKEND_CUDA)
        SKIP("tracing is the same for every back end");
    is_traced = true;
    fail_each(ALLOCATION, 50);
    fail_each(DRIVER_CALL, 50);
}

/* The driver can refuse a command's event after it has taken the command. This test uses falx in
 * the parent process, so it is the last. */
TEST(a_signal_follows_what_a_failed_call_left_running)
{
    if (backend == FALX_BACKEND_NATIVE_CPU)
        SKIP("native_cpu has no driver");
    job own = {0};
    stand_in = controls_of(backend);
    OK(falx_device_select(falx_backend_name(backend), &own.device));
    OK(falx_queue_create(NULL, own.device, FALX_QUEUE_OUT_OF_ORDER, &own.first));
    own.context = falx_queue_context(own.first);
    OK(falx_event_create(own.context, 0, &own.event));
    OK(falx_program_open(NULL, own.device, beside_program("kernels.falx"), NULL, &own.program));
    OK(falx_program_get_kernel(own.program, "slow_store", &own.store));
    OK(falx_malloc(NULL, own.device, FALX_MEMORY_HOST, sizeof(int), (void **)&own.cells));
    for (int number = 1; number <= 16; number++) {
        stand_in->fail_call(stand_in->count().calls + number);
        falx_enqueue_kernel(own.first, own.store, ITEMS(1),
                            ARGS(PTR(own.cells), INT(number), INT(2000000)), SIGNAL(own.event));
        stand_in->fail_call(0);
        OK(falx_enqueue_signal_event(own.first, own.event));
        OK(falx_event_wait(own.event));
        *own.cells = 0;
        OK(falx_queue_wait(own.first));
        assert_int_equal(*own.cells, 0);
    }
    OK(falx_free(own.context, own.cells));
    falx_program_release(own.program);
    falx_event_release(own.event);
    falx_queue_release(own.first);
}

int main(int argc, char **argv)
{
    while (argc == 2 && falx_backend_name(backend) &&
           strcmp(argv[1], falx_backend_name(backend)) != 0)
        backend++;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(every_thread_start_may_fail),
        cmocka_unit_test(every_driver_call_may_fail),
        cmocka_unit_test(graphs_and_pools_survive_the_same),
        cmocka_unit_test(buffers_and_shared_events_survive_the_same),
        cmocka_unit_test(a_trace_survives_the_same),
        cmocka_unit_test(a_signal_follows_what_a_failed_call_left_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
