/* How tests steer a stand-in driver. They look `stand_in_controls` up in its library, and so also
 * learn whether a driver is real.
 *
 * The stand-ins prove falx's logic, not a vendor's behaviour. They abort on what their interfaces
 * forbid. They cannot run device code: for each kernel they run its twin, the CPU code of the same
 * name from the tests' bundle. Each one's header lists the variables that shape it. */
#ifndef STAND_IN_CONTROL_H
#define STAND_IN_CONTROL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    STAND_IN_SMS = 12 /* and the most groups of a cooperative launch, in any stand-in */
};

typedef struct stand_in_counts {
    long contexts, streams, events, allocations, modules; /* alive */
    long calls;                                           /* that can be made to fail */
    long left_behind;                                     /* in Level Zero's destroyed contexts */
    long patterns; /* of fills, which Level Zero's lists keep */
    long prefetched_bytes;
    long graphs; /* alive, on CUDA */
    long graphs_made, graph_launches, early_edges;
    long probes; /* launches of falx's own kernels, on CUDA */
} stand_in_counts;

typedef struct stand_in_control {
    stand_in_counts (*count)(void);
    /* Moves the devices' clock alone, as suspending the host does. */
    void (*step_clock)(uint64_t ns);
    /* Makes the call with this number, counted from 1, fail with an error that says nothing. */
    void (*fail_call)(long number);
    uint64_t (*read_clock)(void);
    /* While this is on no stream moves, as when someone's kernel fills the device. */
    void (*occupy)(bool is_on);
} stand_in_control;

#endif
