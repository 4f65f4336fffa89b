/* Two queues take turns on one array, ordered by a single event that is signalled again and again.
 *
 * Usage: cross_queue [SAXPY.falx] */
#include "common.h"

enum {
    COUNT = 1 << 20,
    TURNS = 10
};

int main(int argc, char **argv)
{
    falx_device *device;
    falx_queue *queues[2];
    falx_event *turn;
    falx_kernel *saxpy;
    float *y, result, one = 1;
    check(falx_device_select(NULL, &device));
    check(falx_queue_create(NULL, device, 0, &queues[0]));
    check(falx_queue_create(NULL, device, 0, &queues[1]));
    falx_context *context = falx_queue_context(queues[0]);
    falx_program *program = open_saxpy(queues[0], argc > 1 ? argv[1] : NULL);
    check(falx_program_get_kernel(program, "saxpy", &saxpy));
    check(falx_event_create(context, 0, &turn));
    check(falx_malloc(context, device, FALX_MEMORY_DEVICE, COUNT * sizeof *y, (void **)&y));
    check(falx_enqueue_fill(queues[0], y, &one, sizeof one, COUNT, NULL));

    /* Each turn doubles y. A wait takes the event's signal as it is at that call. */
    const falx_range range = {.dims = 1, .global = {COUNT}};
    const falx_arg args[] = {falx_arg_float(1), falx_arg_pointer(y), falx_arg_pointer(y)};
    for (int i = 0; i < TURNS; i++) {
        check(falx_enqueue_wait_event(queues[i % 2], turn));
        check(falx_enqueue_kernel(queues[i % 2], saxpy, &range, args, 3, NULL));
        check(falx_enqueue_signal_event(queues[i % 2], turn));
    }
    /* A command can also wait and signal by itself. */
    const falx_order order = {.after = &turn, .after_count = 1, .signal = turn};
    check(falx_enqueue_copy(queues[0], &result, &y[COUNT - 1], sizeof result, &order));
    check(falx_event_wait(turn));
    printf("%s doubled 1 to %g in %d turns\n", falx_device_get_info(device)->selector, result,
           TURNS);

    check(falx_free(context, y));
    falx_event_release(turn);
    falx_program_release(program);
    falx_queue_release(queues[0]);
    falx_queue_release(queues[1]);
    return result == 1 << TURNS ? 0 : 1;
}
