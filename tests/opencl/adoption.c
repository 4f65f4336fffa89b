/* falx as a guest on a cl_command_queue without profiling, in its owner's context. */
#include "fixture.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CL(call) assert_int_equal(call, CL_SUCCESS)

typedef struct owner {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} owner;

/* Finds the device by the vendor's own number. */
static owner open_owner(cl_command_queue_properties properties)
{
    cl_platform_id platforms[16];
    cl_device_id devices[16];
    cl_uint count;
    cl_int result;
    owner own = {0};
    CL(clGetPlatformIDs(COUNT(platforms), platforms, &count));
    for (size_t i = 0; i < count && !own.device; i++) {
        char name[256];
        CL(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (strcmp(name, falx_platform_get_info(the.info->platform)->name) != 0)
            continue;
        CL(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, COUNT(devices), devices, NULL));
        own.device = devices[the.info->native_index];
    }
    own.context = clCreateContext(NULL, 1, &own.device, NULL, NULL, &result);
    CL(result);
    own.queue = clCreateCommandQueue(own.context, own.device, properties, &result);
    return own;
}

static void close_owner(const owner *own)
{
    if (own->queue)
        CL(clReleaseCommandQueue(own->queue));
    CL(clReleaseContext(own->context));
}

/* As a library does: adopt, time a kernel on the owner's buffer, and leave. */
static void visit(const owner *own, cl_mem buffer)
{
    falx_queue *queue;
    falx_program *program;
    falx_kernel *slow, *add;
    falx_event *events[3];
    OK(falx_queue_adopt(the.device, own->queue, 0, &queue));
    falx_context *context = falx_queue_context(queue);
    assert_ptr_not_equal(context, the.context);
    OK(falx_program_open(context, the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "slow_store", &slow));
    OK(falx_program_get_kernel(program, "add", &add));
    int *scratch;
    OK(falx_malloc(context, the.device, FALX_MEMORY_DEVICE, sizeof *scratch, (void **)&scratch));
    for (size_t i = 0; i < COUNT(events); i++)
        OK(falx_event_create(context, FALX_EVENT_PROFILING, &events[i]));

    uint64_t before = now_ns();
    OK(falx_enqueue_signal_event(queue, events[0]));
    OK(falx_enqueue_kernel(queue, slow, ITEMS(1), ARGS(PTR(scratch), INT(0), SLOW),
                           SIGNAL(events[1])));
    OK(falx_enqueue_kernel(queue, add, ITEMS(1), ARGS(falx_arg_cl_mem(buffer), INT(5)), NULL));
    OK(falx_enqueue_signal_event(queue, events[2]));
    falx_times last = times_of(events[2]), own_times = times_of(events[1]),
               first = times_of(events[0]);
    ASSERT_ORDERED(before - MILLISECOND, first.end_ns);
    ASSERT_ORDERED(first.end_ns, own_times.start_ns);
    ASSERT_ORDERED(own_times.start_ns + MILLISECOND / 2, own_times.end_ns);
    ASSERT_ORDERED(own_times.end_ns, last.end_ns);
    ASSERT_ORDERED(last.end_ns, now_ns() + MILLISECOND);

    for (size_t i = 0; i < COUNT(events); i++)
        falx_event_release(events[i]);
    OK(falx_free(context, scratch));
    falx_program_release(program);
    falx_queue_release(queue);
}

TEST(a_guest_times_its_work_in_order_and_leaves_nothing)
{
    long contexts = the.stand_in ? the.stand_in->count().contexts : 0;
    for (int round = 0; round < 2; round++) {
        owner own = open_owner(round ? CL_QUEUE_PROFILING_ENABLE : 0);
        const int start = 100;
        int seen = 0;
        cl_int result;
        cl_mem buffer = clCreateBuffer(own.context, CL_MEM_READ_WRITE, sizeof seen, NULL, &result);
        CL(clEnqueueFillBuffer(own.queue, buffer, &start, sizeof start, 0, sizeof start, 0, NULL,
                               NULL));
        visit(&own, buffer);
        visit(&own, buffer);
        CL(clEnqueueReadBuffer(own.queue, buffer, CL_FALSE, 0, sizeof seen, &seen, 0, NULL, NULL));
        CL(clFinish(own.queue));
        assert_int_equal(seen, 110);
        CL(clReleaseMemObject(buffer));
        close_owner(&own);
    }
    if (the.stand_in)
        assert_int_equal(the.stand_in->count().contexts, contexts);
}

