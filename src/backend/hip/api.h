/* The part of HIP and of hipRTC that falx uses, declared here so that it builds with no SDK. All of
 * it is the same in ROCm 5 to 7. tests/declarations/hip.c compares it with AMD's headers. */
#ifndef FX_HIP_API_H
#define FX_HIP_API_H

#include <stddef.h>

#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
typedef int hipError_t, hiprtcResult, hipDeviceAttribute_t, hipFunction_attribute, hipMemcpyKind;
typedef int hipStreamCaptureStatus, hipStreamCaptureMode;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct hiprtc_program *hiprtcProgram;
typedef struct hip_device_properties hipDeviceProp_t; /* its layout changed in ROCm 6 */
typedef struct fx_hip_pointer_attributes hipPointerAttribute_t;
typedef struct {
    char bytes[16];
} hipUUID;
#endif

struct fx_hip_pointer_attributes {
    int type; /* numbered anew in ROCm 6, so not read */
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
};

#define FX_HIP_CONSTANTS(X)                                                                        \
    X(hipSuccess, 0)                                                                               \
    X(hipErrorInvalidValue, 1)                                                                     \
    X(hipErrorOutOfMemory, 2)                                                                      \
    X(hipErrorDeinitialized, 4)                                                                    \
    X(hipErrorInvalidConfiguration, 9)                                                             \
    X(hipErrorNoDevice, 100)                                                                       \
    X(hipErrorInvalidDevice, 101)                                                                  \
    X(hipErrorInvalidImage, 200)                                                                   \
    X(hipErrorNoBinaryForGpu, 209)                                                                 \
    X(hipErrorECCNotCorrectable, 214)                                                              \
    X(hipErrorInvalidKernelFile, 218)                                                              \
    X(hipErrorSharedObjectInitFailed, 303)                                                         \
    X(hipErrorNotReady, 600)                                                                       \
    X(hipErrorIllegalAddress, 700)                                                                 \
    X(hipErrorLaunchOutOfResources, 701)                                                           \
    X(hipErrorLaunchTimeOut, 702)                                                                  \
    X(hipErrorAssert, 710)                                                                         \
    X(hipErrorLaunchFailure, 719)                                                                  \
    X(hipErrorCooperativeLaunchTooLarge, 720)                                                      \
    X(hipErrorNotSupported, 801)                                                                   \
    X(hipErrorStreamCaptureUnsupported, 900)                                                       \
    X(hipErrorStreamCaptureImplicit, 906)                                                          \
    X(hipDeviceAttributeEccEnabled, 0)                                                             \
    X(hipDeviceAttributeClockRate, 5)                                                              \
    X(hipDeviceAttributeConcurrentManagedAccess, 9)                                                \
    X(hipDeviceAttributeCooperativeLaunch, 10)                                                     \
    X(hipDeviceAttributeIntegrated, 16)                                                            \
    X(hipDeviceAttributeL2CacheSize, 19)                                                           \
    X(hipDeviceAttributeManagedMemory, 24)                                                         \
    X(hipDeviceAttributeMaxBlockDimX, 26)                                                          \
    X(hipDeviceAttributeMaxBlockDimZ, 28)                                                          \
    X(hipDeviceAttributeMaxGridDimX, 29)                                                           \
    X(hipDeviceAttributeMaxGridDimZ, 31)                                                           \
    X(hipDeviceAttributeMaxThreadsPerBlock, 56)                                                    \
    X(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57)                                           \
    X(hipDeviceAttributeMemoryBusWidth, 59)                                                        \
    X(hipDeviceAttributeMemoryClockRate, 60)                                                       \
    X(hipDeviceAttributeMultiprocessorCount, 63)                                                   \
    X(hipDeviceAttributePageableMemoryAccess, 65)                                                  \
    X(hipDeviceAttributeMaxRegistersPerBlock, 71)                                                  \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74)                                               \
    X(hipDeviceAttributeTotalConstantMemory, 83)                                                   \
    X(hipDeviceAttributeWarpSize, 87)                                                              \
    X(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                 \
    X(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                     \
    X(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                      \
    X(HIP_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                              \
    X(hipMemcpyDefault, 4)                                                                         \
    X(hipHostMallocPortable, 1)                                                                    \
    X(hipHostMallocMapped, 2)                                                                      \
    X(hipHostMallocCoherent, 0x40000000)                                                           \
    X(hipMemAttachGlobal, 1)                                                                       \
    X(hipStreamNonBlocking, 1)                                                                     \
    X(hipStreamCaptureStatusNone, 0)                                                               \
    X(hipStreamCaptureModeRelaxed, 2)                                                              \
    X(hipEventDisableTiming, 2)                                                                    \
    X(HIPRTC_SUCCESS, 0)                                                                           \
    X(HIPRTC_ERROR_OUT_OF_MEMORY, 1)

enum {
#define FX_HIP_ENUMERATOR(name, value) FX_##name = (value),
    FX_HIP_CONSTANTS(FX_HIP_ENUMERATOR)
#undef FX_HIP_ENUMERATOR
};

/* The handles hipStreamLegacy and hipStreamPerThread, as numbers. */
enum {
    FX_HIP_LEGACY_STREAM = 1,
    FX_HIP_PER_THREAD_STREAM = 2
};

/* X(required, result, name, parameters). The required ones are all in ROCm 5.0. */
// clang-format off
#define FX_HIP_FUNCTIONS(X)                                                                        \
    X(1, hipError_t, hipInit, (unsigned))                                                          \
    X(1, hipError_t, hipRuntimeGetVersion, (int *))                                                \
    X(0, const char *, hipGetErrorName, (hipError_t))                                              \
    X(0, hipError_t, hipGetLastError, (void))                                                      \
    X(1, hipError_t, hipGetDeviceCount, (int *))                                                   \
    X(1, hipError_t, hipGetDevice, (int *))                                                        \
    X(1, hipError_t, hipSetDevice, (int))                                                          \
    X(1, hipError_t, hipDeviceGetName, (char *, int, int))                                         \
    X(0, hipError_t, hipDeviceGetUuid, (hipUUID *, int))                                           \
    X(1, hipError_t, hipDeviceGetPCIBusId, (char *, int, int))                                     \
    X(1, hipError_t, hipDeviceTotalMem, (size_t *, int))                                           \
    X(1, hipError_t, hipDeviceGetAttribute, (int *, hipDeviceAttribute_t, int))                    \
    X(0, hipError_t, hipGetDeviceProperties, (hipDeviceProp_t *, int))                             \
    X(0, hipError_t, hipThreadExchangeStreamCaptureMode, (hipStreamCaptureMode *))                 \
    X(1, hipError_t, hipMalloc, (void **, size_t))                                                 \
    X(1, hipError_t, hipHostMalloc, (void **, size_t, unsigned))                                   \
    X(1, hipError_t, hipMallocManaged, (void **, size_t, unsigned))                                \
    X(1, hipError_t, hipFree, (void *))                                                            \
    X(1, hipError_t, hipHostFree, (void *))                                                        \
    X(1, hipError_t, hipMemGetInfo, (size_t *, size_t *))                                          \
    X(1, hipError_t, hipPointerGetAttributes, (hipPointerAttribute_t *, const void *))             \
    X(1, hipError_t, hipMemcpyAsync, (void *, const void *, size_t, hipMemcpyKind, hipStream_t))   \
    X(0, hipError_t, hipMemcpy2DAsync, (void *, size_t, const void *, size_t, size_t, size_t,      \
                                        hipMemcpyKind, hipStream_t))                               \
    X(1, hipError_t, hipMemsetD8Async, (void *, unsigned char, size_t, hipStream_t))               \
    X(1, hipError_t, hipMemsetD16Async, (void *, unsigned short, size_t, hipStream_t))             \
    X(1, hipError_t, hipMemsetD32Async, (void *, int, size_t, hipStream_t))                        \
    X(1, hipError_t, hipMemset2DAsync, (void *, size_t, int, size_t, size_t, hipStream_t))         \
    X(1, hipError_t, hipModuleLoadData, (hipModule_t *, const void *))                             \
    X(1, hipError_t, hipModuleUnload, (hipModule_t))                                               \
    X(1, hipError_t, hipModuleGetFunction, (hipFunction_t *, hipModule_t, const char *))           \
    X(1, hipError_t, hipFuncGetAttribute, (int *, hipFunction_attribute, hipFunction_t))           \
    X(1, hipError_t, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, (int *, hipFunction_t,    \
                                                                          int, size_t))            \
    X(1, hipError_t, hipModuleLaunchKernel, (hipFunction_t, unsigned, unsigned, unsigned,          \
                                             unsigned, unsigned, unsigned, unsigned, hipStream_t,  \
                                             void **, void **))                                    \
    X(1, hipError_t, hipStreamCreateWithFlags, (hipStream_t *, unsigned))                          \
    X(0, int, hipGetStreamDeviceId, (hipStream_t))                                                 \
    X(0, hipError_t, hipStreamIsCapturing, (hipStream_t, hipStreamCaptureStatus *))                \
    X(1, hipError_t, hipStreamQuery, (hipStream_t))                                                \
    X(1, hipError_t, hipStreamSynchronize, (hipStream_t))                                          \
    X(1, hipError_t, hipStreamWaitEvent, (hipStream_t, hipEvent_t, unsigned))                      \
    X(1, hipError_t, hipEventCreateWithFlags, (hipEvent_t *, unsigned))                            \
    X(1, hipError_t, hipEventDestroy, (hipEvent_t))                                                \
    X(1, hipError_t, hipEventRecord, (hipEvent_t, hipStream_t))                                    \
    X(1, hipError_t, hipEventQuery, (hipEvent_t))                                                  \
    X(1, hipError_t, hipEventElapsedTime, (float *, hipEvent_t, hipEvent_t))

/* From ROCm 5.5 and 6.0 on. */
#define FX_HIP_LATER_FUNCTIONS(X)                                                                  \
    X(0, hipError_t, hipModuleLaunchCooperativeKernel, (hipFunction_t, unsigned, unsigned,         \
                                                        unsigned, unsigned, unsigned, unsigned,    \
                                                        unsigned, hipStream_t, void **))           \
    X(0, hipError_t, hipGetDevicePropertiesR0600, (hipDeviceProp_t *, int))

#define FX_HIPRTC_FUNCTIONS(X)                                                                     \
    X(1, hiprtcResult, hiprtcCreateProgram, (hiprtcProgram *, const char *, const char *, int,     \
                                             const char **, const char **))                        \
    X(1, hiprtcResult, hiprtcDestroyProgram, (hiprtcProgram *))                                    \
    X(1, hiprtcResult, hiprtcCompileProgram, (hiprtcProgram, int, const char **))                  \
    X(1, hiprtcResult, hiprtcGetProgramLogSize, (hiprtcProgram, size_t *))                         \
    X(1, hiprtcResult, hiprtcGetProgramLog, (hiprtcProgram, char *))                               \
    X(1, hiprtcResult, hiprtcGetCodeSize, (hiprtcProgram, size_t *))                               \
    X(1, hiprtcResult, hiprtcGetCode, (hiprtcProgram, char *))
// clang-format on

#endif
