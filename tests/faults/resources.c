/* Counts what the library uses up. */
#include "fixture.h"
#include "interpose.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MEBIBYTE = 1 << 20
};

static long native_events(void)
{
    return the.stand_in ? the.stand_in->count().events : 0;
}

/* A new marker would also be an allocation, which shows on any driver. */
TEST(launches_without_an_event_make_none)
{
    falx_kernel *nothing = kernel("nothing");
    /* On CUDA the sixteenth makes the kernel's cached graph. */
    for (int i = 0; i < (backend_of(the.device) == FALX_BACKEND_CUDA ? 16 : 1); i++)
        OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0, NULL));
    /* Waiting for a Level Zero list takes an event. */
    OK(falx_queue_wait(the.queue));
    long events = native_events(), allocations = allocation_count;
    for (int i = 0; i < 100000; i++) {
        OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0, NULL));
        if (i % 50 == 0)
            OK(falx_queue_wait(the.queue));
    }
    OK(falx_queue_wait(the.queue));
    assert_int_equal(native_events(), events);
    /* The CPU's stream takes a second block of commands. */
    ASSERT_ORDERED(allocation_count - allocations, on_host() ? 1 : 0);
}

static void run_direct_operations(falx_queue *other, falx_event *const *events, int *memory)
{
    int64_t ns;
    OK(falx_enqueue_signal_event(the.queue, events[0]));
    OK(falx_enqueue_kernel(the.queue, kernel("store"), ITEMS(1), ARGS(PTR(memory), INT(1)),
                           SIGNAL(events[2])));
    OK(falx_enqueue_wait_event(other, events[2]));
    OK(falx_enqueue_fill(other, memory, &(int){2}, sizeof(int), 1, NULL));
    OK(falx_enqueue_copy(other, memory + 1, memory, sizeof(int), NULL));
    OK(falx_enqueue_signal_event(other, events[1]));
    OK(falx_event_elapsed_ns(events[0], events[1], &ns));
    OK(falx_queue_wait(other));
}

/* Pools grow with the moments at which the timekeeper looks, so "warm" is when they have stopped.
 */
TEST(the_warm_direct_path_allocates_nothing_and_starts_no_thread)
{
    falx_queue *other = new_queue(0);
    falx_event *events[] = {new_event(FALX_EVENT_PROFILING), new_event(FALX_EVENT_PROFILING),
                            new_event(0)};
    int *memory = DEVICE_ARRAY(int, 2);
    for (int attempt = 0; attempt < 20; attempt++) {
        long before = allocation_count + thread_count;
        for (int i = 0; i < 1000; i++)
            run_direct_operations(other, events, memory);
        if (allocation_count + thread_count == before)
            return;
    }
    fail_at(__FILE__, __LINE__, "each thousand rounds allocated memory or started a thread");
}

/* Two queues wait for each other's events, and memory and native events stay flat. */
TEST(reused_signals_take_no_more_as_they_go_on)
{
    falx_queue *queues[] = {the.queue, new_queue(0)};
    falx_event *events[] = {new_event(0), new_event(0)};
    falx_kernel *nothing = kernel("nothing");
    long events_before = native_events(), bytes_before = peak_bytes = live_bytes;
    /* Kernels keep the signals pending. Each pending one costs the stand-in a thread switch. */
    int with_kernels = the.stand_in ? 50000 : 2 * 1000000;
    /* Outside CUDA a pending signal keeps an event of its own, and no signal completes at once. */
    bool reuses = on_host() || backend_of(the.device) == FALX_BACKEND_CUDA;
    for (int i = 0; i < (reuses ? 2 * 1000000 : 200000); i++) {
        OK(falx_enqueue_wait_event(queues[i % 2], events[1 - i % 2]));
        if (i % 101 == 0 && i < with_kernels)
            OK(falx_enqueue_kernel(queues[i % 2], nothing, ITEMS(1), NULL, 0, NULL));
        /* Nothing else bounds how many are pending at once. */
        if (i == with_kernels || (!reuses && i % 4000 == 0))
            OK(falx_queue_wait(queues[i % 2]));
        OK(falx_enqueue_signal_event(queues[i % 2], events[i % 2]));
    }
    OK(falx_event_wait(events[1]));
    print_message("grew by %ld bytes at most\n", peak_bytes - bytes_before);
    /* Keeping every command would take 380 MiB. */
    ASSERT_ORDERED(peak_bytes - bytes_before, 16 * MEBIBYTE);
    /* One for each event, and a spare for each queue. */
    ASSERT_ORDERED(native_events() - events_before, reuses ? 4 : 10000);
}

/* FALX_TEST_TRACED=10000000 runs longer; each command takes 130 bytes of disk. */
TEST(a_trace_takes_no_more_as_it_goes_on)
{
    const char *asked = getenv("FALX_TEST_TRACED");
    long count = asked ? strtol(asked, NULL, 10) : the.stand_in ? 30000 : 400000;
    falx_kernel *nothing = kernel("nothing");
    falx_event *event = new_event(0);
    char path[64];
    snprintf(path, sizeof path, "long-%d.json", (int)getpid());
    OK(falx_trace_start(path));
    unlink(path);
    long bytes_before = peak_bytes = live_bytes;
    for (long i = 0; i < count; i++)
        OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0,
                               i % 100 ? NULL : AFTER(event, event)));
    OK(falx_queue_wait(the.queue));
    OK(falx_trace_stop());
    print_message("%ld commands took %ld bytes at most\n", count, peak_bytes - bytes_before);
    /* Keeping each would take 400 bytes. A device that lags lets the trace reach its limit. */
    ASSERT_ORDERED(peak_bytes - bytes_before, 48 * MEBIBYTE);
}

