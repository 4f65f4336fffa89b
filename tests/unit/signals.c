/* Signals and their stamps, on a made-up device whose markers complete when the test says so. */
#include "base/threads/host_clock.h"
#include "checks.h"
#include "core/signal/foreign.h"
#include "core/signal/stamps.h"

#include <stdlib.h>

struct fx_marker {
    int64_t ns;
    bool is_complete, is_recorded;
};

static struct {
    bool is_busy;
    int submissions, waits;
    fx_marker markers[32], *newest;
    size_t marker_count;
} device;

static falx_status create_marker(fx_native_context *context, bool timed, fx_marker **marker)
{
    (void)context, (void)timed;
    *marker = &device.markers[device.marker_count++];
    return FALX_OK;
}

static falx_status submit(fx_stream *stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    (void)stream, (void)work, (void)start;
    *end = (fx_marker){(int64_t)fx_now(), !device.is_busy, true};
    device.newest = end;
    device.submissions++;
    return FALX_OK;
}

static falx_status sync_marker(fx_marker *marker, uint64_t deadline)
{
    assert_true(marker->is_recorded);
    if (marker->is_complete)
        return FALX_OK;
    device.waits += deadline > fx_now();
    fx_sleep_until(deadline);
    return FALX_ERROR_TIMEOUT;
}

static falx_status elapsed(fx_marker *from, fx_marker *to, double *ns)
{
    assert_true(from->is_complete && to->is_complete);
    *ns = (double)(to->ns - from->ns);
    return FALX_OK;
}

static void clear_marker(fx_marker *marker)
{
    *marker = (fx_marker){0};
}

static falx_status make_no_stream(fx_native_context *context, fx_stream **stream)
{
    (void)context;
    *stream = NULL;
    return FALX_OK;
}

static void leave_context(fx_native_context *context)
{
    (void)context;
}

static const fx_backend backend = {.stream_create = make_no_stream,
                                   .stream_submit = submit,
                                   .marker_create = create_marker,
                                   .marker_sync = sync_marker,
                                   .marker_elapsed = elapsed,
                                   .marker_clear = clear_marker,
                                   .context_leave = leave_context};

/* Never freed, like all pools. */
static fx_signal_pool *new_pool(void)
{
    static fx_signal_pool pools[8];
    static size_t count;
    device.is_busy = false;
    device.submissions = device.waits = 0;
    device.marker_count = 0;
    fx_signal_pool_init(&pools[count], &backend, NULL, true);
    return &pools[count++];
}

/* With the device's time 0 it is pending. */
static fx_signal *issued(fx_signal_pool *pool, uint64_t submit_ns, uint64_t device_ns)
{
    fx_signal *signal;
    OK(fx_signal_acquire(pool, &(fx_spare_signals){0}, FX_STAMPS_END, &signal));
    *signal->end = (fx_marker){(int64_t)device_ns, device_ns != 0, true};
    signal->submit_ns = submit_ns;
    signal->traced.trace = 1;
    signal->state = FX_SIGNAL_ISSUED;
    return signal;
}

static falx_times read_times(fx_signal *signal)
{
    falx_times times;
    OK(fx_signal_wait(signal, FX_NO_WAIT));
    OK(fx_signal_try_read_times(signal, &times));
    return times;
}

TEST(a_busy_device_is_waited_for_once_and_gets_one_marker_for_its_first_anchor)
{
    fx_signal_pool *pool = new_pool();
    uint64_t now = fx_now();
    fx_signal *signal = issued(pool, now, now);
    OK(fx_signal_wait(signal, FX_NO_WAIT));
    device.is_busy = true;
    assert_int_equal(fx_signal_try_read_times(signal, &(falx_times){0}), FALX_ERROR_TIMEOUT);
    device.waits = 0;
    for (int i = 0; i < 100; i++)
        assert_int_equal(fx_signal_try_read_times(signal, &(falx_times){0}), FALX_ERROR_TIMEOUT);
    assert_true(device.waits == 0 && device.submissions == 1);

    device.is_busy = false;
    *device.newest = (fx_marker){(int64_t)fx_now(), true, true};
    ASSERT_ORDERED(llabs((int64_t)(read_times(signal).end_ns - now)), MILLISECOND);
}

TEST(settling_asks_nothing_of_the_device_and_no_marker_is_used_afterwards)
{
    fx_signal_pool *pool = new_pool();
    device.is_busy = true;
    /* The second ran soonest after its submission. */
    fx_signal *done[] = {issued(pool, 5000, 900), issued(pool, 5950, 1000),
                         issued(pool, 6000, 1700)};
    fx_signal *pending = issued(pool, 7000, 0);
    assert_true(fx_signal_pool_settle(pool));
    assert_true(device.waits == 0 && device.submissions == 0);
    for (size_t i = 0; i < device.marker_count; i++)
        assert_false(device.markers[i].is_recorded);

    const uint64_t expected[] = {5850, 5950, 6650};
    for (size_t i = 0; i < COUNT(done); i++)
        assert_int_equal(read_times(done[i]).end_ns, expected[i]);
    FAILS(fx_signal_wait(pending, FX_NO_WAIT), FALX_ERROR_INVALID, "unfinished");
}

TEST(a_pending_signal_that_a_held_command_needs_keeps_its_marker_until_it_completes)
{
    fx_signal_pool *pool = new_pool();
    fx_signal *signal = issued(pool, 1, 0);
    signal->has_dependents = true;
    assert_false(fx_signal_pool_settle(pool));
    assert_int_equal(fx_signal_wait(signal, FX_NO_WAIT), FALX_ERROR_TIMEOUT);
    signal->end->is_complete = true;
    assert_true(fx_signal_pool_settle(pool));
    assert_false(signal->end->is_recorded);
    OK(fx_signal_outwait(signal));
}

TEST(a_host_task_and_its_neighbours_do_not_cross_whichever_way_the_clock_errs)
{
    for (int64_t error = -(int64_t)MILLISECOND; error <= (int64_t)MILLISECOND;
         error += 2 * MILLISECOND) {
        fx_signal_pool *pool = new_pool();
        fx_stamp_order order = {0};
        uint64_t now = fx_now(), off = now + (uint64_t)error;
        fx_signal *signals[] = {issued(pool, now, off), issued(pool, now, 0),
                                issued(pool, now, off + 300)};
        signals[1]->start_ns = now + 100;
        signals[1]->end_ns = now + 200;
        signals[1]->state = FX_SIGNAL_DONE;
        fx_stamp_order_add_marker(&order, signals[0]);
        fx_stamp_order_add_task(&order, signals[1]);
        fx_stamp_order_add_marker(&order, signals[2]);
        falx_times task = read_times(signals[1]);
        ASSERT_ORDERED(read_times(signals[0]).end_ns, task.start_ns);
        ASSERT_ORDERED(task.start_ns, task.end_ns);
        ASSERT_ORDERED(task.end_ns, read_times(signals[2]).start_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_device_is_waited_for_once_and_gets_one_marker_for_its_first_anchor),
        cmocka_unit_test(settling_asks_nothing_of_the_device_and_no_marker_is_used_afterwards),
        cmocka_unit_test(
            a_pending_signal_that_a_held_command_needs_keeps_its_marker_until_it_completes),
        cmocka_unit_test(a_host_task_and_its_neighbours_do_not_cross_whichever_way_the_clock_errs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
