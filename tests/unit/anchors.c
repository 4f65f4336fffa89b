/* Anchors, on a made-up device whose timer is the host's clock. */
#include "core/clock/anchors.h"
#include "base/threads/host_clock.h"
#include "checks.h"

struct fx_marker {
    uint64_t ns;
};

static int late_looks;

static falx_status submit(fx_stream *stream, const fx_work *work, fx_marker *start, fx_marker *end)
{
    (void)stream, (void)work, (void)start;
    end->ns = fx_now();
    return FALX_OK;
}

static falx_status look_late(fx_marker *marker, uint64_t deadline)
{
    (void)deadline;
    if (late_looks-- > 0)
        fx_sleep_until(marker->ns + 4 * FX_MILLISECOND);
    return FALX_OK;
}

static falx_status make_no_stream(fx_native_context *context, fx_stream **stream)
{
    (void)context;
    *stream = NULL;
    return FALX_OK;
}

TEST(a_host_that_keeps_missing_the_marker_does_not_shift_the_clock)
{
    const fx_backend backend = {
        .stream_create = make_no_stream, .stream_submit = submit, .marker_sync = look_late};
    fx_marker markers[2];
    fx_anchors anchors = {&backend, .trial = &markers[0], .best = &markers[1]};
    late_looks = 2 * FX_ANCHOR_TRIES;
    OK(fx_anchors_take(&anchors, FX_ANCHOR_NEEDED_PATIENCE_NS));
    const fx_anchor *taken = &anchors.recent[0];
    ASSERT_ORDERED(taken->marker->ns - FX_MILLISECOND, (uint64_t)taken->ns);
    ASSERT_ORDERED((uint64_t)taken->ns, taken->marker->ns + FX_MILLISECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_that_keeps_missing_the_marker_does_not_shift_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
