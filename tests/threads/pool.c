/* How host tasks share threads. */
#include "fixture.h"

#include <pthread.h>
#include <time.h>

static size_t cores(void)
{
    return the.info->num_compute_units;
}

static void release_at_once(size_t count, int (*task)(void *, falx_status), void *data)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    falx_event *opened = new_event(0);
    gate *closed = enqueue_gate(queue, SIGNAL(opened));
    for (size_t i = 0; i < count; i++)
        OK(falx_enqueue_host_task(queue, task, data, AFTER(opened, NULL)));
    open_gate(closed);
    OK(falx_queue_wait(queue));
}

typedef struct crowd {
    uint64_t task_ns;
    atomic_size_t inside, most;
} crowd;

static uint64_t own_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
}

static int compute(void *data, falx_status before)
{
    (void)before;
    crowd *all = data;
    size_t inside = ++all->inside, most = all->most;
    while (inside > most && !atomic_compare_exchange_weak(&all->most, &most, inside))
        continue;
    for (uint64_t until = own_cpu_ns() + all->task_ns; own_cpu_ns() < until;)
        continue;
    all->inside--;
    return 0;
}

/* A thread can also sleep in a page fault, which a sanitiser makes likely. */
TEST(tasks_that_compute_run_about_as_many_at_once_as_there_are_cores)
{
    crowd brief = {20 * MICROSECOND}, longer = {10 * MILLISECOND};
    release_at_once(10000, compute, &brief);
    release_at_once(20 * cores(), compute, &longer);
    ASSERT_ORDERED(brief.most, 2 * cores() + 4);
    ASSERT_ORDERED(longer.most, 2 * cores() + 4);
}

static int meet_asleep(void *meeting, falx_status before)
{
    (void)before;
    pthread_barrier_wait(meeting);
    return 0;
}

static int meet_spinning(void *absent, falx_status before)
{
    (void)before;
    for (--*(atomic_size_t *)absent; *(atomic_size_t *)absent > 0;)
        continue;
    return 0;
}

TEST(tasks_that_wait_for_each_other_all_get_a_thread)
{
    pthread_barrier_t meeting;
    pthread_barrier_init(&meeting, NULL, (unsigned)cores() + 100);
    release_at_once(cores() + 100, meet_asleep, &meeting);
    pthread_barrier_destroy(&meeting);
    atomic_size_t absent = 2 * cores() + 1;
    release_at_once(absent, meet_spinning, &absent);
    assert_int_equal(absent, 0);
}

typedef struct chain {
    falx_queue *queue;
    const atomic_bool *ends;
} chain;

static int go_on(void *data, falx_status before)
{
    (void)before;
    chain *own = data;
    return *own->ends ? 0 : (int)falx_enqueue_host_task(own->queue, go_on, own, NULL);
}

static int end_chains(void *ends, falx_status before)
{
    (void)before;
    *(atomic_bool *)ends = true;
    return 0;
}

TEST(endless_chains_of_tasks_let_others_have_a_turn)
{
    static chain chains[32];
    atomic_bool ends = false;
    for (size_t i = 0; i < COUNT(chains); i++) {
        chains[i] = (chain){new_queue(0), &ends};
        OK(falx_enqueue_host_task(chains[i].queue, go_on, &chains[i], NULL));
    }
    OK(falx_enqueue_host_task(the.queue, end_chains, &ends, NULL));
    OK(falx_queue_wait(the.queue));
    assert_true(ends);
    for (size_t i = 0; i < 2 * COUNT(chains); i++)
        OK(falx_queue_wait(chains[i % COUNT(chains)].queue));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(tasks_that_compute_run_about_as_many_at_once_as_there_are_cores),
        CASE(tasks_that_wait_for_each_other_all_get_a_thread),
        CASE(endless_chains_of_tasks_let_others_have_a_turn),
    };
    return run_on_devices("native_cpu", tests, COUNT(tests));
}
