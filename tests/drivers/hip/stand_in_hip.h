/* A stand-in libamdhip64, built from AMD's header. It checks HIP's own rules, and forwards the work
 * to libcuda, which may be the real one or its stand-in. In place of a code object's kernels it
 * runs the PTX of the same names from the tests' bundle.
 *
 * STAND_IN_HIP_TARGET ("gfx942:sramecc+:xnack-") sets the devices' target, STAND_IN_HIP_UNITS their
 * multiprocessor count (that of CUDA), STAND_IN_HIP_INTEGRATED (0) whether they are integrated,
 * STAND_IN_HIP_VERSION the runtime's version (50700000), and STAND_IN_HIP_FUNCTION (0) their
 * function on the PCI bus.
 *
 * It has the faults that AMD's source shows in any release from 5.6 to 6.2, all at once. */
#ifndef STAND_IN_HIP_H
#define STAND_IN_HIP_H

#include "cuda_extras.h"
#include "stand_in.h"

#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier): the header asks for it
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

/* Newer than the header. */
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned x, unsigned y,
                                            unsigned z, unsigned local_x, unsigned local_y,
                                            unsigned local_z, unsigned bytes, hipStream_t stream,
                                            void **args);
#pragma GCC visibility pop

enum {
    LOCAL_BYTES = 64 * 1024
};

typedef struct cuda_driver {
#define MEMBER(required, name, parameters) CUresult(*name) parameters;
    FX_CUDA_FUNCTIONS(MEMBER)
    TEST_CUDA_FUNCTIONS(MEMBER)
#undef MEMBER
} cuda_driver;

extern cuda_driver cuda;
extern _Thread_local int current_device;
extern _Thread_local hipError_t last_error;

struct ihipStream_t {
    CUstream handle;
    int device;
    bool is_destroyed;
};

/* Forwards one call, with the current device's primary context pushed. */
#define FORWARD(function, ...)                                                                     \
    (begin_call() ? end_call(cuda.function(__VA_ARGS__)) : hipErrorUnknown)
bool begin_call(void);
hipError_t end_call(CUresult result);
/* Keeps a failure as the last error. The two interfaces share their errors' numbers. */
hipError_t note(CUresult result);

const char *target(void);
/* Checks that the stream is alive and of the current device. */
CUstream cuda_stream(hipStream_t stream);
/* How often a call has waited for the whole of each device. */
extern long synchronisations[16];
/* Fails the captures that are under way, and tells whether there are any. */
bool spoil_captures(void);

#endif
