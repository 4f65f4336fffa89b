/* What falx does about the ways of AMD's runtime. On the stand-in, which aborts where the runtime
 * would read a destroyed stream. While a gate is closed, a call that waited would never return. */
#include "calls.h"

#include <pthread.h>
#include <string.h>

static hipStream_t create_stream(void)
{
    hipStream_t stream = NULL;
    HIP(hipSetDevice, (int)the.info->native_index);
    HIP(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
    return stream;
}

static falx_queue *adopt(hipStream_t stream)
{
    falx_queue *queue;
    OK(falx_queue_adopt(the.device, stream, 0, &queue));
    return queue;
}

static falx_queue *create_queue(void)
{
    falx_queue *queue;
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    return queue;
}

static void free_some_memory(void)
{
    void *memory;
    OK(falx_malloc(NULL, the.device, FALX_MEMORY_DEVICE, 1, &memory));
    OK(falx_free(the.context, memory));
}

TEST(pinned_memory_is_filled_whole_and_without_waiting)
{
    const size_t bytes = (5 << 19) + 16;
    const char *pattern = "0123456789abcdef";
    char *memory = new_memory(FALX_MEMORY_HOST, bytes + 32);
    for (size_t size = 16; size > 0; size /= 2) {
        gate *closed = enqueue_device_gate(the.queue, NULL);
        OK(falx_enqueue_fill(the.queue, memory + 16, pattern, size, bytes / size, NULL));
        open_gate(closed);
        OK(falx_queue_wait(the.queue));
        assert_memory_equal(memory + 16, pattern, size);
        assert_true(memcmp(memory + 16, memory + 16 + size, bytes - size) == 0);
        assert_true(memory[15] == 0 && memory[16 + bytes] == 0);
    }
}

TEST(a_guests_fills_of_pinned_memory_take_no_more_as_they_go_on)
{
    const stand_in_control *below = controls_of(FALX_BACKEND_CUDA);
    hipStream_t stream = create_stream();
    int *cells = HOST_ARRAY(int, 20);
    free_some_memory();
    long before = below->count().allocations;
    for (int i = 0; i < 20; i++) {
        falx_queue *guest = adopt(stream);
        OK(falx_enqueue_fill(guest, &cells[i], &i, sizeof i, 1, NULL));
        falx_queue_release(guest);
    }
    ASSERT_ORDERED(below->count().allocations, before + 1);
    HIP(hipStreamDestroy, stream);
    for (int i = 0; i < 20; i++)
        assert_int_equal(cells[i], i);
    free_some_memory();
    assert_int_equal(below->count().allocations, before);
}

static void assert_usable(falx_event *event)
{
    OK(falx_enqueue_wait_event(the.queue, event));
    assert_int_equal(state_of(event), FALX_EVENT_COMPLETE);
    assert_int_not_equal(times_of(event).end_ns, 0);
    OK(falx_enqueue_signal_event(the.queue, event));
    OK(falx_event_wait(event));
}

TEST(an_event_outlives_its_queue)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    falx_queue *queue = create_queue();
    OK(falx_enqueue_kernel(queue, kernel("nothing"), ITEMS(1), NULL, 0, SIGNAL(event)));
    OK(falx_queue_wait(queue));
    falx_queue_release(queue);
    assert_usable(event);
}

TEST(an_event_outlives_its_adopted_stream)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    hipStream_t stream = create_stream();
    falx_queue *guest = adopt(stream);
    OK(falx_enqueue_kernel(guest, kernel("nothing"), ITEMS(1), NULL, 0, SIGNAL(event)));
    falx_queue_release(guest);
    HIP(hipStreamDestroy, stream);
    assert_usable(event);
}

/* Behind a gate each signal takes another native event. */
static void signal_often(falx_queue *queue)
{
    falx_event *event;
    OK(falx_event_create(the.context, 0, &event));
    gate *closed = enqueue_device_gate(queue, NULL);
    for (int i = 0; i < 20; i++)
        OK(falx_enqueue_signal_event(queue, event));
    falx_event_release(event);
    open_gate(closed);
}

