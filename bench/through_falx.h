/* What falx's files share. */
#ifndef BENCH_THROUGH_FALX_H
#define BENCH_THROUGH_FALX_H

#include "bench/operations.h"
#include "contestant.h"

void check(falx_status status);
/* falx_graphs.c: they end with an entry that has no name, and need a program of graphs.cl. */
const operation *graph_operations(falx_program *program, falx_device *device);
/* under_load.c: the operations that only falx is asked for, named as in "queues=100". */
double time_under_load(const operations_rig *rig, const char *name, size_t count);

#endif
