/* Host tasks and C loops. */
#include "fixture.h"

#include <fenv.h>
#include <pthread.h>

typedef struct observation {
    const int *cell;
    int seen, runs, result;
    falx_status before;
    pthread_t thread;
} observation;

static int observe(void *data, falx_status before)
{
    observation *own = data;
    own->seen = own->cell ? value_at(own->cell) : 0;
    own->runs++;
    own->before = before;
    own->thread = pthread_self();
    return own->result;
}

TEST(a_task_runs_once_in_order_on_another_thread)
{
    int *cell = HOST_ARRAY(int, 1);
    observation own = {.cell = cell};
    OK(falx_enqueue_kernel(the.queue, kernel("slow_store"), ITEMS(1), ARGS(PTR(cell), INT(4), SLOW),
                           NULL));
    OK(falx_enqueue_host_task(the.queue, observe, &own, NULL));
    OK(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(1), ARGS(PTR(cell), INT(1)), NULL));
    OK(falx_queue_wait(the.queue));
    assert_true(own.seen == 4 && own.runs == 1 && own.before == FALX_OK && value_at(cell) == 5);
    assert_false(pthread_equal(own.thread, pthread_self()));
}

TEST(a_failed_task_is_reported_and_stops_nothing)
{
    observation first = {.result = 42}, second = {.result = 43}, dependent = {0};
    falx_event *failed = new_event(0), *later = new_event(0);
    falx_queue *other = new_queue(0);
    OK(falx_enqueue_host_task(the.queue, observe, &first, SIGNAL(failed)));
    OK(falx_enqueue_host_task(the.queue, observe, &second, NULL));
    OK(falx_enqueue_signal_event(the.queue, later));
    OK(falx_enqueue_host_task(other, observe, &dependent, AFTER(failed, NULL)));
    FAILS(falx_event_wait(failed), FALX_ERROR_HOST_TASK, "returned 42");
    assert_int_equal(state_of(failed), FALX_EVENT_COMPLETE);
    OK(falx_event_wait(later));
    FAILS(falx_queue_wait(the.queue), FALX_ERROR_HOST_TASK, "returned 42");
    OK(falx_queue_wait(the.queue));
    OK(falx_queue_wait(other));
    assert_true(second.before == FALX_OK && dependent.runs == 1 && dependent.before == FALX_OK);
    OK(falx_enqueue_signal_event(the.queue, failed));
    OK(falx_event_wait(failed));
}

typedef struct reentry {
    falx_queue *queue;
    falx_event *own, *later;
    falx_kernel *add;
    int *cell;
    falx_status queue_wait, own_wait, later_wait, enqueue;
} reentry;

static int call_back(void *data, falx_status before)
{
    (void)before;
    reentry *in = data;
    in->queue_wait = falx_queue_wait(in->queue);
    in->own_wait = falx_event_wait(in->own);
    in->enqueue =
        falx_enqueue_kernel(in->queue, in->add, ITEMS(1), ARGS(PTR(in->cell), INT(1)), NULL);
    if (in->enqueue == FALX_OK)
        in->enqueue = falx_enqueue_signal_event(in->queue, in->later);
    in->later_wait = falx_event_wait(in->later);
    falx_queue_release(in->queue);
    return 0;
}

TEST(a_task_may_call_the_library_but_not_wait_for_itself)
{
    for (uint32_t flags = 0; flags <= FALX_QUEUE_OUT_OF_ORDER; flags++) {
        reentry in = {NULL, new_event(0), new_event(0), kernel("add"), HOST_ARRAY(int, 1)};
        OK(falx_queue_create(NULL, the.device, flags, &in.queue));
        OK(falx_enqueue_host_task(in.queue, call_back, &in, SIGNAL(in.own)));
        OK(falx_event_wait(in.own));
        OK(falx_event_wait(in.later));
        assert_int_equal(in.queue_wait, FALX_ERROR_INVALID);
        assert_int_equal(in.own_wait, FALX_ERROR_INVALID);
        assert_int_equal(in.later_wait, FALX_ERROR_INVALID);
        assert_true(in.enqueue == FALX_OK && value_at(in.cell) == 1);
    }
}

