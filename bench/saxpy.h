/* Times saxpy through falx and through a peer, in turns, and checks both results. */
#ifndef BENCH_SAXPY_H
#define BENCH_SAXPY_H

#include "common.h"

#define SAXPY_A 2.0F
#define SAXPY_X 1.5F
#define SAXPY_Y 1.0F

/* Its arrays start with SAXPY_X and SAXPY_Y in every element. */
typedef struct peer {
    const char *name;
    /* Runs once, and gives the nanoseconds between the kernel's own start and end. */
    double (*run)(void);
    void (*read_y)(float *into);
} peer;

/* Prints both medians and their ratio. `file` holds the kernel. Gives the exit status. */
int compare_saxpy(const char *selector, const char *file, size_t count, const peer *other);

#endif
