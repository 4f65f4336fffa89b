/* What kernels compute. */
#include "fixture.h"

#include <math.h>
#include <pthread.h>

static void run(const char *name, const falx_range *range, const falx_arg *args, size_t count)
{
    put_arrays();
    OK(falx_enqueue_kernel(the.queue, kernel(name), range, args, count, NULL));
    OK(falx_queue_wait(the.queue));
    get_arrays();
}

TEST(saxpy_keeps_to_its_guard)
{
    enum {
        N = 100003,
        PADDED = 100096
    };
    float *x = HOST_ARRAY(float, PADDED), *y = HOST_ARRAY(float, PADDED);
    for (int i = 0; i < PADDED; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }
    run("saxpy", GROUPS(PADDED / 128, 128), ARGS(REAL(2), PTR(x), PTR(y), INT(N)));
    for (int i = 0; i < PADDED; i++)
        assert_int_equal((int)y[i], i < N ? 2 * i + 1 : 1);
}

static falx_range random_range(uint64_t *seed, size_t *items)
{
    falx_range range = {.dims = 1 + random_below(seed, 3), .global = {77, 77, 77}};
    bool library_chooses = random_below(seed, 2);
    *items = 1;
    for (uint32_t d = 0; d < range.dims; d++) {
        size_t local = 1 + random_below(seed, d == 0 ? 20 : 3);
        range.global[d] = local * (1 + random_below(seed, 5));
        range.local[d] = library_chooses ? 0 : local;
        *items *= range.global[d];
    }
    return range;
}

enum {
    MOST_RANDOM_ITEMS = 100 * 15 * 15
};

static void check_description(const falx_range *range, size_t item, const uint32_t *got)
{
    /* Level Zero has no way to say it, so its drivers leave out last dimensions of size 1. */
    uint32_t dims = range->dims;
    while (backend_of(the.device) == FALX_BACKEND_LEVEL_ZERO && dims > 1 &&
           range->global[dims - 1] == 1)
        dims--;
    assert_int_equal(*got++, dims);
    /* PoCL and Oclgrind answer wrongly past the third dimension. */
    for (uint32_t d = 0; d < (backend_of(the.device) == FALX_BACKEND_OPENCL ? 3 : 4); d++) {
        size_t global = d < range->dims ? range->global[d] : 1;
        size_t local = d < range->dims ? range->local[d] : 1;
        size_t id = item % global;
        const size_t expected[] = {id, global, id % local, local, id / local, global / local, 0};
        for (size_t i = 0; i < COUNT(expected); i++)
            assert_int_equal(*got++, expected[i]);
        item /= global;
    }
}

TEST(work_item_functions_describe_any_range)
{
    uint32_t *out = HOST_ARRAY(uint32_t, (size_t)29 * MOST_RANDOM_ITEMS);
    uint64_t seed = 2;
    for (int round = 0; round < 40; round++) {
        size_t items;
        falx_range range = random_range(&seed, &items);
        run("describe", &range, ARGS(PTR(out)));
        OK(falx_kernel_resolve_range(kernel("describe"), &range));
        for (size_t item = 0; item < items; item++)
            check_description(&range, item, out + 29 * item);
    }
}

TEST(every_work_item_runs_once)
{
    int *visits = HOST_ARRAY(int, MOST_RANDOM_ITEMS + 1);
    uint64_t seed = 3;
    for (int round = 0; round < 100; round++) {
        size_t items;
        falx_range range = random_range(&seed, &items);
        run("count_visits", &range, ARGS(PTR(visits)));
        for (size_t i = 0; i <= items; visits[i++] = 0)
            assert_int_equal(visits[i], i < items);
    }
}

