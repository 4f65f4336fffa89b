/* falx as a guest on HIP's streams, and HIP source; on the stand-in with two devices. */
#include "calls.h"

#include <stdlib.h>

TEST(a_guest_keeps_order_and_leaves_the_thread_as_it_was)
{
    int own = (int)the.info->native_index, current = -1, *cell = NULL, seen = 0;
    hipStream_t streams[2] = {NULL};
    falx_event *done = new_event(FALX_EVENT_PROFILING);
    HIP(hipSetDevice, own);
    HIP(hipStreamCreateWithFlags, &streams[1], hipStreamNonBlocking);
    HIP(hipMalloc, (void **)&cell, sizeof *cell);
    for (size_t i = 0; i < COUNT(streams); i++) {
        falx_queue *queue;
        falx_device *device;
        falx_memory_kind kind;
        HIP(hipMemsetD32Async, cell, 10, 1, streams[i]);
        HIP(hipSetDevice, 1 - own);
        OK(falx_queue_adopt(the.device, streams[i], 0, &queue));
        assert_ptr_equal(falx_queue_context(queue), the.context);
        gate *closed = enqueue_device_gate(queue, NULL);
        OK(falx_enqueue_kernel(queue, kernel("add"), ITEMS(1), ARGS(PTR(cell), INT(5)),
                               SIGNAL(done)));
        assert_stays_pending(done);
        open_gate(closed);
        OK(falx_pointer_query(the.context, cell, &kind, &device));
        assert_true(kind == FALX_MEMORY_DEVICE && device == the.device);
        FAILS(falx_pointer_query(the.context, &seen, &kind, &device), FALX_ERROR_NOT_FOUND,
              "no allocation");
        falx_queue_release(queue);

        HIP(hipGetLastError, );
        HIP(hipGetDevice, &current);
        assert_int_equal(current, 1 - own);
        HIP(hipSetDevice, own);
        HIP(hipMemcpyAsync, &seen, cell, sizeof seen, hipMemcpyDefault, streams[i]);
        HIP(hipStreamSynchronize, streams[i]);
        assert_int_equal(seen, 15);
    }
    HIP(hipFree, cell);
    HIP(hipStreamDestroy, streams[1]);
}

TEST(streams_that_cannot_serve_are_refused)
{
    hipStream_t stream = NULL;
    hipGraph_t graph;
    falx_queue *queue;
    HIP(hipSetDevice, (int)the.info->native_index);
    HIP(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
    FAILS(falx_queue_adopt(falx_context_device_at(the.context, 1 - the.info->native_index), stream,
                           0, &queue),
          FALX_ERROR_INVALID, "belongs to", the.info->selector);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the header's own constant
    FAILS(falx_queue_adopt(the.device, hipStreamPerThread, 0, &queue),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, "PerThread");
    OK(falx_queue_adopt(the.device, stream, 0, &queue));
    HIP(hipStreamBeginCapture, stream, hipStreamCaptureModeGlobal);
    FAILS(falx_enqueue_signal_event(queue, new_event(0)), FALX_ERROR_FEATURE_NOT_SUPPORTED,
          "captured");
    HIP(hipStreamEndCapture, stream, &graph);
    OK(falx_queue_wait(queue));
    falx_queue_release(queue);
    HIP(hipStreamDestroy, stream);
}

TEST(source_is_built_and_its_parameters_are_named)
{
    NEED_COMPILER();
    falx_program *program;
    falx_kernel *only;
    FAILS(falx_program_build(NULL, the.device, FALX_LANGUAGE_HIP, "\n__global__ void k() { oops; }",
                             NULL, &program),
          FALX_ERROR_BUILD, "source.hip:2", "oops");
    OK(falx_program_build(
        NULL, the.device, FALX_LANGUAGE_HIP,
        "namespace ops { __global__ void scale(float *y, float a, long n) { y[n] *= a * GAIN; } }",
        "-DGAIN=2", &program));
    OK(falx_program_get_kernel(program, "ops::scale", &only));
    const falx_kernel_info *info = falx_kernel_get_info(only);
    assert_int_equal(info->param_count, 3);
    assert_string_equal(info->params[1]->name, "a");
    assert_true(info->params[0]->kind == FALX_PARAM_POINTER &&
                info->params[2]->scalar == FALX_SCALAR_I64);
    falx_program_release(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_guest_keeps_order_and_leaves_the_thread_as_it_was),
        CASE(streams_that_cannot_serve_are_refused),
        CASE(source_is_built_and_its_parameters_are_named),
    };
    return run_on_devices("hip", tests, COUNT(tests));
}
