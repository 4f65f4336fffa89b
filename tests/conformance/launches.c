/* What a launch checks: arguments, ranges and residency. */
#include "fixture.h"

#include <float.h>
#include <fpu_control.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static falx_status launch(const char *name, const falx_range *range, const falx_arg *args,
                          size_t count)
{
    return falx_enqueue_kernel(the.queue, kernel(name), range, args, count, NULL);
}

TEST(parameters_are_described)
{
    const falx_kernel_info *info = falx_kernel_get_info(kernel("aggregates"));
    const falx_param_info *const *params = info->params;
    assert_string_equal(info->name, "aggregates");
    assert_int_equal(info->param_count, 7);
    assert_string_equal(params[0]->name, "out");
    assert_string_equal(params[0]->type, "global real*");
    assert_true(params[0]->kind == FALX_PARAM_POINTER && params[0]->scalar == FALX_SCALAR_F32);
    assert_true(params[2]->bytes == 40 && params[2]->scalar == FALX_SCALAR_UNKNOWN);
    assert_true(params[3]->bytes == 16 && params[3]->lanes == 3 && params[3]->stored_lanes == 4);
    assert_string_equal(params[6]->type, "constant int*");
    assert_true(params[6]->read_only && !params[0]->read_only);
    assert_string_equal(falx_kernel_get_info(kernel("saxpy"))->params[1]->type,
                        "global const float*");
}

#define BAD_ARGUMENT FALX_ERROR_KERNEL_ARGUMENT

/* The queue still works afterwards. */
TEST(wrong_arguments_are_named_and_nothing_runs)
{
    int *out = HOST_ARRAY(int, 2);
    const int64_t wide = 1;
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out))), BAD_ARGUMENT, "'store'", "1 'value'",
          "missing");
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), INT(1), INT(2))), BAD_ARGUMENT, "'store'",
          "argument 2", "takes 2 arguments, but got 3");
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), REAL(1))), BAD_ARGUMENT,
          "kernel 'store', argument 1 'value': got a floating-point number, but the parameter is "
          "int");
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), falx_arg_bytes(&wide, 8))), BAD_ARGUMENT,
          "'value'", "8 bytes", "has 4");
    FAILS(launch("store", ITEMS(1), ARGS(INT(1), INT(1))), BAD_ARGUMENT, "0 'out'", "global int*");
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), PTR(out))), BAD_ARGUMENT, "'value'",
          "a pointer");
    FAILS(launch("store", ITEMS(1), ARGS(PTR((char *)out + 1), INT(1))), BAD_ARGUMENT, "aligned");
    FAILS(launch("store", ITEMS(1), ARGS(falx_arg_local(4), INT(1))), BAD_ARGUMENT, "local memory");
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), falx_arg_cl_mem(out))), BAD_ARGUMENT,
          "a cl_mem");
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), falx_arg_bytes(NULL, 4))), BAD_ARGUMENT, "NULL");
    FAILS(launch("saxpy", ITEMS(1), ARGS(INT(2), PTR(out), PTR(out), INT(1))), BAD_ARGUMENT,
          "argument 0 'a': got an integer, but the parameter is float");
    FAILS(falx_enqueue_kernel(the.queue, kernel("store"), ITEMS(1), NULL, 0, SIGNAL(event)),
          BAD_ARGUMENT, "'out'");
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(out), 0);
    FAILS(falx_event_get_times(event, &(falx_times){0}), FALX_ERROR_INVALID, "never signalled");

    OK(launch("store", ITEMS(1), ARGS(PTR(out), INT(9))));
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(out), 9);
}