TEST(scalars_arrive_at_their_limits)
{
    double *out = HOST_ARRAY(double, 10);
    const uint64_t most = UINT64_MAX;
    run("scalars", ITEMS(1),
        ARGS(PTR(out), INT(-128), INT(255), INT(-32768), INT(65535), INT(INT32_MIN),
             INT(UINT32_MAX), INT(INT64_MIN), falx_arg_bytes(&most, sizeof most), REAL(0.1),
             REAL(0.1)));
    const double expected[] = {-128,       255,     -32768, 65535, INT32_MIN,
                               UINT32_MAX, -0x1p63, 0x1p64, 0.1F,  0.1};
    assert_memory_equal(out, expected, sizeof expected);
}

TEST(structs_and_vectors_arrive_by_value)
{
    const struct {
        char tag;
        double weight;
        int values[5];
    } record = {2, 0.5, {0, 0, 0, 40, 0}};
    const float vector[4] = {0, 0, 300};
    const unsigned char pair[2] = {0, 200};
    const double wide[16] = {[15] = 7000};
    float *out = HOST_ARRAY(float, 64);
    int *index = HOST_ARRAY(int, 1);
    *index = 3;
    run("aggregates", ITEMS(64),
        ARGS(PTR(out), INT(1), falx_arg_bytes(&record, sizeof record),
             falx_arg_bytes(vector, sizeof vector), falx_arg_bytes(pair, sizeof pair),
             falx_arg_bytes(wide, sizeof wide), PTR(index)));
    for (int i = 0; i < 64; i++)
        assert_true(out[i] == 7543.5F + (float)i);
}

TEST(a_reduction_works_at_every_group_size)
{
    enum {
        N = 8192
    };
    int *in = HOST_ARRAY(int, N), *sums = HOST_ARRAY(int, N);
    for (int i = 0; i < N; i++)
        in[i] = i;
    for (size_t size = 1; size <= falx_kernel_get_info(kernel("reduce"))->max_work_group_size;
         size *= 2) {
        run("reduce", GROUPS(N / size, size), ARGS(PTR(in), PTR(sums), falx_arg_local(4 * size)));
        for (size_t group = 0; group < N / size; group++)
            assert_int_equal(sums[group], group * size * size + size * (size - 1) / 2);
    }
}

TEST(private_values_live_across_barriers)
{
    enum {
        SIZE = 37,
        STEPS = 5
    };
    int *data = HOST_ARRAY(int, (size_t)3 * SIZE);
    for (int i = 0; i < 3 * SIZE; i++)
        data[i] = i;
    run("rotate_values", GROUPS(3, SIZE), ARGS(PTR(data), INT(STEPS)));
    for (int i = 0; i < 3 * SIZE; i++) {
        int own = i % SIZE, first = i - own, turns_when_noted = (own % STEPS + 1) / 2;
        assert_int_equal(data[i], 1000 * (first + (own + 3) % SIZE) + first +
                                      (own + turns_when_noted) % SIZE - i + i % 2);
    }
}

TEST(local_arrays_do_not_overlap)
{
    int64_t *out = HOST_ARRAY(int64_t, 300);
    run("three_locals", GROUPS(100, 3), ARGS(PTR(out), falx_arg_local(3), falx_arg_local(96)));
    for (int i = 0; i < 300; i++)
        assert_int_equal(out[i], 111 * (3 - i % 3) + 1000 * (i / 3));
}

TEST(all_local_memory_can_be_used)
{
    int *in = HOST_ARRAY(int, 1), *sum = HOST_ARRAY(int, 1);
    *in = 5;
    size_t room = the.info->local_mem_size - falx_kernel_get_info(kernel("reduce"))->local_mem_size;
    run("reduce", ITEMS(1), ARGS(PTR(in), PTR(sum), falx_arg_local(room)));
    assert_int_equal(*sum, 5);
}

/* OpenCL leaves these undefined, and only falx-cc's own code generation promises them. */
#define NEED_OWN_CODE()                                                                            \
    if (backend_of(the.device) == FALX_BACKEND_OPENCL ||                                           \
        backend_of(the.device) == FALX_BACKEND_LEVEL_ZERO)                                         \
    SKIP("the driver's own compiler decides what is undefined in OpenCL C")

