/* What a CUDA programmer writes for the words of OpenCL C that kernels.cl uses. */
/* __global__ is itself a macro that names `global`, so the attribute is spelt out. */
#undef __global__
#ifndef BOUNDS
#define BOUNDS
#endif
#define kernel extern "C" __attribute__((__global__)) BOUNDS
#define FUNCTION __device__
#define global
#define __asm__ asm
#define local __shared__
#define barrier(flags) __syncthreads()
#define atomic_add atomicAdd
#define SUM_OF_SINCOS(x) (sincos(x, &second, &other), second + other)
#define AXIS(vector, d) ((d) == 0 ? vector.x : vector.y)
#define get_local_id(d) AXIS(threadIdx, d)
#define get_local_size(d) AXIS(blockDim, d)
#define get_group_id(d) AXIS(blockIdx, d)
#define get_global_id(d) (AXIS(blockIdx, d) * AXIS(blockDim, d) + AXIS(threadIdx, d))
#define get_global_size(d) (AXIS(gridDim, d) * AXIS(blockDim, d))