TEST(a_trace_of_a_stalled_queue_stays_bounded_and_counts_what_it_lacks)
{
    enum {
        COMMANDS = 250000
    };
    if (!on_host())
        SKIP("one back end is enough");
    char path[64], ending[200] = "", *told;
    snprintf(path, sizeof path, "stalled-%d.json", (int)getpid());
    falx_kernel *nothing = kernel("nothing");
    await_entry(enqueue_device_gate(the.queue, NULL));
    OK(falx_trace_start(path));
    long bytes_before = peak_bytes = live_bytes;
    for (long i = 0; i < COMMANDS; i++)
        OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0, NULL));
    /* The stream itself keeps 200 bytes of each, and keeping each entry would add 600. */
    ASSERT_ORDERED(peak_bytes - bytes_before, COMMANDS * 200 + 48 * MEBIBYTE);
    OK(falx_trace_stop());

    long recorded = 0, missing = 0;
    FILE *file = fopen(path, "r");
    while (fgets(ending, sizeof ending, file)) {
        recorded += strstr(ending, "\"cat\":\"kernel\"") != NULL;
        if ((told = strstr(ending, "\"commands\":")))
            missing += strtol(strchr(told, ':') + 1, NULL, 10);
    }
    fclose(file);
    unlink(path);
    assert_true(missing > 0 && recorded > 0);
    assert_int_equal(recorded + missing, COMMANDS);
}

static int count_run(void *runs, falx_status before)
{
    (void)before;
    ++*(atomic_int *)runs;
    return 0;
}

/* Leaves one gate without a thread, and so no thread without a gate. */
static void block_every_worker(void)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    await_entry(enqueue_gate(queue, NULL));
    all_threads_fail = true;
    for (long failures = thread_count; thread_count == failures; sleep_ns(20 * MILLISECOND))
        enqueue_gate(queue, NULL);
}

TEST(without_new_threads_blocked_tasks_starve_no_others)
{
    atomic_int runs = 0;
    falx_event *event = new_event(0);
    falx_queue *other = new_queue(0);
    int *cell = HOST_ARRAY(int, 1);
    falx_kernel *store = kernel("store");
    block_every_worker();
    /* Whoever waits runs them, and held commands are still issued. */
    OK(falx_enqueue_host_task(the.queue, count_run, &runs, NULL));
    OK(falx_enqueue_kernel(the.queue, store, ITEMS(1), ARGS(PTR(cell), INT(7)), NULL));
    OK(falx_enqueue_host_task(the.queue, count_run, &runs, NULL));
    OK(falx_queue_wait(the.queue));
    OK(falx_enqueue_host_task(other, count_run, &runs, NULL));
    OK(falx_enqueue_signal_event(other, event));
    OK(falx_event_wait(event));
    assert_int_equal(runs, 3);
    /* Once threads can be had again, it takes no call to get one. */
    OK(falx_enqueue_host_task(other, count_run, &runs, NULL));
    sleep_ns(50 * MILLISECOND);
    all_threads_fail = false;
    while (runs < 4)
        sleep_ns(MILLISECOND);
    assert_int_equal(value_at(cell), 7);
}

TEST(a_backlog_takes_memory_only_while_it_holds_commands)
{
    falx_kernel *nothing = kernel("nothing");
    long before = live_bytes;
    gate *closed = enqueue_gate(the.queue, NULL);
    for (int i = 0; i < 20000; i++)
        OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0, NULL));
    ASSERT_ORDERED(live_bytes - before, 20000 * 400);
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    ASSERT_ORDERED(live_bytes - before, MEBIBYTE);
}

/* How often the library's threads have gone to sleep, or been made to stop. */
static long context_switches(void)
{
    long total = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        char line[300];
        snprintf(line, sizeof line, "/proc/self/task/%s/status", entry->d_name);
        FILE *status = fopen(line, "r");
        bool is_ours = status && fgets(line, sizeof line, status) && strstr(line, "falx-");
        while (is_ours && fgets(line, sizeof line, status)) {
            if (strstr(line, "ctxt_switches:"))
                total += strtol(strchr(line, ':') + 1, NULL, 10);
            if (strstr(line, "State:\tR"))
                total += (long)now_ns();
        }
        if (status)
            fclose(status);
    }
    if (threads)
        closedir(threads);
    return total;
}

TEST(an_idle_process_has_no_thread_awake)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    open_gate(enqueue_gate(the.queue, NULL));
    OK(falx_enqueue_kernel(the.queue, kernel("nothing"), ITEMS(4096), NULL, 0, SIGNAL(event)));
    times_of(event);
    for (int attempt = 0; attempt < 20; attempt++) {
        long before = context_switches();
        sleep_ns(500 * MILLISECOND);
        assert_int_not_equal(before, 0);
        if (context_switches() == before)
            return;
    }
    fail_at(__FILE__, __LINE__, "the library's threads never came to rest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(launches_without_an_event_make_none),
        CASE(reused_signals_take_no_more_as_they_go_on),
        CASE(a_backlog_takes_memory_only_while_it_holds_commands),
        CASE(without_new_threads_blocked_tasks_starve_no_others),
        CASE(an_idle_process_has_no_thread_awake),
        /* Last, as they wake the timekeeper, whose events the others would count. */
        CASE(the_warm_direct_path_allocates_nothing_and_starts_no_thread),
        CASE(a_trace_takes_no_more_as_it_goes_on),
        CASE(a_trace_of_a_stalled_queue_stays_bounded_and_counts_what_it_lacks),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
