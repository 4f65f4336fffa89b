#ifndef EXAMPLE_COMMON_H
#define EXAMPLE_COMMON_H

#include <falx/falx.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(falx_status status)
{
    if (status != FALX_OK) {
        fprintf(stderr, "%s\n", falx_last_error());
        exit(1);
    }
}

/* The examples build saxpy from source. Given a bundle of it, they need no compiler. */
static inline falx_program *open_saxpy(falx_queue *queue, const char *bundle)
{
    static const char source[] =
        "kernel void saxpy(float a, global const float *x, global float *y)"
        "{ size_t i = get_global_id(0); y[i] += a * x[i]; }";
    falx_context *context = falx_queue_context(queue);
    falx_device *device = falx_queue_device(queue);
    falx_program *program;
    check(bundle ? falx_program_open(context, device, bundle, NULL, &program)
                 : falx_program_build(context, device, FALX_LANGUAGE_OPENCL_C, source, NULL,
                                      &program));
    return program;
}

#endif