TEST(work_items_may_leave_before_a_barrier)
{
    NEED_OWN_CODE();
    int *data = HOST_ARRAY(int, 64);
    for (int i = 0; i < 64; i++)
        data[i] = i;
    run("reverse_some", GROUPS(1, 64), ARGS(PTR(data), INT(32)));
    for (int i = 0; i < 64; i++)
        assert_int_equal(data[i], i < 32 ? 31 - i : i);
}

/* Where pointers are tokens, each of these takes another way to the kernel. */
TEST(a_pointer_may_lie_anywhere_in_its_allocation)
{
    enum {
        N = 4096
    };
    const int offsets[][2] = {{0, 1024}, {1024, 2048}, {1, 3001}, {7, 0}};
    float *first = HOST_ARRAY(float, N), *second = HOST_ARRAY(float, N);
    for (size_t round = 0; round < 2 * COUNT(offsets); round++) {
        float *x = first + offsets[round / 2][0],
              *y = (round % 2 ? first : second) + offsets[round / 2][1];
        for (int i = 0; i < N; i++)
            first[i] = second[i] = (float)i;
        const float expected = 2 * x[3] + y[3], untouched = y[4];
        run("saxpy", ITEMS(8), ARGS(REAL(2), PTR(x), PTR(y), INT(4)));
        assert_true(y[3] == expected && y[4] == untouched);
    }
    int *shaped = HOST_ARRAY(int, 9), *sum = HOST_ARRAY(int, 2);
    run("shaped", &(falx_range){.dims = 2, .global = {4, 2}}, ARGS(PTR(shaped + 1)));
    run("reduce", GROUPS(1, 8), ARGS(PTR(shaped + 1), PTR(sum + 1), falx_arg_local(32)));
    assert_true(shaped[0] == 0 && sum[0] == 0 && sum[1] == 8 * 42);

    /* With tokens and local arrays it may be refused, but must not go wrong. */
    int *bins = HOST_ARRAY(int, 5);
    falx_status status =
        falx_enqueue_kernel(the.queue, kernel("histogram"), GROUPS(1000, 64),
                            ARGS(PTR(bins + 1), PTR(HOST_ARRAY(int64_t, 1))), NULL);
    if (status != FALX_OK && !falx_device_has(the.device, FALX_ASPECT_USM_DEVICE) &&
        !on_simulator()) {
        FAILS(status, FALX_ERROR_KERNEL_ARGUMENT, "'histogram'", "multiple of", "local arrays");
        return;
    }
    OK(status);
    OK(falx_queue_wait(the.queue));
    get_arrays();
    for (int i = 0; i < 5; i++)
        assert_int_equal(bins[i], i > 0 ? 16000 : 0);
}

TEST(a_kernel_follows_a_stored_pointer)
{
    if (!falx_device_has(the.device, FALX_ASPECT_USM_DEVICE))
        SKIP("the device's pointers are tokens");
    for (int round = 1; round <= 2; round++) {
        int **stored = HOST_ARRAY(int *, 1), *target = HOST_ARRAY(int, 1);
        *stored = on_device(target);
        run("store_through", ITEMS(1), ARGS(PTR(stored), INT(round)));
        assert_int_equal(*target, round);
    }
}

TEST(atomics_lose_nothing)
{
    int *bins = DEVICE_ARRAY(int, 4), seen[6];
    int64_t *total = DEVICE_ARRAY(int64_t, 1);
    run("histogram", GROUPS(1000, 64), ARGS(PTR(bins), PTR(total)));
    OK(falx_enqueue_copy(the.queue, seen, bins, 4 * sizeof *bins, NULL));
    OK(falx_enqueue_copy(the.queue, seen + 4, total, sizeof *total, NULL));
    OK(falx_queue_wait(the.queue));
    const int expected[] = {16000, 16000, 16000, 16000, 0, 64000};
    assert_memory_equal(seen, expected, sizeof seen);
}