TEST(values_must_fit_their_parameters)
{
    int *out = HOST_ARRAY(int, 1);
    FAILS(launch("store", ITEMS(1), ARGS(PTR(out), INT(INT32_MAX + 1LL))), BAD_ARGUMENT,
          "2147483648 does not fit", "-2147483648 to 2147483647");
    FAILS(launch("slow_store", ITEMS(1), ARGS(PTR(out), INT(0), INT(-1))), BAD_ARGUMENT, "'rounds'",
          "0 to 4294967295");
    FAILS(launch("follow", ITEMS(1), ARGS(PTR(out), INT(0), INT(-1), INT(0))), BAD_ARGUMENT,
          "0 to 18446744073709551615");
    FAILS(launch("maths", ITEMS(1), ARGS(PTR(out), REAL(1e39))), BAD_ARGUMENT, "too large");
    FAILS(launch("reduce", ITEMS(1), ARGS(PTR(out), PTR(out), PTR(out))), BAD_ARGUMENT,
          "local int*");
    FAILS(launch("reduce", ITEMS(1), ARGS(PTR(out), PTR(out), falx_arg_local(0))), BAD_ARGUMENT,
          "at least one byte");
    FAILS(launch("reduce", ITEMS(1), ARGS(PTR(out), PTR(out), falx_arg_local(SIZE_MAX))),
          BAD_ARGUMENT, "'partial'", "do not fit");
}

/* Cases at the edges of a float, and then seeded ones: half of them ties, or next to one. */
static double number_to_narrow(size_t index, uint64_t *seed)
{
    static const double edges[] = {0.1,
                                   0.7,
                                   -0.0,
                                   1e-40,
                                   0x1p-149,
                                   0x1p-150,
                                   5e-324,
                                   0x1.8p-150,
                                   FLT_MAX,
                                   0x1.fffffefffffffp127,
                                   -INFINITY,
                                   NAN,
                                   0x1.fffffffp-127,
                                   0x1.ffffffp0};
    if (index < COUNT(edges))
        return edges[index];
    uint64_t fraction = (uint64_t)random_below(seed, 1 << 26) << 26 | random_below(seed, 1 << 26);
    if (index % 2)
        fraction = (fraction >> 28 << 28) + random_below(seed, 2);
    uint64_t exponent = 1023 - 152 + random_below(seed, index % 4 < 2 ? 30 : 278);
    uint64_t bits = (uint64_t)random_below(seed, 2) << 63 | exponent << 52 | fraction;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The control register of floating point: rounding up, down and toward zero, flushing denormals,
 * and on x86 with every exception unmasked. */
#if defined(__aarch64__)
static const unsigned usual_mode = 0, modes[] = {1 << 22, 2 << 22, 3 << 22, 1 << 24};

/* Gives the mode before. */
static unsigned set_mode(unsigned mode)
{
    fpu_control_t before;
    _FPU_GETCW(before);
    _FPU_SETCW((fpu_control_t)mode);
    return before;
}
#else
static const unsigned usual_mode = 0x1f80, modes[] = {0x5f80, 0x3f80, 0x7f80, 0x9fc0, 0};

static unsigned set_mode(unsigned mode)
{
    const unsigned flags = 0x3f, before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode);
    return before & ~flags;
}
#endif

/* The launches are held, so that only falx's own code runs in the caller's mode. */
TEST(a_float_is_the_nearest_whatever_the_callers_mode)
{
    enum {
        VALUES = 200,
        RESULTS = 10
    };
    double *out = HOST_ARRAY(double, (size_t)VALUES *RESULTS), values[VALUES];
    falx_kernel *scalars = kernel("scalars");
    for (size_t m = 0; m < COUNT(modes); m++) {
        uint64_t seed = m;
        gate *closed = enqueue_gate(the.queue, NULL);
        await_entry(closed);
        for (size_t i = 0; i < VALUES; i++) {
            values[i] = number_to_narrow(i, &seed);
            falx_arg args[] = {PTR(out + i * RESULTS),
                               INT(0),
                               INT(0),
                               INT(0),
                               INT(0),
                               INT(0),
                               INT(0),
                               INT(0),
                               INT(0),
                               REAL(values[i]),
                               REAL(values[i])};
            set_mode(modes[m]);
            falx_status status =
                falx_enqueue_kernel(the.queue, scalars, ITEMS(1), args, COUNT(args), NULL);
            unsigned left = set_mode(usual_mode);
            OK(status);
            assert_int_equal(left, modes[m]);
        }
        open_gate(closed);
        OK(falx_queue_wait(the.queue));
        get_arrays();
        for (size_t i = 0; i < VALUES; i++) {
            double got = out[i * RESULTS + 8], nearest = (float)values[i];
            if (isnan(nearest) ? !isnan(got) : got != nearest || !signbit(got) != !signbit(nearest))
                fail_at(__FILE__, __LINE__, "mode %#x: %a became %a", modes[m], values[i], got);
        }
    }
    const falx_arg too_large[] = {PTR(out), REAL(0x1.ffffffp127)};
    set_mode(modes[2]);
    falx_status status = launch("maths", ITEMS(1), too_large, COUNT(too_large));
    set_mode(usual_mode);
    FAILS(status, BAD_ARGUMENT, "too large");
}

