/* The operations that `falx bench` and the benchmarks measure. docs/performance.md defines them. */
#ifndef CLI_BENCH_OPERATIONS_H
#define CLI_BENCH_OPERATIONS_H

#include <falx/falx.h>

typedef struct operations_rig {
    falx_queue *queues[2];
    falx_event *events[2], *tags[2];
    falx_kernel *nothing;
} operations_rig;

typedef struct operation {
    const char *name, *meaning;
    falx_status (*run)(const operations_rig *rig);
} operation;

/* Ends with an entry that has no name. */
extern const operation operations[];

/* `program` has an empty kernel named `nothing`, and is of the device's default context. */
falx_status operations_open(falx_device *device, falx_program *program, operations_rig *rig);
void operations_close(const operations_rig *rig);
/* The time for each of `count` in a row, with that for the queues to drain. */
falx_status operations_time(const operations_rig *rig, const operation *which, size_t count,
                            double *ns);

#endif
