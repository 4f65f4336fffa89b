/* Listing opens no context, and a queue opens only its device's. On stand-ins with eight GPUs
 * each. */
#include "fixture.h"

#include <stdio.h>

static void check_backend(falx_backend backend, const char *uuid, const char *pci_address)
{
    const stand_in_control *stand_in = controls_of(backend);
    char selector[32];
    falx_device *fourth;
    falx_context *context;
    falx_event *event;
    falx_queue *queue;
    size_t index;
    assert_non_null(stand_in);
    snprintf(selector, sizeof selector, "%s:3", falx_backend_name(backend));
    OK(falx_device_select(selector, &fourth));
    const falx_device_info *info = falx_device_get_info(fourth);
    OK(falx_device_index_within_platform(fourth, &index));
    ASSERT_ORDERED(8, falx_platform_get_info(info->platform)->device_count);
    assert_true(index == 3 && info->native_index == 3);
    assert_string_equal(info->uuid, uuid);
    assert_string_equal(info->pci_address, pci_address);
    OK(falx_platform_default_context(info->platform, &context));
    OK(falx_event_create(context, FALX_EVENT_PROFILING, &event));
    assert_int_equal(stand_in->count().contexts, 0);

    OK(falx_queue_create(context, fourth, 0, &queue));
    OK(falx_enqueue_signal_event(queue, event));
    OK(falx_event_wait(event));
    assert_int_equal(stand_in->count().contexts, 1);
    falx_event_release(event);
    falx_queue_release(queue);
}

TEST(listing_opens_nothing_and_a_queue_opens_one_context)
{
    size_t platforms;
    OK(falx_platform_count(&platforms));
    assert_int_equal(platforms, 5);
    check_backend(FALX_BACKEND_CUDA, "a3a3a3a3-a3a3-a3a3-a3a3-a3a3a3a3a3a3", "0000:1d:00.0");
    check_backend(FALX_BACKEND_HIP, "a3a3a3a3-a3a3-a3a3-a3a3-a3a3a3a3a3a3", "0000:1d:00.0");
    check_backend(FALX_BACKEND_OPENCL, "b3b3b3b3-b3b3-b3b3-b3b3-b3b3b3b3b3b3", "0000:33:00.0");
    check_backend(FALX_BACKEND_LEVEL_ZERO, "b3b3b3b3-b3b3-b3b3-b3b3-b3b3b3b3b3b3", "0000:33:00.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listing_opens_nothing_and_a_queue_opens_one_context)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