static void stand_at(void *args)
{
    gate *closed = *(gate **)args;
    closed->entered = 1;
    while (!closed->open)
        sleep_ns(100 * MICROSECOND);
}

#define NEED_OWNERS_GATE()                                                                         \
    if (!the.stand_in && (the.info->type != FALX_DEVICE_CPU || on_simulator()))                    \
    SKIP("it needs a driver that runs native kernels while the host goes on")

/* While that is closed, a release that waited for the owner's queue would never return. */
static gate *block(const owner *own)
{
    static gate blocker;
    gate *closed = &blocker;
    closed->entered = closed->open = 0;
    CL(clEnqueueNativeKernel(own->queue, stand_at, (void *)&closed, sizeof(void *), 0, NULL, NULL,
                             0, NULL, NULL));
    CL(clFlush(own->queue));
    await_entry(closed);
    return closed;
}

/* Whatever falx keeps in the owner's context adds to this. */
static long count_held(const owner *own)
{
    if (the.stand_in) {
        stand_in_counts now = the.stand_in->count();
        return now.contexts + now.streams + now.events + now.allocations + now.modules;
    }
    cl_uint of_context, of_queue;
    CL(clGetContextInfo(own->context, CL_CONTEXT_REFERENCE_COUNT, sizeof(cl_uint), &of_context,
                        NULL));
    CL(clGetCommandQueueInfo(own->queue, CL_QUEUE_REFERENCE_COUNT, sizeof(cl_uint), &of_queue,
                             NULL));
    return (long)of_context + of_queue;
}

/* A driver may keep a queue's last event, so there is one from the start. */
static long count_held_when_idle(const owner *own)
{
    CL(clEnqueueMarkerWithWaitList(own->queue, 0, NULL, NULL));
    CL(clFinish(own->queue));
    return count_held(own);
}

/* No later call of falx is needed for that. */
static void assert_let_go(const owner *own, long before)
{
    for (uint64_t end = now_ns() + 20 * SECOND; count_held_when_idle(own) > before;) {
        ASSERT_ORDERED(now_ns(), end);
        sleep_ns(MILLISECOND);
    }
    close_owner(own);
}

/* Behind the gate wait the side queue of a timed tag, and a queue of the guest's own. */
static void leave_while_busy(cl_command_queue_properties properties)
{
    owner own = open_owner(properties);
    long before = count_held_when_idle(&own);
    falx_queue *adopted, *second;
    falx_event *event;
    OK(falx_queue_adopt(the.device, own.queue, 0, &adopted));
    OK(falx_queue_create(falx_queue_context(adopted), the.device, 0, &second));
    OK(falx_event_create(falx_queue_context(adopted), FALX_EVENT_PROFILING, &event));
    OK(falx_enqueue_signal_event(adopted, event));
    OK(falx_event_wait(event));

    gate *closed = block(&own);
    OK(falx_enqueue_signal_event(adopted, event));
    OK(falx_enqueue_wait_event(second, event));
    falx_event_release(event);
    falx_queue_release(second);
    falx_queue_release(adopted);
    open_gate(closed);
    assert_let_go(&own, before);
}

TEST(a_guest_leaves_while_its_queues_are_busy)
{
    NEED_OWNERS_GATE();
    leave_while_busy(0);
    leave_while_busy(CL_QUEUE_PROFILING_ENABLE);
}

static const char *start_trace(void)
{
    static char path[64];
    snprintf(path, sizeof path, "adoption-%d.json", getpid());
    OK(falx_trace_start(path));
    return path;
}

TEST(a_guest_leaves_while_a_trace_lacks_its_commands)
{
    NEED_OWNERS_GATE();
    const char *path = start_trace();
    leave_while_busy(0);
    leave_while_busy(CL_QUEUE_PROFILING_ENABLE);
    OK(falx_trace_stop());
    assert_int_equal(unlink(path), 0);
}

static void *stop_trace(void *data)
{
    gate *progress = data;
    progress->entered = 1;
    progress->open = falx_trace_stop() == FALX_OK ? 1 : -1;
    return NULL;
}

static falx_queue *new_host_queue(void)
{
    falx_device *host;
    OK(falx_device_select("native_cpu", &host));
    return new_queue_on(NULL, host, 0);
}

