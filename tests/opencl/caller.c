/* The thread that starts a real driver for the CPU passes nothing on to its kernels. */
#include "fixture.h"

#include <dirent.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static bool starter_was_left_alone;

static void leave_the_defaults(void)
{
    fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO);
}

static bool has_left_the_defaults(void)
{
    return fegetround() == FE_DOWNWARD && fegetexcept() == FE_DIVBYZERO;
}

static void *start_the_driver(void *unused)
{
    cpu_set_t one, afterwards;
    falx_device *device;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    leave_the_defaults();
    falx_status status = falx_device_select("opencl", &device);
    sched_getaffinity(0, sizeof afterwards, &afterwards);
    starter_was_left_alone =
        status == FALX_OK && CPU_EQUAL(&one, &afterwards) && has_left_the_defaults();
    return unused;
}

TEST(the_drivers_threads_have_all_cores)
{
    cpu_set_t all, its;
    sched_getaffinity(0, sizeof all, &all);
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        fail_at(__FILE__, __LINE__, "the threads cannot be listed");
    for (const struct dirent *thread; (thread = readdir(threads));)
        if (sched_getaffinity((pid_t)strtol(thread->d_name, NULL, 10), sizeof its, &its) == 0)
            assert_true(CPU_EQUAL(&its, &all));
    closedir(threads);
    assert_true(starter_was_left_alone);
}

TEST(a_kernel_neither_traps_nor_rounds_as_its_caller_does)
{
    const char *source = "kernel void k(global float *x) { x[0] /= x[1]; x[2] += x[3]; }";
    falx_program *program;
    falx_kernel *divide;
    OK(falx_program_build(the.context, the.device, FALX_LANGUAGE_OPENCL_C, source, NULL, &program));
    OK(falx_program_get_kernel(program, "k", &divide));
    float *cells = DEVICE_ARRAY(float, 4), numbers[] = {1, 0, 1, -0x1p-30F};
    OK(falx_enqueue_copy(the.queue, cells, numbers, sizeof numbers, NULL));

    leave_the_defaults();
    OK(falx_enqueue_kernel(the.queue, divide, ITEMS(1), ARGS(PTR(cells)), NULL));
    OK(falx_enqueue_copy(the.queue, numbers, cells, sizeof numbers, NULL));
    OK(falx_queue_wait(the.queue));
    bool was_left_alone = has_left_the_defaults();
    fesetenv(FE_DFL_ENV);

    assert_true(was_left_alone && isinf(numbers[0]) && numbers[2] == 1);
    falx_program_release(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_drivers_threads_have_all_cores),
        CASE(a_kernel_neither_traps_nor_rounds_as_its_caller_does),
    };
    pthread_t starter;
    if (pthread_create(&starter, NULL, start_the_driver, NULL) != 0)
        return 1;
    pthread_join(starter, NULL);
    return run_on_devices("opencl", tests, COUNT(tests));
}