TEST(every_bit_of_a_pointer_reaches_the_kernel)
{
    if (getenv("FALX_TEST_NO_COMPILER") || the.info->type != FALX_DEVICE_CPU ||
        !falx_device_has(the.device, FALX_ASPECT_USM_DEVICE))
        SKIP("it needs a compiler, and a driver that takes pointers which it does not know");
    falx_program *program;
    falx_kernel *report;
    uint64_t *seen = HOST_ARRAY(uint64_t, 64);
    OK(falx_program_build(NULL, the.device, FALX_LANGUAGE_OPENCL_C,
                          "kernel void k(global ulong *seen, global char *p) { *seen = (ulong)p; }",
                          NULL, &program));
    OK(falx_program_get_kernel(program, NULL, &report));
    for (size_t bit = 0; bit < 64; bit++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel never follows it.
        falx_arg made_up = falx_arg_pointer((void *)(UINTPTR_MAX << bit));
        OK(falx_enqueue_kernel(the.queue, report, ITEMS(1), ARGS(PTR(seen + bit), made_up), NULL));
    }
    OK(falx_queue_wait(the.queue));
    falx_program_release(program);
    get_arrays();
    for (size_t bit = 0; bit < 64; bit++)
        assert_int_equal(seen[bit], UINT64_MAX << bit);
}

#define BAD_RANGE(text, ...)                                                                       \
    FAILS(launch("nothing", &(falx_range){__VA_ARGS__}, NULL, 0), FALX_ERROR_ND_RANGE,             \
          "'nothing'", text)

TEST(bad_ranges_are_refused)
{
    BAD_RANGE("not 0", .dims = 0);
    BAD_RANGE("not 4", .dims = 4);
    BAD_RANGE("round that up to 128", .dims = 1, .global = {100}, .local = {64});
    BAD_RANGE("0 in dimension 1", .dims = 2, .global = {8, 8}, .local = {8, 0});
    BAD_RANGE("limit", .dims = 1, .global = {1 << 20}, .local = {1 << 20});
    BAD_RANGE("16384 work-items", .dims = 2, .global = {128, 128}, .local = {128, 128});
    BAD_RANGE("2^63", .dims = 3, .global = {1 << 30, 1 << 30, 1 << 30});
    BAD_RANGE("2^63", .dims = 1, .global = {SIZE_MAX});
    BAD_RANGE("local memory", .dims = 1, .global = {1}, .local_bytes = 1 << 30);
    if (backend_of(the.device) == FALX_BACKEND_HIP)
        BAD_RANGE("work-items in dimension 0", .dims = 1, .global = {UINT64_C(1) << 32});
    if (backend_of(the.device) == FALX_BACKEND_CUDA)
        BAD_RANGE("work-groups in dimension 1", .dims = 2, .global = {1, 1 << 20}, .local = {1, 1});
    FAILS(launch("nothing", &(falx_range){.dims = 1, .flags = 8}, NULL, 0), FALX_ERROR_INVALID,
          "0x8");
}