static int wait_for_queue(void *queue, falx_status before)
{
    (void)before;
    return (int)falx_queue_wait(queue);
}

/* A chain longer than any fixed pool. */
TEST(tasks_wait_for_tasks_of_other_queues)
{
    falx_queue *queue = new_queue(0);
    falx_event *done = new_event(0);
    gate *closed = enqueue_gate(queue, NULL);
    for (int i = 0; i < 50; i++) {
        falx_queue *next = new_queue(0);
        OK(falx_enqueue_host_task(next, wait_for_queue, queue, SIGNAL(done)));
        queue = next;
    }
    assert_stays_pending(done);
    observation unrelated = {0};
    OK(falx_enqueue_host_task(the.queue, observe, &unrelated, NULL));
    OK(falx_queue_wait(the.queue));
    open_gate(closed);
    OK(falx_event_wait(done));
}

static void count_visits(void *data, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((char *)data)[i]++;
}

#define NEED_HOST()                                                                                \
    if (!on_host())                                                                                \
    SKIP("C loops run only on native_cpu")

TEST(a_loop_covers_its_count_once)
{
    if (!on_host()) {
        FAILS(falx_enqueue_parallel_for(the.queue, 1, count_visits, NULL, NULL),
              FALX_ERROR_FEATURE_NOT_SUPPORTED, "native_cpu");
        return;
    }
    char *visits = HOST_ARRAY(char, 2000000);
    for (size_t count = 0; count < 2000000; count = 3 * count + 1) {
        OK(falx_enqueue_parallel_for(the.queue, count, count_visits, visits, NULL));
        OK(falx_queue_wait(the.queue));
        for (size_t i = 0; i <= count; visits[i++] = 0)
            if (visits[i] != (i < count))
                fail_at(__FILE__, __LINE__, "%zu of %zu had %d visits", i, count, visits[i]);
    }
}

static void meet_all_cores(void *data, size_t begin, size_t end)
{
    atomic_size_t *arrived = data;
    *arrived += end - begin;
    while (*arrived < the.info->num_compute_units)
        continue;
}

TEST(a_loop_uses_every_compute_unit)
{
    NEED_HOST();
    atomic_size_t arrived = 0;
    OK(falx_enqueue_parallel_for(the.queue, the.info->num_compute_units, meet_all_cores, &arrived,
                                 NULL));
    OK(falx_queue_wait(the.queue));
    assert_int_equal(arrived, the.info->num_compute_units);
}

static void add_a_little(void *data, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((float *)data)[i] = 1 + ((float *)data)[i];
}

TEST(results_do_not_depend_on_the_waiters_rounding_mode)
{
    NEED_HOST();
    float *values = HOST_ARRAY(float, 200);
    for (int i = 0; i < 200; i++)
        values[i] = 1e-20F;
    fesetround(FE_UPWARD);
    for (int i = 0; i < 200; i++) {
        falx_enqueue_parallel_for(the.queue, 1, add_a_little, &values[i], NULL);
        falx_queue_wait(the.queue);
    }
    volatile float little = 1e-20F, own_sum = 1 + little;
    fesetround(FE_TONEAREST);
    assert_true(own_sum > 1);
    for (int i = 0; i < 200; i++)
        assert_true(values[i] == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_task_runs_once_in_order_on_another_thread),
        CASE(a_failed_task_is_reported_and_stops_nothing),
        CASE(a_task_may_call_the_library_but_not_wait_for_itself),
        CASE(tasks_wait_for_tasks_of_other_queues),
        CASE(a_loop_covers_its_count_once),
        CASE(a_loop_uses_every_compute_unit),
        CASE(results_do_not_depend_on_the_waiters_rounding_mode),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
