/* How tests steer the stand-in libcuda. They look `stand_in_cuda` up with dlsym, and so also learn
 * whether the driver is real.
 *
 * The stand-in proves falx's logic, not NVIDIA's behaviour. It aborts on what the driver API
 * forbids. It cannot run PTX: for each kernel it runs the CPU code of the same name from the
 * tests' bundle. STAND_IN_CUDA_DEVICES sets the number of devices (1), and STAND_IN_CUDA_DRIFT_PPM
 * how fast their clock gains on the host's (12). STAND_IN_CUDA_INIT_ERROR makes cuInit fail. */
#ifndef STAND_IN_CUDA_CONTROL_H
#define STAND_IN_CUDA_CONTROL_H

#include <stdint.h>

enum {
    STAND_IN_SMS = 12
};

typedef struct stand_in_counts {
    long contexts, streams, events, allocations, modules; /* alive */
    long calls;                                           /* that can be made to fail */
} stand_in_counts;

typedef struct stand_in_control {
    stand_in_counts (*count)(void);
    /* Moves the devices' clock alone, as suspending the host does. */
    void (*step_clock)(uint64_t ns);
    /* Makes the call with this number, counted from 1, fail with CUDA_ERROR_UNKNOWN. */
    void (*fail_call)(long number);
} stand_in_control;

#endif
