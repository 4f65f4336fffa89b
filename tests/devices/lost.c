/* A kernel faults. That is for good, so this program has one test.
 *
 * Usage: devices_lost SELECTOR */
#include "fixture.h"

static int note_status(void *seen, falx_status before)
{
    *(falx_status *)seen = before;
    return 0;
}

static void count(void *counter, size_t begin, size_t end)
{
    *(size_t *)counter += end - begin;
}

static const char *cause(void)
{
    static const char *const causes[] = {[FALX_BACKEND_CUDA] = "CUDA_ERROR_ILLEGAL_ADDRESS",
                                         [FALX_BACKEND_OPENCL] = "failed with",
                                         [FALX_BACKEND_LEVEL_ZERO] = "ZE_RESULT_ERROR_DEVICE_LOST",
                                         [FALX_BACKEND_HIP] = "hipErrorIllegalAddress"};
    return causes[backend_of(the.device)];
}

#define LOST(call) FAILS(call, FALX_ERROR_DEVICE_LOST, "device is lost", cause())

static void check_recovery(falx_queue *queue)
{
    size_t runs = 0;
    LOST(falx_queue_wait(queue));
    OK(falx_enqueue_parallel_for(queue, 1, count, &runs, NULL));
    OK(falx_queue_wait(queue));
    assert_int_equal(runs, 1);
}

TEST(a_fault_fails_what_depends_on_it_and_nothing_else)
{
    falx_device *cpu;
    OK(falx_device_select("native_cpu", &cpu));
    falx_queue *dependent = new_queue_on(NULL, cpu, 0), *independent = new_queue_on(NULL, cpu, 0);
    falx_queue *mixed = new_queue_on(NULL, cpu, FALX_QUEUE_OUT_OF_ORDER);
    falx_event *faulted = new_event(FALX_EVENT_PROFILING), *passed_on = new_event_for(dependent, 0);
    falx_event *unaffected = new_event_for(mixed, 0), *barrier = new_event_for(mixed, 0);
    falx_status on_gpu = FALX_OK, on_cpu = FALX_OK;
    size_t skipped = 0, ran = 0, also_ran = 0;

    /* Behind a kernel that has not ended, so that all of this is accepted first. */
    gate *closed = enqueue_device_gate(the.queue, NULL);
    OK(falx_enqueue_kernel(the.queue, kernel("fault"), ITEMS(1), ARGS(PTR(NULL)), SIGNAL(faulted)));
    OK(falx_enqueue_host_task(the.queue, note_status, &on_gpu, NULL));
    OK(falx_enqueue_wait_event(dependent, faulted));
    OK(falx_enqueue_parallel_for(dependent, 1, count, &skipped, NULL));
    OK(falx_enqueue_host_task(dependent, note_status, &on_cpu, SIGNAL(passed_on)));
    OK(falx_enqueue_parallel_for(mixed, 1, count, &skipped, AFTER(passed_on, NULL)));
    OK(falx_enqueue_parallel_for(mixed, 1, count, &ran, SIGNAL(unaffected)));
    OK(falx_enqueue_signal_event(mixed, barrier));
    open_gate(closed);

    LOST(falx_event_wait_for(faulted, 60 * SECOND));
    LOST(falx_event_wait(faulted));
    LOST(falx_event_get_times(faulted, &(falx_times){0}));
    LOST(falx_event_wait(passed_on));
    LOST(falx_event_wait(barrier));
    OK(falx_event_wait(unaffected));
    assert_int_equal(state_of(faulted), FALX_EVENT_COMPLETE);
    LOST(falx_queue_wait(the.queue));
    LOST(falx_queue_wait(the.queue));
    /* An OpenCL driver may tell only at the wait. */
    falx_status status = falx_enqueue_kernel(the.queue, kernel("nothing"), ITEMS(1), NULL, 0, NULL);
    LOST(status == FALX_OK && backend_of(the.device) == FALX_BACKEND_OPENCL
             ? falx_queue_wait(the.queue)
             : status);
    assert_true(on_gpu == FALX_ERROR_DEVICE_LOST && on_cpu == FALX_ERROR_DEVICE_LOST);

    OK(falx_enqueue_parallel_for(independent, 1, count, &also_ran, NULL));
    OK(falx_queue_wait(independent));
    OK(falx_enqueue_parallel_for(independent, 1, count, &skipped, AFTER(faulted, NULL)));
    check_recovery(independent);
    check_recovery(dependent);
    check_recovery(mixed);
    assert_true(skipped == 0 && ran == 1 && also_ran == 1);
}

/* The gate's pinned memory may have gone with the device, so the usual clean-up must not run. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_fault_fails_what_depends_on_it_and_nothing_else, set_up)};
    return argc != 2 ? 2 : run_on_devices(argv[1], tests, COUNT(tests));
}