/* The stop waits for a task that has nothing to do with the guest. */
TEST(a_guest_leaves_while_another_thread_stops_a_trace)
{
    falx_queue *adopted;
    pthread_t stopper;
    gate stop = {0};
    owner own = open_owner(0);
    long before = count_held_when_idle(&own);
    OK(falx_queue_adopt(the.device, own.queue, 0, &adopted));
    const char *path = start_trace();
    OK(falx_enqueue_copy(adopted, NULL, NULL, 0, NULL));
    gate *closed = enqueue_gate(new_host_queue(), NULL);
    assert_int_equal(pthread_create(&stopper, NULL, stop_trace, &stop), 0);
    await_entry(&stop);
    sleep_ns(20 * MILLISECOND);
    falx_queue_release(adopted);
    int stopped_before = stop.open;
    open_gate(closed);
    pthread_join(stopper, NULL);
    assert_int_equal(stopped_before, 0);
    assert_int_equal(stop.open, 1);
    assert_int_equal(unlink(path), 0);
    assert_let_go(&own, before);
}

TEST(a_signal_that_outlives_the_guest_is_let_go_when_it_was_waited_for)
{
    falx_queue *adopted, *waiting = new_host_queue();
    falx_event *event;
    owner own = open_owner(0);
    long before = count_held_when_idle(&own);
    OK(falx_queue_adopt(the.device, own.queue, 0, &adopted));
    OK(falx_event_create(falx_queue_context(adopted), 0, &event));
    gate *first = enqueue_gate(waiting, NULL);
    OK(falx_enqueue_signal_event(adopted, event));
    gate *second = enqueue_gate(waiting, AFTER(event, NULL));
    falx_event_release(event);
    falx_queue_release(adopted);
    open_gate(first);
    open_gate(second);
    OK(falx_queue_wait(waiting));
    assert_let_go(&own, before);
}

TEST(a_held_launch_tells_buffers_from_pointers)
{
    void *native;
    cl_context context;
    cl_int result;
    float *x = HOST_ARRAY(float, 1), y = 1;
    *x = 3;
    put_arrays();
    OK(falx_queue_get_native(the.queue, &native));
    CL(clGetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof(void *), (void *)&context, NULL));
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof y, NULL, &result);
    CL(clEnqueueFillBuffer(native, buffer, &y, sizeof y, 0, sizeof y, 0, NULL, NULL));
    CL(clFinish(native));

    falx_queue *held = new_queue(0);
    gate *closed = enqueue_gate(held, NULL);
    OK(falx_enqueue_kernel(held, kernel("saxpy"), ITEMS(1),
                           ARGS(REAL(2), PTR(x), falx_arg_cl_mem(buffer), INT(1)), NULL));
    OK(falx_enqueue_kernel(held, kernel("saxpy"), ITEMS(1),
                           ARGS(REAL(2), falx_arg_cl_mem(buffer), PTR(x), INT(1)), NULL));
    open_gate(closed);
    OK(falx_queue_wait(held));
    CL(clReleaseMemObject(buffer));
    get_arrays();
    assert_true(*x == 3 + 2 * (1 + 2 * 3));
}

TEST(other_handles_are_refused)
{
    falx_queue *queue;
    FAILS(falx_queue_adopt(the.device, NULL, 0, &queue), FALX_ERROR_INVALID, "no default queue");
    owner own = open_owner(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    falx_device *other = falx_context_device_at(the.context, the.info->native_index == 0);
    if (own.queue)
        FAILS(falx_queue_adopt(the.device, own.queue, 0, &queue), FALX_ERROR_INVALID,
              "out of order");
    if (own.queue && other)
        FAILS(falx_queue_adopt(other, own.queue, 0, &queue), FALX_ERROR_INVALID, "another device");
    close_owner(&own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_guest_times_its_work_in_order_and_leaves_nothing),
        CASE(a_guest_leaves_while_its_queues_are_busy),
        CASE(a_guest_leaves_while_a_trace_lacks_its_commands),
        CASE(a_guest_leaves_while_another_thread_stops_a_trace),
        CASE(a_signal_that_outlives_the_guest_is_let_go_when_it_was_waited_for),
        CASE(a_held_launch_tells_buffers_from_pointers),
        CASE(other_handles_are_refused),
    };
    return run_on_devices("opencl", tests, COUNT(tests));
}
