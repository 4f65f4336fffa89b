/* PoCL as a peer, called directly. */
#ifndef BENCH_POCL_H
#define BENCH_POCL_H

#include "common.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

void must(cl_int result, const char *call);
#define CL(function, ...) must(function(__VA_ARGS__), #function)

cl_device_id find_pocl(void);

#endif
