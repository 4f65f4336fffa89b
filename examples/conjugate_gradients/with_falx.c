/* Conjugate gradients on a small system, where launches cost more than the kernels. It solves by
 * plain launches, and then by replaying a graph. with_driver.c is the same on CUDA's driver API.
 *
 *     examples/conjugate_gradients [SELECTOR]
 */
#include "../common.h"
#include "conjugate_gradients_kernels.h"
#include "problem.h"

static falx_queue *queue;
static falx_kernel *begin, *apply, *advance, *turn;
static falx_graph *batch;
static float *r, *p, *q, *pq, *rr[2];

#define POINTER falx_arg_pointer
#define LAUNCH(kernel, ...)                                                                        \
    launch(kernel, (falx_arg[]){__VA_ARGS__}, sizeof((falx_arg[]){__VA_ARGS__}) / sizeof(falx_arg))
#define ADVANCE_ARGS(x, i)                                                                         \
    POINTER(x), POINTER(r), POINTER(p), POINTER(q), POINTER(pq), POINTER(rr[(i) % 2]),             \
        POINTER(rr[1 - (i) % 2])

static void launch(falx_kernel *kernel, const falx_arg *args, size_t count)
{
    static const falx_range range = {.dims = 1, .global = {CELLS}, .local = {GROUP}};
    check(falx_enqueue_kernel(queue, kernel, &range, args, count, NULL));
}

static void iterate(float *x)
{
    for (size_t i = 0; i < BATCH; i++) {
        LAUNCH(apply, POINTER(q), POINTER(p), POINTER(pq));
        LAUNCH(advance, ADVANCE_ARGS(x, i));
        LAUNCH(turn, POINTER(p), POINTER(r), POINTER(rr[i % 2]), POINTER(rr[1 - i % 2]));
    }
}

static float *new_zeros(size_t bytes)
{
    void *memory;
    check(falx_enqueue_malloc(queue, NULL, bytes, &memory, NULL));
    check(falx_enqueue_fill(queue, memory, "", 1, bytes, NULL));
    return memory;
}

static int solve(float *solution, const float *b, bool replays)
{
    /* The pool has this ready from the second solution on. */
    float *x = new_zeros(GRID_BYTES), sums[GROUPS];
    check(falx_enqueue_copy_strided(queue, r + FIRST_CELL, b, ROW_BYTES,
                                    &(falx_stride){SIDE, PITCH_BYTES, ROW_BYTES}, 1, NULL));
    LAUNCH(begin, POINTER(p), POINTER(r), POINTER(rr[0]));
    for (size_t i = 0; replays && i < BATCH; i++)
        check(falx_graph_set_args(batch, 3 * i + 1, (falx_arg[]){ADVANCE_ARGS(x, i)}, 7));

    int iterations = 0;
    do {
        if (replays)
            check(falx_enqueue_graph(queue, batch, NULL));
        else
            iterate(x);
        check(falx_enqueue_copy(queue, sums, rr[0], SUMS_BYTES, NULL));
        check(falx_queue_wait(queue));
    } while ((iterations += BATCH) < MOST_ITERATIONS && !has_converged(sums));

    check(falx_enqueue_copy_strided(queue, solution, x + FIRST_CELL, ROW_BYTES,
                                    &(falx_stride){SIDE, ROW_BYTES, PITCH_BYTES}, 1, NULL));
    check(falx_enqueue_free(queue, x, NULL));
    check(falx_queue_wait(queue));
    return iterations;
}

int main(int argc, char **argv)
{
    falx_device *device;
    falx_program *program;
    check(falx_device_select(argc > 1 ? argv[1] : NULL, &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    check(falx_program_load(NULL, device, conjugate_gradients_kernels,
                            sizeof conjugate_gradients_kernels, &program));
    check(falx_program_get_kernel(program, "begin", &begin));
    check(falx_program_get_kernel(program, "apply", &apply));
    check(falx_program_get_kernel(program, "advance", &advance));
    check(falx_program_get_kernel(program, "turn", &turn));
    r = new_zeros(GRID_BYTES);
    p = new_zeros(GRID_BYTES);
    q = new_zeros(GRID_BYTES);
    pq = new_zeros(SUMS_BYTES);
    rr[0] = new_zeros(SUMS_BYTES);
    rr[1] = new_zeros(SUMS_BYTES);

    /* Recording runs nothing, so each solution can give the graph its own x later. */
    check(falx_graph_create(NULL, device, 0, &batch));
    check(falx_graph_begin_recording(batch, queue));
    iterate(NULL);
    check(falx_graph_end_recording(batch, queue));

    puts(falx_device_get_info(device)->name);
    report("falx, launches", solve, false);
    report("falx, a graph", solve, true);
    falx_graph_release(batch);
    falx_program_release(program);
    falx_queue_release(queue);
    return 0;
}
