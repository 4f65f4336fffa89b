/* Scenario I4, on the stand-in with eight GPUs. */
#include "owner.h"

TEST(listing_opens_nothing_and_a_queue_opens_one_context)
{
    NEED_STAND_IN();
    falx_device *devices[MAX_DEVICES], *fourth;
    falx_context *context;
    falx_event *event;
    falx_queue *queue;
    size_t index;
    assert_int_equal(list_devices(devices), 1 + 8);
    OK(falx_device_select("cuda:3", &fourth));
    const falx_device_info *info = falx_device_get_info(fourth);
    OK(falx_device_index_within_platform(fourth, &index));
    assert_true(index == 3 && info->native_index == 3 && info->num_compute_units == STAND_IN_SMS);
    assert_string_equal(info->uuid, "a3a3a3a3-a3a3-a3a3-a3a3-a3a3a3a3a3a3");
    assert_string_equal(info->pci_address, "0000:1d:00.0");
    OK(falx_context_create(devices + 1, 8, &context));
    OK(falx_event_create(context, FALX_EVENT_PROFILING, &event));
    assert_int_equal(stand_in->count().contexts, 0);

    OK(falx_queue_create(context, fourth, 0, &queue));
    OK(falx_enqueue_signal_event(queue, event));
    OK(falx_event_wait(event));
    assert_int_equal(stand_in->count().contexts, 1);
    falx_event_release(event);
    falx_queue_release(queue);
    falx_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(listing_opens_nothing_and_a_queue_opens_one_context)};
    find_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
