/* The part of CUDA's driver API and of NVRTC that falx uses, declared here so that it builds with
 * no SDK. tests/declarations/cuda.c compares it with NVIDIA's headers. */
#ifndef FX_CUDA_API_H
#define FX_CUDA_API_H

#include <stddef.h>

#ifndef CUDA_VERSION
typedef int CUresult, CUdevice, nvrtcResult;
typedef int CUdevice_attribute, CUfunction_attribute, CUpointer_attribute, CUjit_option;
typedef int CUstreamCaptureStatus, CUstreamCaptureMode, CUdevResourceType;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct fx_cuda_node_params CUDA_KERNEL_NODE_PARAMS;
typedef struct fx_cuda_copy_params CUDA_MEMCPY3D;
typedef struct fx_cuda_fill_params CUDA_MEMSET_NODE_PARAMS;
typedef struct fx_cuda_launch_config CUlaunchConfig;
typedef struct fx_cuda_edge CUgraphEdgeData;
typedef struct nvrtc_program *nvrtcProgram;
typedef struct {
    char bytes[16];
} CUuuid;
typedef struct {
    int type, id;
} CUmemLocation;
typedef struct {
    char reserved[64];
} CUipcMemHandle;
typedef struct fx_cuda_resource CUdevResource;
#endif

struct fx_cuda_resource {
    int type;
    unsigned char internal[92];
    unsigned sm_count;
    unsigned char rest[44];
};

struct fx_cuda_node_params {
    CUfunction func;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    void **kernelParams, **extra;
    void *kern, *ctx;
};

struct fx_cuda_copy_params {
    struct fx_cuda_copy_side {
        size_t x, y, z, level;
        int type;
        const void *host;
        CUdeviceptr address;
        void *array, *reserved;
        size_t pitch, rows;
    } from, to;
    size_t bytes, rows, slices;
};

struct fx_cuda_fill_params {
    CUdeviceptr to;
    size_t pitch;
    unsigned value, element_bytes;
    size_t elements, rows;
};

struct fx_cuda_launch_config {
    unsigned groups[3], local[3], local_bytes;
    CUstream stream;
    void *attributes;
    unsigned attribute_count;
};

struct fx_cuda_edge {
    unsigned char from_port, to_port, type, reserved[5];
};

#define FX_CUDA_CONSTANTS(X)                                                                       \
    X(CUDA_SUCCESS, 0)                                                                             \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                 \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CUDA_ERROR_DEINITIALIZED, 4)                                                                 \
    X(CUDA_ERROR_STUB_LIBRARY, 34)                                                                 \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                   \
    X(CUDA_ERROR_INVALID_IMAGE, 200)                                                               \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                             \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                                           \
    X(CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                                           \
    X(CUDA_ERROR_INVALID_PTX, 218)                                                                 \
    X(CUDA_ERROR_NVLINK_UNCORRECTABLE, 220)                                                        \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                     \
    X(CUDA_ERROR_CONTAINED, 226)                                                                   \
    X(CUDA_ERROR_INVALID_SOURCE, 300)                                                              \
    X(CUDA_ERROR_INVALID_HANDLE, 400)                                                              \
    X(CUDA_ERROR_NOT_FOUND, 500)                                                                   \
    X(CUDA_ERROR_NOT_READY, 600)                                                                   \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                             \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                                                     \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                              \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                        \
    X(CUDA_ERROR_ASSERT, 710)                                                                      \
    X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                                        \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                                                         \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                                          \
    X(CUDA_ERROR_INVALID_ADDRESS_SPACE, 717)                                                       \
    X(CUDA_ERROR_INVALID_PC, 718)                                                                  \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                               \
    X(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)                                                \
    X(CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                                          \
    X(CUDA_ERROR_NOT_SUPPORTED, 801)                                                               \
    X(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)                                                  \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                                                     \
    X(CUDA_ERROR_UNKNOWN, 999)                                                                     \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3)                                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                                                      \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                                                       \
    X(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9)                                                \
    X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                                           \
    X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12)                                             \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                                                          \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                                                          \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                                                        \
    X(CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 32)                                                         \
    X(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33)                                                          \
    X(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                                                   \
    X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)                                             \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                                      \
    X(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50)                                                       \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83)                                                      \
    X(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, 86)                                        \
    X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)                                              \
    X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)                                           \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                                   \
    X(CU_COMPUTEMODE_PROHIBITED, 2)                                                                \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                      \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                       \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                               \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                          \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                         \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                          \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                      \
    X(CU_MEMORYTYPE_HOST, 1)                                                                       \
    X(CU_MEMORYTYPE_DEVICE, 2)                                                                     \
    X(CU_MEMORYTYPE_UNIFIED, 4)                                                                    \
    X(CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 1)                                                   \
    X(CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC, 1)                                                    \
    X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                 \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                                \
    X(CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, 1)                                                       \
    X(CU_MEM_ATTACH_GLOBAL, 1)                                                                     \
    X(CU_MEM_LOCATION_TYPE_DEVICE, 1)                                                              \
    X(CU_JIT_GENERATE_LINE_INFO, 13)                                                               \
    X(CU_JIT_MAX_REGISTERS, 0)                                                                     \
    X(CU_JIT_ERROR_LOG_BUFFER, 5)                                                                  \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                       \
    X(CU_STREAM_NON_BLOCKING, 1)                                                                   \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0)                                                            \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                           \
    X(CU_EVENT_DISABLE_TIMING, 2)                                                                  \
    X(CU_DEV_RESOURCE_TYPE_SM, 1)                                                                  \
    X(NVRTC_SUCCESS, 0)                                                                            \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