TEST(the_chosen_group_always_fits)
{
    uint64_t seed = 4;
    for (int round = 0; round < 2000; round++) {
        falx_range range = {.dims = 1 + random_below(&seed, 3)};
        size_t size = 1;
        for (uint32_t d = 0; d < range.dims; d++)
            range.global[d] = (size_t)random_below(&seed, 1000) << random_below(&seed, 7);
        OK(falx_kernel_resolve_range(kernel("nothing"), &range));
        for (uint32_t d = 0; d < range.dims; d++) {
            assert_true(range.local[d] > 0 && range.global[d] % range.local[d] == 0);
            size *= range.local[d];
        }
        ASSERT_ORDERED(size, 256);
    }
    falx_range large = {.dims = 1, .global = {1 << 24}},
               tall = {.dims = 2, .global = {32, 1 << 22}};
    OK(falx_kernel_resolve_range(kernel("nothing"), &large));
    assert_int_equal(large.local[0], 256);
    OK(falx_kernel_resolve_range(kernel("nothing"), &tall));
}

TEST(a_guarded_range_gets_large_groups_for_little_padding)
{
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        falx_range range = {1 + random_below(&seed, 3), FALX_RANGE_GUARDED};
        for (uint32_t d = 0; d < range.dims; d++)
            range.global[d] = 1 + random_below(&seed, 1U << (1 + random_below(&seed, 19)));
        const falx_range given = range;
        size_t items = 1, size = 1;
        OK(falx_kernel_resolve_range(kernel("nothing"), &range));
        for (uint32_t d = 0; d < range.dims; d++) {
            assert_true(range.global[d] >= given.global[d] &&
                        range.global[d] < 2 * given.global[d]);
            assert_int_equal(range.global[d] % range.local[d], 0);
            items *= given.global[d];
            size *= range.local[d];
        }
        assert_true(items < 1 << 24 || size >= 64);
    }
    falx_range shaped = {2, FALX_RANGE_GUARDED, {1, 3}};
    OK(falx_kernel_resolve_range(kernel("shaped"), &shaped));
    assert_memory_equal(shaped.local, falx_kernel_get_info(kernel("shaped"))->required_local,
                        2 * sizeof(size_t));
}

TEST(a_required_shape_is_used_and_enforced)
{
    int *out = HOST_ARRAY(int, 32);
    OK(launch("shaped", &(falx_range){.dims = 2, .global = {8, 4}}, ARGS(PTR(out))));
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(&out[31]), 42);
    FAILS(launch("shaped", &(falx_range){2, 0, {8, 4}, {2, 2}}, ARGS(PTR(out))),
          FALX_ERROR_ND_RANGE, "4,2,1");
    FAILS(launch("shaped", ITEMS(8), ARGS(PTR(out))), FALX_ERROR_ND_RANGE, "4,2,1");
}

TEST(an_empty_range_orders_and_signals)
{
    int *out = HOST_ARRAY(int, 1);
    falx_event *written = new_event(0), *passed = new_event(FALX_EVENT_PROFILING);
    OK(falx_enqueue_kernel(new_queue(0), kernel("slow_store"), ITEMS(1),
                           ARGS(PTR(out), INT(1), SLOW), SIGNAL(written)));
    OK(falx_enqueue_kernel(the.queue, kernel("store"), &(falx_range){.dims = 2, .global = {5, 0}},
                           ARGS(PTR(out), INT(2)), AFTER(written, passed)));
    assert_int_not_equal(times_of(passed).end_ns, 0);
    assert_int_equal(value_at(out), 1);
}

TEST(a_kernel_runs_only_in_its_context)
{
    falx_queue *other = new_queue_on(new_context(the.device), the.device, 0);
    FAILS(falx_enqueue_kernel(other, kernel("nothing"), ITEMS(1), NULL, 0, NULL),
          FALX_ERROR_INVALID, "'nothing'", "another context");
    OK(falx_enqueue_kernel(other, kernel_for(other, "nothing"), ITEMS(1), NULL, 0, NULL));
}

TEST(memory_out_of_reach_is_refused)
{
    int plain = 0;
    falx_device *cpu;
    if (backend_of(the.device) != FALX_BACKEND_OPENCL)
        FAILS(launch("store", ITEMS(1), ARGS(falx_arg_cl_mem(&plain), INT(1))), BAD_ARGUMENT,
              "cl_mem");
    if (falx_device_has(the.device, FALX_ASPECT_USM_DEVICE) ||
        falx_device_select("native_cpu", &cpu))
        return;
    void *elsewhere;
    FAILS(launch("store", ITEMS(1), ARGS(PTR(&plain), INT(1))), BAD_ARGUMENT, "'out'",
          "falx_malloc");
    falx_context *context = new_context(cpu);
    OK(falx_malloc(context, cpu, FALX_MEMORY_HOST, 4, &elsewhere));
    FAILS(launch("store", ITEMS(1), ARGS(PTR(elsewhere), INT(1))), BAD_ARGUMENT, "native_cpu:0",
          "cannot reach");
    OK(falx_free(context, elsewhere));
}

