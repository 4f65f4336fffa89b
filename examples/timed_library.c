/* A library times its kernels on a queue that it was handed, and that has no profiling.
 *
 * Usage: timed_library [SAXPY.falx] */
#include "common.h"

/* ---- The library ---- */

typedef struct solver {
    falx_queue *queue;
    falx_program *program;
    falx_kernel *saxpy;
    falx_event *start, *end; /* made once, and used for every solve */
} solver;

static solver solver_create(falx_queue *queue, const char *bundle)
{
    solver made = {queue, open_saxpy(queue, bundle), NULL, NULL, NULL};
    falx_queue_retain(queue);
    check(falx_program_get_kernel(made.program, "saxpy", &made.saxpy));
    check(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &made.start));
    check(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &made.end));
    return made;
}

/* Halves y `steps` times. Returns at once. */
static void solver_run(const solver *self, float *y, size_t count, int steps)
{
    const falx_range range = {.dims = 1, .global = {count}};
    const falx_arg args[] = {falx_arg_float(-0.5), falx_arg_pointer(y), falx_arg_pointer(y)};
    check(falx_enqueue_signal_event(self->queue, self->start));
    for (int i = 0; i < steps; i++)
        check(falx_enqueue_kernel(self->queue, self->saxpy, &range, args, 3, NULL));
    check(falx_enqueue_signal_event(self->queue, self->end));
}

/* The device time of the last run, without the caller's own work before and after it. */
static double solver_milliseconds(const solver *self)
{
    int64_t ns;
    check(falx_event_elapsed_ns(self->start, self->end, &ns));
    return (double)ns / 1e6;
}

static void solver_destroy(const solver *self)
{
    falx_event_release(self->start);
    falx_event_release(self->end);
    falx_program_release(self->program);
    falx_queue_release(self->queue);
}

/* ---- The application ---- */

int main(int argc, char **argv)
{
    const size_t count = 1 << 22;
    falx_device *device;
    falx_queue *queue;
    float *y, result = 256;
    check(falx_device_select(NULL, &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    check(falx_malloc(NULL, device, FALX_MEMORY_DEVICE, count * sizeof *y, (void **)&y));
    check(falx_enqueue_fill(queue, y, &result, sizeof result, count, NULL));

    solver library = solver_create(queue, argc > 1 ? argv[1] : NULL);
    for (int steps = 1; steps <= 4; steps *= 2) {
        solver_run(&library, y, count, steps);
        printf("%s: %.3f ms for %d step%s\n", falx_device_get_info(device)->selector,
               solver_milliseconds(&library), steps, steps > 1 ? "s" : "");
    }
    solver_destroy(&library);

    check(falx_enqueue_copy(queue, &result, y, sizeof result, NULL));
    check(falx_queue_wait(queue));
    check(falx_free(falx_queue_context(queue), y));
    falx_queue_release(queue);
    return result == 2 ? 0 : 1;
}
