/* Building and loading. */
#include "fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static falx_status build(const char *source, const char *options, falx_program **program)
{
    return falx_program_build(NULL, the.device, FALX_LANGUAGE_OPENCL_C, source, options, program);
}

TEST(kernels_are_found_by_name_and_position)
{
    falx_kernel *found;
    size_t count = 0;
    for (falx_kernel *at; (at = falx_program_kernel_at(the.program, count)); count++) {
        OK(falx_program_get_kernel(the.program, falx_kernel_get_info(at)->name, &found));
        assert_ptr_equal(found, at);
    }
    ASSERT_ORDERED(20, count);
    FAILS(falx_program_get_kernel(the.program, "saxby", &found), FALX_ERROR_NOT_FOUND, "'saxby'",
          "saxpy");
    FAILS(falx_program_get_kernel(the.program, NULL, &found), FALX_ERROR_INVALID, "name one");
}

TEST(source_builds_with_options)
{
    NEED_COMPILER();
    falx_program *program;
    falx_kernel *only;
    int *out = HOST_ARRAY(int, 1);
    OK(build("kernel void store(global int *out, int value) { *out = SCALE(value); }",
             "-D 'SCALE(x)=(x + 0 * sizeof \"$(false); `false`\")' -cl-mad-enable", &program));
    OK(falx_program_get_kernel(program, NULL, &only));
    OK(falx_enqueue_kernel(the.queue, only, ITEMS(1), ARGS(PTR(out), INT(6)), NULL));
    falx_program_release(program);
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(out), 6);
}

TEST(a_build_that_succeeds_keeps_its_warnings)
{
    NEED_COMPILER();
    assert_string_equal(falx_program_build_log(the.program), "");
    /* The second comes from the cache. */
    for (int i = 0; i < 2; i++) {
        falx_program *program;
        OK(build("#warning mind the gap\nkernel void store(global int *out, int value) {}", NULL,
                 &program));
        assert_non_null(strstr(falx_program_build_log(program), "mind the gap"));
        falx_program_release(program);
    }
}

/* Some drivers rename what is called like a built-in function. */
static void check_built_in_names(falx_program *program)
{
    static const char *const names[] = {"mix", "normalize", "_cl_step"};
    int *out = HOST_ARRAY(int, 1 + COUNT(names));
    for (size_t i = 0; i < COUNT(names); i++) {
        falx_kernel *found;
        OK(falx_program_get_kernel(program, names[i], &found));
        const falx_kernel_info *info = falx_kernel_get_info(found);
        assert_string_equal(info->name, names[i]);
        assert_string_equal(info->params[0]->name, "dot");
        assert_string_equal(info->params[1]->name, "length");
        /* With tokens, this offset takes a second entry that calls the kernel. */
        OK(falx_enqueue_kernel(the.queue, found, ITEMS(1), ARGS(PTR(out + 1 + i), INT(10)), NULL));
        OK(falx_queue_wait(the.queue));
        assert_int_equal(value_at(out + 1 + i), 11 + i);
    }
    falx_program_release(program);
}

TEST(names_of_built_in_functions_may_be_used)
{
    NEED_COMPILER();
    if (the.stand_in)
        SKIP("a stand-in runs only the kernels of the tests' bundle");
    falx_program *program;
    OK(falx_program_open(NULL, the.device, beside_program("names.cl"), NULL, &program));
    check_built_in_names(program);
    OK(falx_program_open(NULL, the.device, beside_program("names.falx"), NULL, &program));
    check_built_in_names(program);
}

TEST(build_errors_carry_the_log)
{
    NEED_COMPILER();
    falx_program *program = NULL;
    FAILS(build("kernel void k(void)\n{\n  oops;\n}", NULL, &program), FALX_ERROR_BUILD, ":3:3",
          "'oops'");
    FAILS(build("", "-o /dev/null", &program), FALX_ERROR_BUILD,
          "'-o' is not an OpenCL build option");
    FAILS(build("", "-D'A", &program), FALX_ERROR_BUILD, "quote");
    assert_null(program);
}

TEST(building_works_while_sigchld_is_ignored)
{
    NEED_COMPILER();
    falx_program *program = NULL, *refused;
    signal(SIGCHLD, SIG_IGN);
    falx_status good = build("kernel void nothing(void) {}", NULL, &program);
    falx_status bad = build("oops", NULL, &refused);
    signal(SIGCHLD, SIG_DFL);
    falx_program_release(program);
    assert_int_equal(good, FALX_OK);
    FAILS(bad, FALX_ERROR_BUILD, "oops");
}