enum {
#define FX_CUDA_ENUMERATOR(name, value) FX_##name = (value),
    FX_CUDA_CONSTANTS(FX_CUDA_ENUMERATOR)
#undef FX_CUDA_ENUMERATOR
};

/* The handles CU_STREAM_LEGACY and CU_STREAM_PER_THREAD, as numbers. */
enum {
    FX_CUDA_LEGACY_STREAM = 1,
    FX_CUDA_PER_THREAD_STREAM = 2
};

/* X(required, exported name, parameters). The required ones are all in CUDA 12.0, as are those for
 * graphs, which falx takes as a group; only edges with data came later. */
// clang-format off
#define FX_CUDA_FUNCTIONS(X)                                                                       \
    X(1, cuInit, (unsigned))                                                                       \
    X(1, cuDriverGetVersion, (int *))                                                              \
    X(1, cuGetErrorName, (CUresult, const char **))                                                \
    X(1, cuGetErrorString, (CUresult, const char **))                                              \
    X(1, cuDeviceGetCount, (int *))                                                                \
    X(1, cuDeviceGet, (CUdevice *, int))                                                           \
    X(1, cuDeviceGetName, (char *, int, CUdevice))                                                 \
    X(1, cuDeviceGetUuid_v2, (CUuuid *, CUdevice))                                                 \
    X(1, cuDeviceTotalMem_v2, (size_t *, CUdevice))                                                \
    X(1, cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))                              \
    X(1, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                        \
    X(1, cuDevicePrimaryCtxRelease_v2, (CUdevice))                                                 \
    X(1, cuDevicePrimaryCtxGetState, (CUdevice, unsigned *, int *))                                \
    X(1, cuCtxGetCurrent, (CUcontext *))                                                           \
    X(1, cuCtxPushCurrent_v2, (CUcontext))                                                         \
    X(1, cuCtxPopCurrent_v2, (CUcontext *))                                                        \
    X(1, cuCtxGetDevice, (CUdevice *))                                                             \
    X(1, cuCtxGetId, (CUcontext, unsigned long long *))                                            \
    X(0, cuCtxGetDevResource, (CUcontext, CUdevResource *, CUdevResourceType))                     \
    X(1, cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *))                               \
    X(1, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                                   \
    X(1, cuMemAllocManaged, (CUdeviceptr *, size_t, unsigned))                                     \
    X(1, cuMemHostAlloc, (void **, size_t, unsigned))                                              \
    X(1, cuMemFree_v2, (CUdeviceptr))                                                              \
    X(1, cuMemFreeHost, (void *))                                                                  \
    X(0, cuIpcGetMemHandle, (CUipcMemHandle *, CUdeviceptr)) \
    X(0, cuIpcOpenMemHandle_v2, (CUdeviceptr *, CUipcMemHandle, unsigned)) \
    X(0, cuIpcCloseMemHandle, (CUdeviceptr)) \
    X(1, cuMemGetInfo_v2, (size_t *, size_t *))                                                    \
    X(0, cuMemPrefetchAsync_v2, (CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream))          \
    X(1, cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr))          \
    X(1, cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                              \
    X(1, cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *, CUstream))                                    \
    X(1, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))                          \
    X(1, cuMemsetD16Async, (CUdeviceptr, unsigned short, size_t, CUstream))                        \
    X(1, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream))                              \
    X(1, cuMemsetD2D8Async, (CUdeviceptr, size_t, unsigned char, size_t, size_t, CUstream))        \
    X(1, cuMemsetD2D16Async, (CUdeviceptr, size_t, unsigned short, size_t, size_t, CUstream))      \
    X(1, cuMemsetD2D32Async, (CUdeviceptr, size_t, unsigned, size_t, size_t, CUstream))            \
    X(1, cuModuleLoadDataEx, (CUmodule *, const void *, unsigned, CUjit_option *, void **))        \
    X(1, cuModuleUnload, (CUmodule))                                                               \
    X(1, cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                              \
    X(0, cuModuleGetFunctionCount, (unsigned *, CUmodule))                                         \
    X(0, cuModuleEnumerateFunctions, (CUfunction *, unsigned, CUmodule))                           \
    X(0, cuFuncGetName, (const char **, CUfunction))                                               \
    X(0, cuFuncGetParamInfo, (CUfunction, size_t, size_t *, size_t *))                             \
    X(1, cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction))                            \
    X(1, cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int))                              \
    X(1, cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))            \
    X(1, cuLaunchKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
                          unsigned, CUstream, void **, void **))                                   \
    X(1, cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))                 \
    X(1, cuLaunchCooperativeKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                     unsigned, unsigned, CUstream, void **))                       \
    X(0, cuGraphCreate, (CUgraph *, unsigned))                                                     \
    X(0, cuGraphAddKernelNode_v2, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t,            \
                                   const CUDA_KERNEL_NODE_PARAMS *))                               \
    X(0, cuGraphAddMemcpyNode, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t,               \
                                const CUDA_MEMCPY3D *, CUcontext))                                 \
    X(0, cuGraphAddMemsetNode, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t,               \
                                const CUDA_MEMSET_NODE_PARAMS *, CUcontext))                       \
    X(0, cuGraphAddEmptyNode, (CUgraphNode *, CUgraph, const CUgraphNode *, size_t))               \
    X(0, cuGraphAddDependencies_v2, (CUgraph, const CUgraphNode *, const CUgraphNode *,            \
                                     const CUgraphEdgeData *, size_t))                             \
    X(0, cuGraphInstantiateWithFlags, (CUgraphExec *, CUgraph, unsigned long long))                \
    X(0, cuGraphExecKernelNodeSetParams_v2, (CUgraphExec, CUgraphNode,                             \
                                             const CUDA_KERNEL_NODE_PARAMS *))                     \
    X(0, cuGraphLaunch, (CUgraphExec, CUstream))                                                   \
    X(0, cuGraphExecDestroy, (CUgraphExec))                                                        \
    X(0, cuGraphDestroy, (CUgraph))                                                                \
    X(1, cuStreamCreate, (CUstream *, unsigned))                                                   \
    X(0, cuStreamCreateWithPriority, (CUstream *, unsigned, int))                                  \
    X(1, cuStreamDestroy_v2, (CUstream))                                                           \
    X(1, cuStreamGetCtx, (CUstream, CUcontext *))                                                  \
    X(1, cuStreamIsCapturing, (CUstream, CUstreamCaptureStatus *))                                 \
    X(1, cuStreamQuery, (CUstream))                                                                \
    X(1, cuStreamSynchronize, (CUstream))                                                          \
    X(1, cuStreamWaitEvent, (CUstream, CUevent, unsigned))                                         \
    X(0, cuStreamAddCallback, (CUstream, void (*)(CUstream, CUresult, void *), void *, unsigned))  \
    X(1, cuEventCreate, (CUevent *, unsigned))                                                     \
    X(1, cuEventRecord, (CUevent, CUstream))                                                       \
    X(1, cuEventQuery, (CUevent))                                                                  \
    X(1, cuEventSynchronize, (CUevent))                                                            \
    X(1, cuEventElapsedTime, (float *, CUevent, CUevent))                                          \
    X(0, cuEventElapsedTime_v2, (float *, CUevent, CUevent))

#define FX_NVRTC_FUNCTIONS(X)                                                                      \
    X(1, nvrtcCreateProgram, (nvrtcProgram *, const char *, const char *, int,                     \
                              const char *const *, const char *const *))                           \
    X(1, nvrtcDestroyProgram, (nvrtcProgram *))                                                    \
    X(1, nvrtcCompileProgram, (nvrtcProgram, int, const char *const *))                            \
    X(1, nvrtcGetNumSupportedArchs, (int *))                                                       \
    X(1, nvrtcGetSupportedArchs, (int *))                                                          \
    X(1, nvrtcGetProgramLogSize, (nvrtcProgram, size_t *))                                         \
    X(1, nvrtcGetProgramLog, (nvrtcProgram, char *))                                               \
    X(1, nvrtcGetPTXSize, (nvrtcProgram, size_t *))                                                \
    X(1, nvrtcGetPTX, (nvrtcProgram, char *))                                                      \
    X(1, nvrtcGetCUBINSize, (nvrtcProgram, size_t *))                                              \
    X(1, nvrtcGetCUBIN, (nvrtcProgram, char *))
// clang-format on

#endif
