/* What the two solvers share: the systems, the check of a solution, and the timing. */
#ifndef EXAMPLE_PROBLEM_H
#define EXAMPLE_PROBLEM_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SIDE = 64,
    PITCH = SIDE + 2,
    FIRST_CELL = PITCH + 1,
    CELLS = SIDE * SIDE,
    GROUP = 256,
    GROUPS = CELLS / GROUP,
    BATCH = 20, /* iterations between two looks at the residual; an even number */
    MOST_ITERATIONS = 1000,
    SYSTEMS = 21
};

#define ROW_BYTES (SIDE * sizeof(float))
#define PITCH_BYTES (PITCH * sizeof(float))
#define GRID_BYTES (PITCH * PITCH_BYTES)
#define SUMS_BYTES (GROUPS * sizeof(float))

static inline bool has_converged(const float *sums)
{
    float total = 0;
    for (int i = 0; i < GROUPS; i++)
        total += sums[i];
    return total < 1e-8F * CELLS;
}

static inline float value_at(const float *x, int row, int column)
{
    return row >= 0 && row < SIDE && column >= 0 && column < SIDE ? x[row * SIDE + column] : 0;
}

static inline bool is_solution(const float *x, const float *b)
{
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            float around = value_at(x, row - 1, column) + value_at(x, row + 1, column) +
                           value_at(x, row, column - 1) + value_at(x, row, column + 1);
            if (!(fabsf(4 * x[row * SIDE + column] - around - b[row * SIDE + column]) < 0.01F))
                return false;
        }
    }
    return true;
}

static inline int compare_times(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* `solve` gives the number of its iterations. This prints the median time of one, by the host's
 * clock, with all that a solution takes. */
static inline void report(const char *way, int (*solve)(float *x, const float *b, bool replays),
                          bool replays)
{
    static float x[CELLS], b[CELLS];
    double microseconds[SYSTEMS];
    int iterations = 0;
    for (int system = 0; system < SYSTEMS; system++) {
        for (int i = 0; i < CELLS; i++)
            b[i] = sinf((float)(i * (system + 1) % 97)) + (float)(i % 3 == 0);
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        iterations = solve(x, b, replays);
        clock_gettime(CLOCK_MONOTONIC, &end);
        if (!is_solution(x, b)) {
            fprintf(stderr, "%s: system %d is not solved\n", way, system);
            exit(1);
        }
        microseconds[system] = ((double)(end.tv_sec - start.tv_sec) * 1e6 +
                                (double)(end.tv_nsec - start.tv_nsec) / 1e3) /
                               iterations;
    }
    qsort(microseconds, SYSTEMS, sizeof *microseconds, compare_times);
    printf("%-24s %6.2f us an iteration; the last system took %d\n", way, microseconds[SYSTEMS / 2],
           iterations);
}

#endif
