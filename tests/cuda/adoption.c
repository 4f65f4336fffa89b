/* falx as a guest on streams that others own. */
#include "owner.h"

static falx_queue *adopt(CUstream stream)
{
    falx_queue *queue;
    OK(falx_queue_adopt(the.device, stream, 0, &queue));
    return queue;
}

static CUstream create_stream(void)
{
    CUstream stream;
    CU(cuStreamCreate, &stream, FX_CU_STREAM_NON_BLOCKING);
    return stream;
}

/* The owner writes, falx adds after a delay, and the owner reads, with no wait between. */
static void take_turns(CUcontext owners, CUstream stream)
{
    CUcontext current = current_context();
    falx_queue *queue = adopt(stream);
    falx_program *program;
    falx_kernel *add, *slow;
    falx_event *event;
    OK(falx_program_open(falx_queue_context(queue), the.device, beside_program("kernels.falx"),
                         NULL, &program));
    OK(falx_program_get_kernel(program, "add", &add));
    OK(falx_program_get_kernel(program, "slow_store", &slow));
    OK(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &event));

    int *cells, seen = 0;
    CU(cuCtxPushCurrent_v2, owners);
    CU(cuMemAlloc_v2, (CUdeviceptr *)&cells, 2 * sizeof *cells);
    CU(cuMemsetD32Async, ADDRESS(cells), 40, 2, stream);
    pop_context();

    falx_memory_kind kind;
    falx_device *device;
    OK(falx_pointer_query(falx_queue_context(queue), cells + 1, &kind, &device));
    assert_true(kind == FALX_MEMORY_DEVICE && device == the.device);
    OK(falx_enqueue_kernel(queue, slow, ITEMS(1), ARGS(PTR(cells + 1), INT(0), SLOW), NULL));
    OK(falx_enqueue_kernel(queue, add, ITEMS(1), ARGS(PTR(cells), INT(2)), SIGNAL(event)));
    falx_program_release(program);
    falx_queue_release(queue);
    assert_ptr_equal(current_context(), current);

    CU(cuCtxPushCurrent_v2, owners);
    CU(cuMemcpyAsync, ADDRESS(&seen), ADDRESS(cells), sizeof seen, stream);
    CU(cuStreamSynchronize, stream);
    CU(cuMemFree_v2, ADDRESS(cells));
    pop_context();
    assert_int_equal(seen, 42);
    assert_int_not_equal(times_of(event).end_ns, 0);
    falx_event_release(event);
    assert_ptr_equal(current_context(), current);
}

/* Work stays in order with the owner's, and the current context is left as it was. */
TEST(streams_are_adopted_while_another_context_is_current)
{
    CUcontext primary = push_primary(), other;
    CUstream created = create_stream();
    pop_context();
    CU(cuCtxCreate_v2, &other, 0, (CUdevice)the.info->native_index);
    take_turns(primary, NULL);
    take_turns(primary, created);
    assert_ptr_equal(current_context(), other);
    CU(cuStreamDestroy_v2, created);
    CU(cuCtxDestroy_v2, other);
    assert_null(current_context());
}

TEST(the_primary_context_is_the_default_one)
{
    push_primary();
    CUstream stream = create_stream();
    pop_context();
    falx_queue *created = adopt(stream), *zero = adopt(NULL);
    void *native;
    assert_ptr_equal(falx_queue_context(created), the.context);
    assert_ptr_equal(falx_queue_context(zero), the.context);
    OK(falx_queue_get_native(created, &native));
    assert_ptr_equal(native, stream);
    falx_queue_release(created);
    falx_queue_release(zero);
    CU(cuStreamDestroy_v2, stream);
}

TEST(an_owners_context_is_shared_and_may_then_be_destroyed)
{
    for (int round = 0; round < 2; round++) {
        CUcontext owners;
        CU(cuCtxCreate_v2, &owners, 0, (CUdevice)the.info->native_index);
        CUstream streams[] = {create_stream(), create_stream()};
        pop_context();
        falx_queue *first = adopt(streams[0]), *second = adopt(streams[1]);
        assert_ptr_equal(falx_queue_context(first), falx_queue_context(second));
        assert_ptr_not_equal(falx_queue_context(first), the.context);
        FAILS(falx_enqueue_kernel(first, kernel("nothing"), ITEMS(1), NULL, 0, NULL),
              FALX_ERROR_INVALID, "falx_queue_context");
        falx_queue_release(first);
        falx_queue_release(second);
        take_turns(owners, streams[0]);
        CU(cuCtxDestroy_v2, owners);
        /* Long enough for the timekeeper to have touched the dead context. */
        sleep_ns(250 * MILLISECOND);
    }
}

