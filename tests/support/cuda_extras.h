/* The driver functions that only tests call, as the owner of a stream would. */
#ifndef TEST_CUDA_EXTRAS_H
#define TEST_CUDA_EXTRAS_H

#include "backend/cuda/api.h"

#ifndef CUDA_VERSION
typedef struct CUgreenCtx_st *CUgreenCtx;
typedef struct CUdevResourceDesc_st *CUdevResourceDesc;
#endif

// clang-format off
#define TEST_CUDA_FUNCTIONS(X)                                                                     \
    X(1, cuCtxCreate_v2, (CUcontext *, unsigned, CUdevice))                                        \
    X(1, cuCtxDestroy_v2, (CUcontext))                                                             \
    X(1, cuCtxSynchronize, (void))                                                                 \
    X(1, cuEventDestroy_v2, (CUevent))                                                             \
    X(1, cuStreamBeginCapture_v2, (CUstream, CUstreamCaptureMode))                                 \
    X(1, cuStreamEndCapture, (CUstream, CUgraph *))                                                \
    X(0, cuDeviceGetDevResource, (CUdevice, CUdevResource *, CUdevResourceType))                   \
    X(0, cuDevSmResourceSplitByCount, (CUdevResource *, unsigned *, const CUdevResource *,         \
                                       CUdevResource *, unsigned, unsigned))                       \
    X(0, cuDevResourceGenerateDesc, (CUdevResourceDesc *, CUdevResource *, unsigned))              \
    X(0, cuGreenCtxCreate, (CUgreenCtx *, CUdevResourceDesc, CUdevice, unsigned))                  \
    X(0, cuGreenCtxStreamCreate, (CUstream *, CUgreenCtx, unsigned, int))
// clang-format on

#endif
