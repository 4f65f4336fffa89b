/* A heat solver under MPI. Each rank has a strip of the plate on its own device. While one queue
 * updates the inside of the strip, the other updates its two edge rows and swaps them with the
 * neighbours'. Three events, signalled again in every step, keep the two in order.
 *
 *     FALX_TRACE=rank%r.json mpirun -n 4 examples/heat [SELECTOR]
 *     falx trace merge all.json rank*.json
 */
#include "common.h"
#include "heat_kernels.h"

#include <math.h>
#include <mpi.h>
#include <string.h>

enum {
    SIZE = 1024,
    PITCH = SIZE + 2,
    STEPS = 100
};

#define ROW_BYTES (PITCH * sizeof(float))

typedef struct strip {
    int first_row, rows;
    int neighbours[2]; /* above and below */
    falx_kernel *diffuse;
    falx_queue *inside, *edges;
    falx_event *inside_done, *edges_done, *edges_on_host;
    float *fields[2]; /* on the device, with a row of the neighbour's above and below */
    float *staging;   /* two rows to send, and two received */
} strip;

static float *row_of(float *field, int row)
{
    return field + (ptrdiff_t)row * PITCH;
}

/* Hot stripes that cross every border between ranks. The plate's rim is cold. */
static float *new_plate(void)
{
    float *plate = calloc(SIZE + 2, ROW_BYTES);
    if (!plate)
        exit(1);
    for (int y = 1; y <= SIZE; y++)
        for (int x = 1; x <= SIZE; x++)
            row_of(plate, y)[x] = (x + 3 * y) / 16 % 2 ? 100 : 0;
    return plate;
}

static void open_strip(strip *own, falx_device *device, float *plate)
{
    falx_program *program;
    check(falx_program_load(NULL, device, heat_kernels, sizeof heat_kernels, &program));
    check(falx_program_get_kernel(program, "diffuse", &own->diffuse));
    check(falx_queue_create(NULL, device, 0, &own->inside));
    check(falx_queue_create(NULL, device, 0, &own->edges));
    falx_context *context = falx_queue_context(own->inside);
    check(falx_event_create(context, 0, &own->inside_done));
    check(falx_event_create(context, 0, &own->edges_done));
    check(falx_event_create(context, 0, &own->edges_on_host));

    /* Copies to pinned memory do not hold up the host. */
    if (falx_malloc(NULL, device, FALX_MEMORY_HOST, 4 * ROW_BYTES, (void **)&own->staging) !=
            FALX_OK &&
        !(own->staging = malloc(4 * ROW_BYTES)))
        exit(1);
    memset(own->staging, 0, 4 * ROW_BYTES);
    size_t bytes = (size_t)(own->rows + 2) * ROW_BYTES;
    for (int i = 0; i < 2; i++) {
        check(falx_malloc(NULL, device, FALX_MEMORY_DEVICE, bytes, (void **)&own->fields[i]));
        check(falx_enqueue_copy(own->inside, own->fields[i], row_of(plate, own->first_row - 1),
                                bytes, NULL));
    }
    check(falx_queue_wait(own->inside));
}

static void diffuse(const strip *own, falx_queue *queue, int step, int first_row, int stride,
                    int rows, falx_event *done)
{
    const falx_arg args[] = {falx_arg_pointer(own->fields[step % 2]),
                             falx_arg_pointer(own->fields[1 - step % 2]), falx_arg_int(first_row),
                             falx_arg_int(stride)};
    const falx_range range = {.dims = 2, .global = {SIZE, (size_t)rows}};
    check(falx_enqueue_kernel(queue, own->diffuse, &range, args, 4, &(falx_order){.signal = done}));
}

static void take_step(const strip *own, int step)
{
    float *after = own->fields[1 - step % 2];
    const int edge_rows[] = {1, own->rows}, halo_rows[] = {0, own->rows + 1};

    /* A wait holds on to the event's signal of the step before, so both may be signalled again. */
    check(falx_enqueue_wait_event(own->edges, own->inside_done));
    check(falx_enqueue_wait_event(own->inside, own->edges_done));
    diffuse(own, own->edges, step, 1, own->rows - 1, 2, own->edges_done);
    for (int side = 0; side < 2; side++)
        check(falx_enqueue_copy(own->edges, row_of(own->staging, side),
                                row_of(after, edge_rows[side]), ROW_BYTES, NULL));
    check(falx_enqueue_signal_event(own->edges, own->edges_on_host));
    diffuse(own, own->inside, step, 2, 1, own->rows - 2, own->inside_done);

    /* The inside goes on meanwhile. */
    check(falx_event_wait(own->edges_on_host));
    for (int side = 0; side < 2; side++)
        MPI_Sendrecv(row_of(own->staging, side), PITCH, MPI_FLOAT, own->neighbours[side], 0,
                     row_of(own->staging, 3 - side), PITCH, MPI_FLOAT, own->neighbours[1 - side], 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int side = 0; side < 2; side++)
        check(falx_enqueue_copy(own->edges, row_of(after, halo_rows[side]),
                                row_of(own->staging, 2 + side), ROW_BYTES, NULL));
}

/* The same steps in plain C, which must give the same bits. */
static bool is_right(const float *result)
{
    float *plates[] = {new_plate(), new_plate()};
    for (int step = 0; step < STEPS; step++) {
        for (int y = 1; y <= SIZE; y++) {
            const float *at = row_of(plates[step % 2], y);
            for (int x = 1; x <= SIZE; x++) {
                float around = (at[x - 1] + at[x + 1]) + (at[x - PITCH] + at[x + PITCH]);
                row_of(plates[1 - step % 2], y)[x] = fmaf(0.2F, around, 0.2F * at[x]);
            }
        }
    }
    bool same = true;
    for (int i = 0; i < (SIZE + 2) * PITCH; i++)
        same &= result[i] == plates[STEPS % 2][i];
    free(plates[0]);
    free(plates[1]);
    return same;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (SIZE % ranks != 0 || SIZE / ranks < 2) {
        fprintf(stderr, "the number of ranks must divide %d\n", SIZE / 2);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    strip own = {
        1 + rank * (SIZE / ranks),
        SIZE / ranks,
        {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL}};
    falx_device *device;
    float *plate = new_plate();
    check(falx_device_select_for_local_rank(argc > 1 ? argv[1] : NULL, &device));
    printf("rank %d has %s\n", rank, falx_device_get_info(device)->selector);
    open_strip(&own, device, plate);

    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    for (int step = 0; step < STEPS; step++)
        take_step(&own, step);
    check(falx_queue_wait(own.edges));
    check(falx_queue_wait(own.inside));
    double seconds = MPI_Wtime() - began;

    float *result = row_of(plate, own.first_row);
    check(falx_enqueue_copy(own.inside, result, row_of(own.fields[STEPS % 2], 1),
                            (size_t)own.rows * ROW_BYTES, NULL));
    check(falx_queue_wait(own.inside));
    MPI_Gather(rank == 0 ? MPI_IN_PLACE : result, own.rows * PITCH, MPI_FLOAT, row_of(plate, 1),
               own.rows * PITCH, MPI_FLOAT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    bool is_wrong = rank == 0 && !is_right(plate);
    if (rank == 0)
        printf("%d steps took %.1f ms, and the field is %s that of a serial solver\n", STEPS,
               1e3 * seconds, is_wrong ? "NOT" : "exactly");
    free(plate);
    return is_wrong;
}