TEST(division_never_traps)
{
    NEED_OWN_CODE();
    int *a = HOST_ARRAY(int, 3), *b = HOST_ARRAY(int, 3), *out = HOST_ARRAY(int, 6);
    a[0] = 5, a[1] = INT32_MIN, a[2] = -17;
    b[0] = 0, b[1] = -1, b[2] = 5;
    run("divide", ITEMS(3), ARGS(PTR(out), PTR(a), PTR(b)));
    const int expected[] = {7, 7, -5};
    assert_memory_equal(out, expected, sizeof expected);
}

TEST(large_private_arrays_work)
{
    int *out = HOST_ARRAY(int, 64), count = on_simulator() ? 2 : 64;
    run("large_private", ITEMS(count), ARGS(PTR(out), INT(250)));
    for (int i = 0; i < count; i++)
        assert_int_equal(out[i], 251 * i);
}

TEST(maths_functions_are_close)
{
    const double x = 1.75;
    const double expected[] = {sin(x), exp(x),   pow(x, 2.5), sqrt(x),     sin(x), cos(x),
                               log(x), log10(x), exp(x),      pow(x, 2.5), log(x)};
    float *out = HOST_ARRAY(float, COUNT(expected));
    run("maths", ITEMS(1), ARGS(PTR(out), REAL(x)));
    for (size_t i = 0; i < COUNT(expected); i++) {
        /* How close the native_ functions are is up to the compiler. */
        bool is_loose = i >= 4 && i <= 9 && backend_of(the.device) == FALX_BACKEND_OPENCL;
        assert_true(fabs(out[i] - expected[i]) < (is_loose ? 1e-2 : 1e-5));
    }
}

enum {
    THREADS = 8,
    LAUNCHES = 500,
    CELLS = 64
};

typedef struct launcher {
    pthread_t thread;
    falx_kernel *kernel;
    falx_event *shared_event;
    int *cells, value, failures;
} launcher;

static void *launch_many(void *data)
{
    launcher *own = data;
    for (int i = 0; i < LAUNCHES; i++) {
        own->failures +=
            falx_enqueue_kernel(the.queue, own->kernel, ITEMS(CELLS),
                                ARGS(PTR(own->cells), INT(own->value)),
                                AFTER(own->shared_event, own->shared_event)) != FALX_OK;
        if (i % 100 == own->value)
            own->failures += falx_event_wait(own->shared_event) != FALX_OK;
    }
    return NULL;
}

/* Each thread has its own arguments, which must not reach another thread's launch. */
TEST(threads_share_a_kernel_a_queue_and_an_event)
{
    launcher launchers[THREADS];
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    for (int i = 0; i < THREADS; i++)
        launchers[i] = (launcher){0, kernel("add"), event, HOST_ARRAY(int, CELLS), i + 1};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&launchers[i].thread, NULL, launch_many, &launchers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(launchers[i].thread, NULL);
    OK(falx_queue_wait(the.queue));
    get_arrays();
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(launchers[i].failures, 0);
        for (int cell = 0; cell < CELLS; cell++)
            assert_int_equal(launchers[i].cells[cell], LAUNCHES * (i + 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(saxpy_keeps_to_its_guard),
        CASE(work_item_functions_describe_any_range),
        CASE(every_work_item_runs_once),
        CASE(scalars_arrive_at_their_limits),
        CASE(structs_and_vectors_arrive_by_value),
        CASE(a_reduction_works_at_every_group_size),
        CASE(private_values_live_across_barriers),
        CASE(local_arrays_do_not_overlap),
        CASE(all_local_memory_can_be_used),
        CASE(work_items_may_leave_before_a_barrier),
        CASE(a_pointer_may_lie_anywhere_in_its_allocation),
        CASE(a_kernel_follows_a_stored_pointer),
        CASE(atomics_lose_nothing),
        CASE(division_never_traps),
        CASE(large_private_arrays_work),
        CASE(maths_functions_are_close),
        CASE(threads_share_a_kernel_a_queue_and_an_event),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
