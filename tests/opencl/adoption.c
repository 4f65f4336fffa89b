/* falx as a guest on a cl_command_queue without profiling, in its owner's context. */
#include "fixture.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <string.h>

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
        CASE(other_handles_are_refused),
    };
    return run_on_devices("opencl", tests, COUNT(tests));
}
