/* CPU programs beyond those that dlopen gets. */
#include "base/support/tuning.h"
#include "checks.h"

#include <link.h>
#include <math.h>
#include <stdlib.h>

static const char source[] = "constant int low[2] = {1, 2}, high[2] = {30, 40};"
                             "constant int *constant tables[2] = {low, high};"
                             "kernel void k(global float *y, float x) {"
                             "    size_t i = get_global_id(0);"
                             "    y[i] = tables[i % 2][i / 2] + sin(x);"
                             "    if (x == 0) printf(\"%d\", 1);"
                             "}";

static int count_library(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)library, (void)size;
    ++*(size_t *)count;
    return 0;
}

static size_t loaded_libraries(void)
{
    size_t count = 0;
    dl_iterate_phdr(count_library, &count);
    return count;
}

/* The argument is large enough for the C library's sine. */
static void run(falx_queue *queue, falx_program *program)
{
    falx_kernel *kernel;
    float y[4], x = 0x1p40F;
    const float expected[] = {1, 30, 2, 40};
    const falx_arg args[] = {falx_arg_pointer(y), falx_arg_float(x)};
    OK(falx_program_get_kernel(program, "k", &kernel));
    OK(falx_enqueue_kernel(queue, kernel, &(falx_range){.dims = 1, .global = {4}}, args, 2, NULL));
    OK(falx_queue_wait(queue));
    for (size_t i = 0; i < COUNT(y); i++)
        assert_float_equal(y[i], expected[i] + sinf(x), 1e-5);
}

TEST(any_number_of_programs_run_and_the_loaders_list_stays_short)
{
    NEED_COMPILER();
    falx_device *device;
    falx_queue *queue;
    falx_program *programs[3 * FX_CPU_LISTED_LIBRARIES];
    setenv("FALX_CC", beside_program("../bin/falx-cc"), 1);
    OK(falx_device_select("native_cpu", &device));
    OK(falx_queue_create(NULL, device, 0, &queue));
    size_t with_one = 0;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT(programs); i++) {
            OK(falx_program_build(NULL, device, FALX_LANGUAGE_OPENCL_C, source, NULL,
                                  &programs[i]));
            with_one = with_one ? with_one : loaded_libraries();
        }
        for (size_t i = 0; i < COUNT(programs); i++)
            run(queue, programs[i]);
        assert_int_equal(loaded_libraries(), with_one - 1 + FX_CPU_LISTED_LIBRARIES);
        for (size_t i = 0; i < COUNT(programs); i++)
            falx_program_release(programs[i]);
    }
    falx_queue_release(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_programs_run_and_the_loaders_list_stays_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