TEST(other_languages_and_files_are_refused)
{
    falx_program *program;
    bool is_hip = backend_of(the.device) == FALX_BACKEND_HIP;
    FAILS(falx_program_build(NULL, the.device, is_hip ? FALX_LANGUAGE_CUDA : FALX_LANGUAGE_HIP, "",
                             NULL, &program),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, is_hip ? "CUDA" : "HIP", the.info->selector);
    FAILS(falx_program_open(NULL, the.device, "/no/such.cl", NULL, &program), FALX_ERROR_NOT_FOUND,
          "/no/such.cl");
    FAILS(falx_program_open(NULL, the.device, beside_program("kernels.falx"), "-DX", &program),
          FALX_ERROR_INVALID, "no effect");
    FAILS(falx_program_load(NULL, the.device, "hello", 5, &program), FALX_ERROR_INVALID,
          "not a falx bundle");
    FAILS(falx_program_load(NULL, the.device, "", 0, &program), FALX_ERROR_INVALID, "0 bytes");
}

TEST(a_damaged_bundle_is_refused)
{
    static char bytes[4 << 20];
    FILE *file = fopen(beside_program("kernels.falx"), "rb");
    if (!file)
        fail_at(__FILE__, __LINE__, "the bundle is missing");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    falx_program *program;
    for (size_t length = 1; length < size; length = 2 * length + 1)
        FAILS(falx_program_load(NULL, the.device, bytes, length, &program), FALX_ERROR_INVALID,
              "truncated");
    bytes[5000] ^= 1;
    FAILS(falx_program_load(NULL, the.device, bytes, size, &program), FALX_ERROR_INVALID,
          "checksum");
    bytes[5000] ^= 1;
    OK(falx_program_load(NULL, the.device, bytes, size, &program));
    falx_program_release(program);
    bytes[8] = 9;
    FAILS(falx_program_load(NULL, the.device, bytes, size, &program),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, "version 9", "upgrade");
}

/* With the gate closed, a release that waited would never return. */
TEST(everything_may_be_released_in_flight)
{
    for (int is_kernel = 0; is_kernel < 2; is_kernel++) {
        falx_program *program;
        falx_kernel *store;
        falx_queue *queue;
        falx_event *unwanted, *done = new_event(0);
        int *out = HOST_ARRAY(int, 1);
        OK(falx_program_open(NULL, the.device, beside_program("kernels.falx"), NULL, &program));
        OK(falx_program_get_kernel(program, "store", &store));
        OK(falx_queue_create(NULL, the.device, 0, &queue));
        OK(falx_event_create(the.context, FALX_EVENT_PROFILING, &unwanted));
        gate *closed = (is_kernel ? enqueue_device_gate : enqueue_gate)(queue, NULL);
        OK(falx_enqueue_kernel(queue, store, ITEMS(1), ARGS(PTR(out), INT(3)), SIGNAL(unwanted)));
        OK(falx_enqueue_signal_event(queue, done));
        falx_event_release(unwanted);
        falx_program_release(program);
        falx_queue_release(queue);
        open_gate(closed);
        OK(falx_event_wait(done));
        assert_int_equal(value_at(out), 3);
    }
}

TEST(a_launch_outlives_its_program_and_the_next_load)
{
    int *out = HOST_ARRAY(int, 1);
    for (int round = 1; round <= 3; round++) {
        falx_program *program;
        falx_kernel *slow;
        OK(falx_program_open(NULL, the.device, beside_program("kernels.falx"), NULL, &program));
        OK(falx_program_get_kernel(program, "slow_store", &slow));
        for (int i = 0; i < 5; i++)
            OK(falx_enqueue_kernel(the.queue, slow, ITEMS(1), ARGS(PTR(out), INT(round), SLOW),
                                   NULL));
        falx_program_release(program);
    }
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(out), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(kernels_are_found_by_name_and_position),
        CASE(source_builds_with_options),
        CASE(names_of_built_in_functions_may_be_used),
        CASE(a_build_that_succeeds_keeps_its_warnings),
        CASE(build_errors_carry_the_log),
        CASE(building_works_while_sigchld_is_ignored),
        CASE(other_languages_and_files_are_refused),
        CASE(a_damaged_bundle_is_refused),
        CASE(everything_may_be_released_in_flight),
        CASE(a_launch_outlives_its_program_and_the_next_load),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