static int copy_cell(void *data, falx_status before)
{
    int *cells = data;
    cells[1] = before == FALX_OK ? cells[0] : -1;
    return 0;
}

/* The task depends on a kernel that still runs when falx lets go of the context. */
TEST(a_context_may_be_destroyed_while_another_queue_waits_for_its_event)
{
    for (int round = 0; round < 4; round++) {
        int *cells = HOST_ARRAY(int, 2);
        cells[0] = cells[1] = 0;
        CUcontext owners;
        CU(cuCtxCreate_v2, &owners, 0, (CUdevice)the.info->native_index);
        CUstream stream = create_stream();
        pop_context();
        falx_queue *queue = adopt(stream);
        falx_program *program;
        falx_kernel *slow;
        falx_event *event;
        OK(falx_program_open(falx_queue_context(queue), the.device, beside_program("kernels.falx"),
                             NULL, &program));
        OK(falx_program_get_kernel(program, "slow_store", &slow));
        OK(falx_event_create(falx_queue_context(queue), round % 2 ? FALX_EVENT_PROFILING : 0,
                             &event));
        OK(falx_enqueue_kernel(queue, slow, ITEMS(1), ARGS(PTR(cells), INT(7), SLOW),
                               SIGNAL(event)));
        OK(falx_enqueue_host_task(the.queue, copy_cell, cells, AFTER(event, NULL)));
        falx_event_release(event);
        falx_program_release(program);
        falx_queue_release(queue);

        CU(cuCtxPushCurrent_v2, owners);
        CU(cuStreamSynchronize, stream);
        CU(cuCtxDestroy_v2, owners);
        OK(falx_queue_wait(the.queue));
        assert_int_equal(cells[1], 7);
    }
}

typedef struct slow_task {
    falx_queue *adopted;
    falx_status enqueue;
    atomic_bool done;
} slow_task;

static int finish_slowly(void *data, falx_status before)
{
    (void)before;
    slow_task *own = data;
    if (own->adopted)
        own->enqueue = falx_enqueue_copy(own->adopted, NULL, NULL, 0, NULL);
    sleep_ns(20 * MILLISECOND);
    own->done = true;
    return 0;
}

TEST(a_call_returns_only_once_its_command_is_in_the_stream)
{
    falx_queue *queue = adopt(NULL);
    falx_event *event = new_event(0);
    slow_task elsewhere = {0}, here = {.adopted = queue}, behind_native = {0};
    OK(falx_enqueue_host_task(the.queue, finish_slowly, &elsewhere, SIGNAL(event)));
    OK(falx_enqueue_wait_event(queue, event));
    assert_true(elsewhere.done);
    OK(falx_enqueue_host_task(queue, finish_slowly, &here, NULL));
    assert_true(here.done);
    assert_int_equal(here.enqueue, FALX_ERROR_INVALID);
    falx_queue_release(queue);

    void *native;
    OK(falx_enqueue_host_task(the.queue, finish_slowly, &behind_native, NULL));
    OK(falx_queue_get_native(the.queue, &native));
    assert_true(behind_native.done);
}

TEST(other_queues_spoil_no_capture)
{
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    push_primary();
    CUstream stream = create_stream();
    falx_queue *queue = adopt(stream);
    CUgraph graph;
    CU(cuStreamBeginCapture_v2, stream, 0);
    FAILS(falx_enqueue_signal_event(queue, event), FALX_ERROR_FEATURE_NOT_SUPPORTED, "captured");
    FAILS(falx_queue_wait(queue), FALX_ERROR_FEATURE_NOT_SUPPORTED, "captured");
    /* Other queues go on, and so do falx's threads. */
    OK(falx_enqueue_kernel(the.queue, kernel("store"), ITEMS(1),
                           ARGS(PTR(DEVICE_ARRAY(int, 1)), INT(1)), SIGNAL(event)));
    sleep_ns(250 * MILLISECOND);
    assert_int_not_equal(times_of(event).end_ns, 0);
    CU(cuStreamEndCapture, stream, &graph);
    OK(falx_enqueue_signal_event(queue, event));
    falx_queue_release(queue);
    CU(cuStreamDestroy_v2, stream);
    pop_context();
}