/* Two queues, as each launch needs the whole device. */
TEST(resident_groups_meet_and_one_more_is_refused)
{
    size_t groups;
    if (backend_of(the.device) == FALX_BACKEND_OPENCL) {
        FAILS(falx_kernel_max_resident_groups(kernel("meet"), the.queue, 64, 0, &groups),
              FALX_ERROR_FEATURE_NOT_SUPPORTED, "opencl", "resident");
        FAILS(launch("nothing", &(falx_range){1, FALX_RANGE_RESIDENT, {1}}, NULL, 0),
              FALX_ERROR_FEATURE_NOT_SUPPORTED, "resident");
        SKIP("OpenCL has no resident launches");
    }
    OK(falx_kernel_max_resident_groups(kernel("meet"), the.queue, 64, 0, &groups));
    ASSERT_ORDERED(the.info->num_compute_units, groups);
    assert_int_equal(groups % the.info->num_compute_units, 0);
    falx_range range = {1, FALX_RANGE_RESIDENT, {64 * groups}, {64}};
    falx_queue *queues[] = {the.queue, new_queue(0)};
    int *arrived = DEVICE_ARRAY(int, 6), seen[6];
    for (size_t i = 0; i < COUNT(seen); i++)
        OK(falx_enqueue_kernel(queues[i % 2], kernel("meet"), &range,
                               ARGS(PTR(arrived + i), INT((int64_t)groups)), NULL));
    OK(falx_queue_wait(queues[1]));
    OK(falx_enqueue_copy(the.queue, seen, arrived, sizeof seen, NULL));
    OK(falx_queue_wait(the.queue));
    for (size_t i = 0; i < COUNT(seen); i++)
        assert_int_equal(seen[i], groups);

    range.global[0] += 64;
    FAILS(launch("meet", &range, ARGS(PTR(arrived), INT(1))), FALX_ERROR_ND_RANGE, "resident");
    FAILS(falx_kernel_max_resident_groups(kernel("meet"), the.queue, 0, 0, &groups),
          FALX_ERROR_ND_RANGE, "0 work-items");
}

TEST(a_parameter_takes_a_pointer_and_null_in_turn)
{
    float *x = HOST_ARRAY(float, 2);
    x[0] = 3;
    x[1] = 0;
    put_arrays();
    for (int round = 0; round < 2; round++) {
        OK(falx_enqueue_kernel(the.queue, kernel("saxpy"), ITEMS(1),
                               ARGS(REAL(2), PTR(x), PTR(x + 1), INT(1)), NULL));
        OK(falx_enqueue_kernel(the.queue, kernel("saxpy"), ITEMS(1),
                               ARGS(REAL(2), PTR(NULL), PTR(x + 1), INT(0)), NULL));
    }
    OK(falx_queue_wait(the.queue));
    get_arrays();
    assert_true(x[1] == 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(parameters_are_described),
        CASE(wrong_arguments_are_named_and_nothing_runs),
        CASE(values_must_fit_their_parameters),
        CASE(a_float_is_the_nearest_whatever_the_callers_mode),
        CASE(every_bit_of_a_pointer_reaches_the_kernel),
        CASE(bad_ranges_are_refused),
        CASE(the_chosen_group_always_fits),
        CASE(a_guarded_range_gets_large_groups_for_little_padding),
        CASE(a_required_shape_is_used_and_enforced),
        CASE(an_empty_range_orders_and_signals),
        CASE(a_kernel_runs_only_in_its_context),
        CASE(memory_out_of_reach_is_refused),
        CASE(resident_groups_meet_and_one_more_is_refused),
        CASE(a_parameter_takes_a_pointer_and_null_in_turn),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
