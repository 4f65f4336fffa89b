/* An OpenCL 1.2 driver for the real ICD loader, built from Khronos's headers. It has
 * STAND_IN_CL_GPUS (3) GPUs, A, B and so on, each like Intel's with USM and two tiles, and then a
 * CPU, P, that has only buffers. It has no compiler, so it takes only the tests' bundles.
 *
 * It has the habits of several drivers at once: it stamps markers and barriers when they are
 * enqueued, the last release of a queue waits for its commands (AMD), and clFinish says nothing of
 * a failed one (rusticl).
 *
 * STAND_IN_CL_AMD, if set, makes the GPUs AMD's of that name, STAND_IN_CL_UNITS (448) is their
 * CL_DEVICE_MAX_COMPUTE_UNITS, and STAND_IN_CL_ERROR makes listing the devices fail.
 * STAND_IN_CL_NO_TIMER=1 takes profiling away. With STAND_IN_CL_HIGH_ADDRESSES=1, device USM has
 * addresses with the top byte set, as on Intel's cards; neither the host nor a kernel that finds
 * one in memory can follow it. */
#ifndef STAND_IN_CL_H
#define STAND_IN_CL_H

#include "stand_in.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

enum {
    LOCAL_BYTES = 64 * 1024,
    SUB_BUFFER_ALIGNMENT = 256
};

/* The loader finds the driver's functions through the start of every object. */
extern cl_icd_dispatch dispatch;

typedef struct object {
    cl_icd_dispatch *dispatch;
    long references;
} object;

// NOLINTBEGIN(bugprone-reserved-identifier): the header's own names
struct _cl_device_id {
    object base;
    long card, tile; /* -1 for the card itself */
    bool is_cpu;
};

struct _cl_context {
    object base;
    cl_device_id devices[3];
};

struct _cl_mem {
    object base;
    cl_context context;
    cl_mem parent;
    char *start;
    size_t bytes;
};

struct _cl_kernel {
    object base;
    cl_context context;
    bound_kernel bound;
    bool takes_offsets, follows_pointers;
    cl_mem buffers[64];
    size_t offsets[64];
};
// NOLINTEND(bugprone-reserved-identifier)

/* Open a function that may be made to fail, and hold the lock until it returns. */
#define ENTER()                                                                                    \
    LOCK();                                                                                        \
    if (!admit_call())                                                                             \
    return CL_INVALID_OPERATION
#define ENTER_CREATE(result)                                                                       \
    LOCK();                                                                                        \
    if ((*(result) = admit_call() ? CL_SUCCESS : CL_INVALID_OPERATION) != CL_SUCCESS)              \
    return NULL

void *new_cl_object(size_t size);
/* True if that was the last reference. */
bool drop(object *counted);
void drop_buffer(cl_mem buffer);
bool has_device(cl_context context, cl_device_id device);
cl_command_queue_properties queue_properties(void);
/* Where the host has what a USM pointer stands for. */
void *behind(const void *pointer);
cl_int answer(const void *value, size_t size, size_t room, void *into, size_t *size_out);
#define ANSWER(type, value) answer(&(type){value}, sizeof(type), room, into, size)

/* Each fills its part of the table, and gives its part of the USM extension. */
void list_object_functions(void);
void list_queue_functions(void);
typedef void any_function(void);
any_function *find_object_extension(const char *name);
any_function *find_queue_extension(const char *name);

#define OFFER(extension, function)                                                                 \
    if (strcmp(name, #extension) == 0)                                                             \
        return (any_function *)(extension##_fn)                                                    \
        {                                                                                          \
            function                                                                               \
        }

#endif