TEST(what_cannot_be_a_queue_is_refused)
{
    falx_queue *queue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a small number.
    FAILS(falx_queue_adopt(the.device, (void *)FX_CUDA_PER_THREAD_STREAM, 0, &queue),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, "CU_STREAM_PER_THREAD");
    FAILS(falx_queue_adopt(the.device, NULL, FALX_QUEUE_OUT_OF_ORDER, &queue), FALX_ERROR_INVALID,
          "in order");
    falx_device *other;
    if (falx_platform_device_at_index(the.info->platform, !the.info->native_index, &other) ==
        FALX_OK) {
        void *native;
        OK(falx_queue_get_native(the.queue, &native));
        FAILS(falx_queue_adopt(other, native, 0, &queue), FALX_ERROR_INVALID, "belongs to",
              the.info->selector);
    }
}

static CUstream create_green_stream(unsigned sm_count)
{
    const CUdevice device = (CUdevice)the.info->native_index;
    struct fx_cuda_resource whole, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUstream stream;
    unsigned parts = 1;
    CU(cuDeviceGetDevResource, device, &whole, FX_CU_DEV_RESOURCE_TYPE_SM);
    CU(cuDevSmResourceSplitByCount, &part, &parts, &whole, NULL, 0, sm_count);
    assert_int_equal(part.sm_count, sm_count);
    CU(cuDevResourceGenerateDesc, &description, &part, 1);
    CU(cuGreenCtxCreate, &green, description, device, 1);
    CU(cuGreenCtxStreamCreate, &stream, green, FX_CU_STREAM_NON_BLOCKING, 0);
    return stream;
}

/* The device still reports all of its SMs. */
TEST(resident_groups_are_counted_on_the_streams_sms)
{
    const size_t all = the.info->num_compute_units, some = all > 16 ? 16 : 8;
    if (!driver.cuGreenCtxStreamCreate || all <= some)
        SKIP("the driver has no green contexts, or the GPU too few SMs");
    falx_queue *queue = adopt(create_green_stream((unsigned)some));
    falx_kernel *meet = kernel_for(queue, "meet");
    size_t on_all, on_some;
    OK(falx_kernel_max_resident_groups(kernel("meet"), the.queue, 256, 0, &on_all));
    OK(falx_kernel_max_resident_groups(meet, queue, 256, 0, &on_some));
    print_message("%zu groups on %zu SMs, %zu on %zu\n", on_all, all, on_some, some);
    assert_int_equal(falx_device_get_info(falx_queue_device(queue))->num_compute_units, all);
    assert_int_equal(on_some * all, on_all * some);

    int *arrived = DEVICE_ARRAY(int, 1);
    falx_range range = {1, FALX_RANGE_RESIDENT, {256 * on_some}, {256}};
    OK(falx_enqueue_kernel(queue, meet, &range, ARGS(PTR(arrived), INT((int64_t)on_some)), NULL));
    OK(falx_queue_wait(queue));
    range.global[0] += 256;
    FAILS(falx_enqueue_kernel(queue, meet, &range, ARGS(PTR(arrived), INT(0)), NULL),
          FALX_ERROR_ND_RANGE, "resident");
    falx_queue_release(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(streams_are_adopted_while_another_context_is_current),
        CASE(the_primary_context_is_the_default_one),
        CASE(an_owners_context_is_shared_and_may_then_be_destroyed),
        CASE(a_context_may_be_destroyed_while_another_queue_waits_for_its_event),
        CASE(a_call_returns_only_once_its_command_is_in_the_stream),
        CASE(other_queues_spoil_no_capture),
        CASE(what_cannot_be_a_queue_is_refused),
        CASE(resident_groups_are_counted_on_the_streams_sms),
    };
    find_driver();
    return run_on_devices("cuda", tests, COUNT(tests));
}
