/* Platforms, devices, contexts and queues, with num_compute_units and the device index. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

TEST(describes_the_device)
{
    ASSERT_ORDERED(1, the.info->num_compute_units);
    ASSERT_ORDERED(256, the.info->max_work_group_size);
    ASSERT_ORDERED(32 * 1024, the.info->local_mem_size);
    assert_true(*the.info->name && *the.info->compute_unit_name && *the.info->driver_version);
    assert_true(the.info->timer_resolution_ns > 0);
    assert_true(falx_device_has(the.device, FALX_ASPECT_PER_EVENT_PROFILING));
    assert_true(falx_platform_has(the.info->platform, FALX_ASPECT_PER_EVENT_PROFILING));
    assert_false(falx_device_has(the.device, (falx_aspect)99));
    assert_false(falx_platform_has(the.info->platform, (falx_aspect)99));
}

TEST(index_and_device_are_inverses)
{
    size_t index, count = falx_platform_get_info(the.info->platform)->device_count;
    falx_device *found = NULL;
    if (the.info->parent) {
        FAILS(falx_device_index_within_platform(the.device, &index), FALX_ERROR_INVALID,
              "sub-device");
        return;
    }
    OK(falx_device_index_within_platform(the.device, &index));
    OK(falx_platform_device_at_index(the.info->platform, index, &found));
    assert_ptr_equal(found, the.device);
    FAILS(falx_platform_device_at_index(the.info->platform, count, &found), FALX_ERROR_INVALID,
          "no device has index");
    assert_ptr_equal(found, the.device);
}

TEST(its_selector_picks_exactly_it)
{
    falx_device *found;
    OK(falx_device_select(the.info->selector, &found));
    assert_ptr_equal(found, the.device);
    OK(falx_device_select(the.info->type == FALX_DEVICE_CPU ? "cpu" : "gpu", &found));
    assert_int_equal(falx_device_get_info(found)->type, the.info->type);
}

TEST(a_failed_selection_says_what_there_is)
{
    const char *backend = falx_backend_name(backend_of(the.device));
    char selector[64];
    falx_device *found;
    snprintf(selector, sizeof selector, "%s:99", backend);
    FAILS(falx_device_select(selector, &found), FALX_ERROR_NOT_FOUND, selector,
          (the.info->parent ? falx_device_get_info(the.info->parent) : the.info)->selector,
          "falx ls");
    FAILS(falx_device_select("vulkan", &found), FALX_ERROR_INVALID, "'vulkan' is not a back end");
}

TEST(the_last_error_survives_calls_that_succeed)
{
    falx_platform *platform;
    size_t count;
    FAILS(falx_platform_at(999, &platform), FALX_ERROR_INVALID, "999");
    OK(falx_platform_count(&count));
    assert_non_null(kernel_for(new_queue_on(new_context(the.device), the.device, 0), "nothing"));
    assert_non_null(strstr(falx_last_error(), "999"));
}

TEST(contexts_hold_their_devices)
{
    falx_context *context = new_context(the.device), *refused = NULL;
    assert_ptr_equal(falx_context_device_at(context, 0), the.device);
    assert_null(falx_context_device_at(context, 1));
    assert_ptr_equal(falx_queue_context(new_queue_on(context, the.device, 0)), context);
    assert_ptr_equal(falx_queue_context(the.queue), the.context);
    assert_ptr_equal(falx_queue_device(the.queue), the.device);
    FAILS(falx_context_create(&the.device, 0, &refused), FALX_ERROR_INVALID, "at least one");
    FAILS(falx_context_create((falx_device *[]){the.device, the.device}, 2, &refused),
          FALX_ERROR_INVALID, "twice");
    assert_null(refused);
}

TEST(devices_and_contexts_must_belong_together)
{
    falx_device *devices[MAX_DEVICES];
    size_t count = list_devices(devices);
    if (count == 1)
        SKIP("there is only one device");
    for (size_t i = 0; i < count; i++) {
        falx_queue *queue;
        falx_context *context;
        if (devices[i] != the.device && devices[i] != the.info->parent)
            FAILS(falx_queue_create(new_context(devices[i]), the.device, 0, &queue),
                  FALX_ERROR_INVALID, "not a device of this context");
        if (falx_device_get_info(devices[i])->platform != the.info->platform)
            FAILS(falx_context_create((falx_device *[]){the.device, devices[i]}, 2, &context),
                  FALX_ERROR_INVALID, "different platforms");
    }
}

TEST(objects_keep_their_context_alive)
{
    falx_context *context;
    falx_queue *queue;
    falx_event *event;
    OK(falx_context_create(&the.device, 1, &context));
    OK(falx_queue_create(context, the.device, 0, &queue));
    falx_context_release(context);
    OK(falx_event_create(falx_queue_context(queue), 0, &event));
    OK(falx_enqueue_signal_event(queue, event));
    falx_queue_release(queue);
    OK(falx_event_wait(event));
    assert_ptr_equal(falx_context_device_at(falx_event_context(event), 0), the.device);
    falx_event_release(event);
}

TEST(null_and_unknown_flags_are_refused)
{
    falx_queue *queue;
    falx_event *event;
    FAILS(falx_queue_create(NULL, NULL, 0, &queue), FALX_ERROR_INVALID, "'device'");
    FAILS(falx_queue_create(NULL, the.device, 0, NULL), FALX_ERROR_INVALID, "'queue'");
    FAILS(falx_queue_create(NULL, the.device, 4, &queue), FALX_ERROR_INVALID, "0x4");
    FAILS(falx_event_create(the.context, 1, &event), FALX_ERROR_INVALID, "0x1");
    FAILS(falx_event_create(NULL, 0, &event), FALX_ERROR_INVALID, "'context'");
    FAILS(falx_queue_wait(NULL), FALX_ERROR_INVALID, "falx_queue_wait");
    FAILS(falx_enqueue_signal_event(the.queue, NULL), FALX_ERROR_INVALID, "'event'");
    FAILS(falx_enqueue_wait_events(the.queue, (falx_event *[]){NULL}, 1), FALX_ERROR_INVALID,
          "NULL");
    FAILS(falx_enqueue_copy(the.queue, NULL, NULL, 0, &(falx_order){.reserved = &queue}),
          FALX_ERROR_INVALID, "reserved");
    FAILS(falx_backend_probe((falx_backend)99), FALX_ERROR_INVALID, "99");
    falx_queue_release(NULL);
    falx_event_release(NULL);
    falx_program_release(NULL);
    falx_context_release(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(describes_the_device),
        CASE(index_and_device_are_inverses),
        CASE(its_selector_picks_exactly_it),
        CASE(a_failed_selection_says_what_there_is),
        CASE(the_last_error_survives_calls_that_succeed),
        CASE(contexts_hold_their_devices),
        CASE(devices_and_contexts_must_belong_together),
        CASE(objects_keep_their_context_alive),
        CASE(null_and_unknown_flags_are_refused),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
