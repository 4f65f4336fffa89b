#include "saxpy.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WARM_UPS = 5,
    RUNS = 101
};

static double report(const char *name, double *times, const float *y, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (y[i] != SAXPY_Y + (WARM_UPS + RUNS) * SAXPY_A * SAXPY_X)
            die("wrong result at this element", (long)i);
    double median = sort_for_median(times, RUNS);
    printf("%-8s median %8.1f us, quartiles %.1f to %.1f, %.0f GB/s\n", name, median / 1e3,
           times[RUNS / 4] / 1e3, times[3 * RUNS / 4] / 1e3, 12.0 * (double)count / median);
    return median;
}

static float *filled_array(falx_queue *queue, size_t count, float value)
{
    void *array;
    check(falx_malloc(NULL, falx_queue_device(queue), FALX_MEMORY_DEVICE, count * sizeof value,
                      &array));
    check(falx_enqueue_fill(queue, array, &value, sizeof value, count, NULL));
    return array;
}

int compare_saxpy(const char *selector, const char *file, size_t count, const peer *other)
{
    falx_device *device;
    falx_queue *queue;
    falx_program *program;
    falx_kernel *kernel;
    falx_event *event;
    check(falx_device_select(selector, &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    check(falx_program_open(NULL, device, file, NULL, &program));
    check(falx_program_get_kernel(program, "saxpy", &kernel));
    check(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &event));
    float *x = filled_array(queue, count, SAXPY_X), *y = filled_array(queue, count, SAXPY_Y);
    const falx_arg args[] = {falx_arg_float(SAXPY_A), falx_arg_pointer(x), falx_arg_pointer(y)};

    double own_times[WARM_UPS + RUNS], other_times[WARM_UPS + RUNS];
    for (int i = 0; i < WARM_UPS + RUNS; i++) {
        falx_times times;
        check(falx_enqueue_kernel(queue, kernel, &(falx_range){.dims = 1, .global = {count}}, args,
                                  3, &(falx_order){.signal = event}));
        check(falx_event_get_times(event, &times));
        own_times[i] = (double)(times.end_ns - times.start_ns);
        other_times[i] = other->run();
    }

    const falx_device_info *info = falx_device_get_info(device);
    float *result = malloc(count * sizeof *result);
    if (!result)
        die("out of memory", 0);
    printf("saxpy on %zu floats, %d runs, on %s with %zu compute units\n", count, RUNS, info->name,
           info->num_compute_units);
    check(falx_enqueue_copy(queue, result, y, count * sizeof *result, NULL));
    check(falx_queue_wait(queue));
    double own = report("falx", own_times + WARM_UPS, result, count);
    other->read_y(result);
    double theirs = report(other->name, other_times + WARM_UPS, result, count);
    printf("falx takes %.3f times as long as %s\n", own / theirs, other->name);
    free(result);
    return 0;
}