TEST(nothing_refers_to_a_stream_that_its_guest_has_left)
{
    long before = the.stand_in->count().events;
    for (int round = 0; round < 10; round++) {
        hipStream_t stream = create_stream();
        falx_queue *guest = adopt(stream);
        signal_often(guest);
        falx_queue_release(guest);
        HIP(hipStreamDestroy, stream);
        signal_often(the.queue);
        OK(falx_queue_wait(the.queue));
    }
    ASSERT_ORDERED(the.stand_in->count().events, before + 50);
}

TEST(queues_come_and_go_while_the_device_is_busy)
{
    falx_queue *busy = create_queue();
    gate *closed = enqueue_device_gate(busy, NULL);
    falx_queue_release(busy);
    long before = the.stand_in->count().streams;
    int *cell = HOST_ARRAY(int, 1);
    for (int i = 1; i <= 20; i++) {
        falx_queue *queue = create_queue();
        OK(falx_enqueue_kernel(queue, kernel("store"), ITEMS(1), ARGS(PTR(cell), INT(i)), NULL));
        OK(falx_queue_wait(queue));
        falx_queue_release(queue);
        assert_int_equal(*cell, i);
    }
    /* The clock may have made its own meanwhile. */
    ASSERT_ORDERED(the.stand_in->count().streams, before + 2);
    open_gate(closed);
}

static void *wait_for(void *event)
{
    return falx_event_wait(event) == FALX_OK ? event : NULL;
}

TEST(a_thread_that_waits_for_an_event_holds_up_no_other)
{
    falx_event *event = new_event(0);
    falx_queue *other = new_queue(0);
    gate *closed = enqueue_device_gate(the.queue, SIGNAL(event));
    pthread_t waiter;
    void *outcome;
    assert_int_equal(pthread_create(&waiter, NULL, wait_for, event), 0);
    for (int i = 0; i < 20; i++)
        assert_stays_pending(event);
    OK(falx_enqueue_wait_event(other, event));
    open_gate(closed);
    pthread_join(waiter, &outcome);
    assert_ptr_equal(outcome, event);
}

static void run_and_release_a_program(void)
{
    falx_program *program;
    falx_kernel *nothing;
    OK(falx_program_open(NULL, the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "nothing", &nothing));
    OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0, NULL));
    falx_program_release(program);
}

TEST(unloading_a_program_spoils_no_capture)
{
    hipStream_t stream = create_stream();
    hipGraph_t graph;
    long before = the.stand_in->count().modules;
    HIP(hipStreamBeginCapture, stream, hipStreamCaptureModeGlobal);
    run_and_release_a_program();
    run_and_release_a_program();
    long after_loads = the.stand_in->count().modules;
    free_some_memory();
    HIP(hipStreamEndCapture, stream, &graph);
    assert_int_equal(after_loads, before + 1);
    assert_int_equal(the.stand_in->count().modules, before);
    HIP(hipStreamDestroy, stream);
}

/* The setup gives the devices function 3. */
TEST(the_pci_address_has_its_function)
{
    assert_string_equal(the.info->pci_address, "0000:1a:00.3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(pinned_memory_is_filled_whole_and_without_waiting),
        CASE(a_guests_fills_of_pinned_memory_take_no_more_as_they_go_on),
        CASE(an_event_outlives_its_queue),
        CASE(an_event_outlives_its_adopted_stream),
        CASE(nothing_refers_to_a_stream_that_its_guest_has_left),
        CASE(queues_come_and_go_while_the_device_is_busy),
        CASE(a_thread_that_waits_for_an_event_holds_up_no_other),
        CASE(unloading_a_program_spoils_no_capture),
        CASE(the_pci_address_has_its_function),
    };
    return run_on_devices("hip", tests, COUNT(tests));
}
