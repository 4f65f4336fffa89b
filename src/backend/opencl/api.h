/* The part of OpenCL that falx uses, declared here so that it builds with no SDK.
 * tests/declarations/opencl.c compares it with Khronos's headers. */
#ifndef FX_OPENCL_API_H
#define FX_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

#ifndef CL_VERSION_1_0
typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef struct cl_platform *cl_platform_id;
typedef struct cl_device *cl_device_id;
typedef struct cl_context *cl_context;
typedef struct cl_command_queue *cl_command_queue;
typedef struct cl_mem *cl_mem;
typedef struct cl_program *cl_program;
typedef struct cl_kernel *cl_kernel;
typedef struct cl_event *cl_event;
#endif

#define FX_CL_DEVICE_TYPE_ALL UINT64_C(0xFFFFFFFF)

#define FX_CL_RESULTS(X)                                                                           \
    X(CL_SUCCESS, 0)                                                                               \
    X(CL_DEVICE_NOT_FOUND, -1)                                                                     \
    X(CL_COMPILER_NOT_AVAILABLE, -3)                                                               \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                        \
    X(CL_OUT_OF_RESOURCES, -5)                                                                     \
    X(CL_OUT_OF_HOST_MEMORY, -6)                                                                   \
    X(CL_PROFILING_INFO_NOT_AVAILABLE, -7)                                                         \
    X(CL_BUILD_PROGRAM_FAILURE, -11)                                                               \
    X(CL_MISALIGNED_SUB_BUFFER_OFFSET, -13)                                                        \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14)                                           \
    X(CL_DEVICE_PARTITION_FAILED, -18)                                                             \
    X(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, -19)                                                       \
    X(CL_INVALID_VALUE, -30)                                                                       \
    X(CL_INVALID_DEVICE, -33)                                                                      \
    X(CL_INVALID_CONTEXT, -34)                                                                     \
    X(CL_INVALID_COMMAND_QUEUE, -36)                                                               \
    X(CL_INVALID_MEM_OBJECT, -38)                                                                  \
    X(CL_INVALID_BINARY, -42)                                                                      \
    X(CL_INVALID_BUILD_OPTIONS, -43)                                                               \
    X(CL_INVALID_KERNEL_NAME, -46)                                                                 \
    X(CL_INVALID_ARG_VALUE, -50)                                                                   \
    X(CL_INVALID_ARG_SIZE, -51)                                                                    \
    X(CL_INVALID_WORK_GROUP_SIZE, -54)                                                             \
    X(CL_INVALID_OPERATION, -59)                                                                   \
    X(CL_INVALID_BUFFER_SIZE, -61)                                                                 \
    X(CL_INVALID_GLOBAL_WORK_SIZE, -63)                                                            \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)

#define FX_CL_CONSTANTS(X)                                                                         \
    X(CL_PLATFORM_VERSION, 0x901)                                                                  \
    X(CL_PLATFORM_NAME, 0x902)                                                                     \
    X(CL_PLATFORM_VENDOR, 0x903)                                                                   \
    X(CL_DEVICE_TYPE_CPU, 2)                                                                       \
    X(CL_DEVICE_TYPE_GPU, 4)                                                                       \
    X(CL_DEVICE_TYPE, 0x1000)                                                                      \
    X(CL_DEVICE_VENDOR_ID, 0x1001)                                                                 \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)                                                         \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)                                                       \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005)                                                       \
    X(CL_DEVICE_ADDRESS_BITS, 0x100D)                                                              \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010)                                                        \
    X(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0x1019)                                                       \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F)                                                           \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)                                                            \
    X(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 0x1025)                                                \
    X(CL_DEVICE_QUEUE_PROPERTIES, 0x102A)                                                          \
    X(CL_DEVICE_NAME, 0x102B)                                                                      \
    X(CL_DEVICE_VENDOR, 0x102C)                                                                    \
    X(CL_DRIVER_VERSION, 0x102D)                                                                   \
    X(CL_DEVICE_VERSION, 0x102F)                                                                   \
    X(CL_DEVICE_EXTENSIONS, 0x1030)                                                                \
    X(CL_DEVICE_HOST_UNIFIED_MEMORY, 0x1035)                                                       \
    X(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0x1043)                                                 \
    X(CL_DEVICE_PARTITION_PROPERTIES, 0x1044)                                                      \
    X(CL_DEVICE_SVM_CAPABILITIES, 0x1053)                                                          \
    X(CL_DEVICE_IL_VERSION, 0x105B)                                                                \
    X(CL_DEVICE_UUID_KHR, 0x106A)                                                                  \
    X(CL_DEVICE_PCI_BUS_INFO_KHR, 0x410F)                                                          \
    X(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000)                                               \
    X(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0x4001)                                               \
    X(CL_DEVICE_TOPOLOGY_AMD, 0x4037)                                                              \
    X(CL_DEVICE_WAVEFRONT_WIDTH_AMD, 0x4043)                                                       \
    X(CL_DEVICE_SUB_GROUP_SIZES_INTEL, 0x4108)                                                     \
    X(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, 0x4254)                                               \
    X(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, 0x4190)                                               \
    X(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, 0x4191)                                             \
    X(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, 0x4192)                               \
    X(CL_DEVICE_AVAILABLE, 0x1027)                                                                 \
    X(CL_DEVICE_ERROR_CORRECTION_SUPPORT, 0x1024)                                                  \
    X(CL_DEVICE_MAX_CLOCK_FREQUENCY, 0x100C)                                                       \
    X(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0x101E)                                                     \
    X(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 0x101D)                                                 \
    X(CL_DEVICE_MAX_PARAMETER_SIZE, 0x1017)                                                        \
    X(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 0x1020)                                                  \
    X(CL_DEVICE_MAX_CONSTANT_ARGS, 0x1021)                                                         \
    X(CL_DEVICE_PRINTF_BUFFER_SIZE, 0x1049)                                                        \
    X(CL_DEVICE_MAX_NUM_SUB_GROUPS, 0x105C)                                                        \
    X(CL_DEVICE_REGISTERS_PER_BLOCK_NV, 0x4002)                                                    \
    X(CL_DEVICE_HALF_FP_CONFIG, 0x1033)                                                            \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)                                                          \
    X(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032)                                                          \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, 0x1006)                                               \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, 0x1007)                                              \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, 0x1008)                                                \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, 0x1009)                                               \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 0x100A)                                              \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 0x100B)                                             \
    X(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 0x1034)                                               \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, 0x1036)                                                  \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, 0x1037)                                                 \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, 0x1038)                                                   \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, 0x1039)                                                  \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 0x103A)                                                 \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 0x103B)                                                \
    X(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 0x103C)                                                  \
    X(CL_DEVICE_ID_INTEL, 0x4251)                                                                  \
    X(CL_DEVICE_NUM_THREADS_PER_EU_INTEL, 0x4255)                                                  \
    X(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL, 0x4253)                                            \
    X(CL_DEVICE_NUM_SLICES_INTEL, 0x4252)                                                          \
    X(CL_DEVICE_LOCAL_MEM_TYPE, 0x1022)                                                            \
    X(CL_DEVICE_PROFILE, 0x102E)                                                                   \
    X(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, 0x1063)                                                \
    X(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, 0x1064)                                                 \
    X(CL_DEVICE_ATOMIC_ORDER_ACQ_REL, 2)                                                           \
    X(CL_DEVICE_ATOMIC_ORDER_SEQ_CST, 4)                                                           \
    X(CL_DEVICE_ATOMIC_SCOPE_DEVICE, 32)                                                           \
    X(CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, 64)                                                      \
    X(CL_LOCAL, 1)                                                                                 \
    X(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, 1)                                                        \
    X(CL_DEVICE_SVM_FINE_GRAIN_BUFFER, 2)                                                          \
    X(CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL, 8)                                  \
    X(CL_DEVICE_PARTITION_EQUALLY, 0x1086)                                                         \
    X(CL_DEVICE_PARTITION_BY_COUNTS, 0x1087)                                                       \
    X(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 0x1088)                                              \
    X(CL_DEVICE_AFFINITY_DOMAIN_NUMA, 1)                                                           \
    X(CL_CONTEXT_PLATFORM, 0x1084)                                                                 \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1)                                                   \
    X(CL_QUEUE_PROFILING_ENABLE, 2)                                                                \
    X(CL_QUEUE_CONTEXT, 0x1090)                                                                    \
    X(CL_QUEUE_DEVICE, 0x1091)                                                                     \
    X(CL_QUEUE_PROPERTIES, 0x1093)                                                                 \
    X(CL_MEM_READ_WRITE, 1)                                                                        \
    X(CL_MEM_SVM_FINE_GRAIN_BUFFER, 0x400)                                                         \
    X(CL_BUFFER_CREATE_TYPE_REGION, 0x1220)                                                        \
    X(CL_PROGRAM_NUM_KERNELS, 0x1167)                                                              \
    X(CL_PROGRAM_KERNEL_NAMES, 0x1168)                                                             \
    X(CL_PROGRAM_BUILD_LOG, 0x1183)                                                                \
    X(CL_KERNEL_NUM_ARGS, 0x1191)                                                                  \
    X(CL_KERNEL_ARG_ADDRESS_QUALIFIER, 0x1196)                                                     \
    X(CL_KERNEL_ARG_TYPE_NAME, 0x1198)                                                             \
    X(CL_KERNEL_ARG_TYPE_QUALIFIER, 0x1199)                                                        \
    X(CL_KERNEL_ARG_NAME, 0x119A)                                                                  \
    X(CL_KERNEL_ARG_ADDRESS_GLOBAL, 0x119B)                                                        \
    X(CL_KERNEL_ARG_ADDRESS_LOCAL, 0x119C)                                                         \
    X(CL_KERNEL_ARG_ADDRESS_CONSTANT, 0x119D)                                                      \
    X(CL_KERNEL_ARG_ADDRESS_PRIVATE, 0x119E)                                                       \
    X(CL_KERNEL_ARG_TYPE_CONST, 1)                                                                 \
    X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0)                                                           \
    X(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, 0x11B1)                                                   \
    X(CL_KERNEL_LOCAL_MEM_SIZE, 0x11B2)                                                            \
    X(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 0x2033)                                            \
    X(CL_KERNEL_EXEC_INFO_SVM_PTRS, 0x11B6)                                                        \
    X(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 0x4200)                                      \
    X(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 0x4201)                                    \
    X(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, 0x4202)                                    \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)                                                   \
    X(CL_COMPLETE, 0)                                                                              \
    X(CL_PROFILING_COMMAND_START, 0x1282)                                                          \
    X(CL_PROFILING_COMMAND_END, 0x1283)

enum {
#define FX_CL_ENUMERATOR(name, value) FX_##name = (value),
    FX_CL_RESULTS(FX_CL_ENUMERATOR) FX_CL_CONSTANTS(FX_CL_ENUMERATOR)
#undef FX_CL_ENUMERATOR
};

/* How every query, and every command, ends its parameters. */
#define FX_CL_QUERY cl_uint, size_t, void *, size_t *
#define FX_CL_EVENTS cl_uint, const cl_event *, cl_event *

/* X(required, result, name, parameters). The required ones are all in OpenCL 1.2. */
// clang-format off
#define FX_CL_FUNCTIONS(X)                                                                         \
    X(1, cl_int, clGetPlatformIDs, (cl_uint, cl_platform_id *, cl_uint *))                         \
    X(1, cl_int, clGetPlatformInfo, (cl_platform_id, FX_CL_QUERY))                                 \
    X(1, void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id, const char *))         \
    X(1, cl_int, clGetDeviceIDs, (cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *))   \
    X(1, cl_int, clGetDeviceInfo, (cl_device_id, FX_CL_QUERY))                                     \
    X(1, cl_int, clCreateSubDevices, (cl_device_id, const intptr_t *, cl_uint, cl_device_id *,     \
                                      cl_uint *))                                                  \
    X(1, cl_context, clCreateContext, (const intptr_t *, cl_uint, const cl_device_id *,            \
                                       void (*)(const char *, const void *, size_t, void *),       \
                                       void *, cl_int *))                                          \
    X(1, cl_int, clRetainContext, (cl_context))                                                    \
    X(1, cl_int, clReleaseContext, (cl_context))                                                   \
    X(1, cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, cl_ulong, cl_int *))   \
    X(1, cl_int, clGetCommandQueueInfo, (cl_command_queue, FX_CL_QUERY))                           \
    X(1, cl_int, clReleaseCommandQueue, (cl_command_queue))                                        \
    X(1, cl_int, clFlush, (cl_command_queue))                                                      \
    X(1, cl_int, clFinish, (cl_command_queue))                                                     \
    X(1, cl_mem, clCreateBuffer, (cl_context, cl_ulong, size_t, void *, cl_int *))                 \
    X(1, cl_mem, clCreateSubBuffer, (cl_mem, cl_ulong, cl_uint, const void *, cl_int *))           \
    X(1, cl_int, clReleaseMemObject, (cl_mem))                                                     \
    X(1, cl_program, clCreateProgramWithSource, (cl_context, cl_uint, const char **,               \
                                                 const size_t *, cl_int *))                        \
    X(0, cl_program, clCreateProgramWithIL, (cl_context, const void *, size_t, cl_int *))          \
    X(1, cl_int, clBuildProgram, (cl_program, cl_uint, const cl_device_id *, const char *,         \
                                  void (*)(cl_program, void *), void *))                           \
    X(1, cl_int, clGetProgramInfo, (cl_program, FX_CL_QUERY))                                      \
    X(1, cl_int, clGetProgramBuildInfo, (cl_program, cl_device_id, FX_CL_QUERY))                   \
    X(1, cl_int, clReleaseProgram, (cl_program))                                                   \
    X(1, cl_kernel, clCreateKernel, (cl_program, const char *, cl_int *))                          \
    X(1, cl_int, clGetKernelInfo, (cl_kernel, FX_CL_QUERY))                                        \
    X(1, cl_int, clGetKernelArgInfo, (cl_kernel, cl_uint, FX_CL_QUERY))                            \
    X(1, cl_int, clGetKernelWorkGroupInfo, (cl_kernel, cl_device_id, FX_CL_QUERY))                 \
    X(0, cl_int, clGetKernelSubGroupInfo, (cl_kernel, cl_device_id, cl_uint, size_t, const void *, \
                                           size_t, void *, size_t *))                              \
    X(1, cl_int, clSetKernelArg, (cl_kernel, cl_uint, size_t, const void *))                       \
    X(1, cl_int, clReleaseKernel, (cl_kernel))                                                     \
    X(1, cl_int, clEnqueueNDRangeKernel, (cl_command_queue, cl_kernel, cl_uint, const size_t *,    \
                                          const size_t *, const size_t *, FX_CL_EVENTS))           \
    X(1, cl_int, clEnqueueReadBuffer, (cl_command_queue, cl_mem, cl_uint, size_t, size_t, void *,  \
                                       FX_CL_EVENTS))                                              \
    X(1, cl_int, clEnqueueWriteBuffer, (cl_command_queue, cl_mem, cl_uint, size_t, size_t,         \
                                        const void *, FX_CL_EVENTS))                               \
    X(1, cl_int, clEnqueueCopyBuffer, (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t,   \
                                       FX_CL_EVENTS))                                              \
    X(1, cl_int, clEnqueueFillBuffer, (cl_command_queue, cl_mem, const void *, size_t, size_t,     \
                                       size_t, FX_CL_EVENTS))                                      \
    X(1, cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue, FX_CL_EVENTS))                    \
    X(1, cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue, FX_CL_EVENTS))                   \
    X(1, cl_int, clWaitForEvents, (cl_uint, const cl_event *))                                     \
    X(1, cl_int, clGetEventInfo, (cl_event, FX_CL_QUERY))                                          \
    X(1, cl_int, clGetEventProfilingInfo, (cl_event, FX_CL_QUERY))                                 \
    X(1, cl_int, clRetainEvent, (cl_event))                                                        \
    X(1, cl_int, clReleaseEvent, (cl_event))                                                       \
    X(0, void *, clSVMAlloc, (cl_context, cl_ulong, size_t, cl_uint))                              \
    X(0, void, clSVMFree, (cl_context, void *))                                                    \
    X(0, cl_int, clSetKernelArgSVMPointer, (cl_kernel, cl_uint, const void *))                     \
    X(0, cl_int, clSetKernelExecInfo, (cl_kernel, cl_uint, size_t, const void *))                  \
    X(0, cl_int, clEnqueueSVMMemcpy, (cl_command_queue, cl_uint, void *, const void *, size_t,     \
                                      FX_CL_EVENTS))                                               \
    X(0, cl_int, clEnqueueSVMMemFill, (cl_command_queue, void *, const void *, size_t, size_t,     \
                                       FX_CL_EVENTS))

/* cl_intel_unified_shared_memory, whose functions come from the platform. */
#define FX_CL_USM_FUNCTIONS(X)                                                                     \
    X(1, void *, clHostMemAllocINTEL, (cl_context, const cl_ulong *, size_t, cl_uint, cl_int *))   \
    X(1, void *, clDeviceMemAllocINTEL, (cl_context, cl_device_id, const cl_ulong *, size_t,       \
                                         cl_uint, cl_int *))                                       \
    X(1, void *, clSharedMemAllocINTEL, (cl_context, cl_device_id, const cl_ulong *, size_t,       \
                                         cl_uint, cl_int *))                                       \
    X(1, cl_int, clMemFreeINTEL, (cl_context, void *))                                             \
    X(1, cl_int, clSetKernelArgMemPointerINTEL, (cl_kernel, cl_uint, const void *))                \
    X(1, cl_int, clEnqueueMemcpyINTEL, (cl_command_queue, cl_uint, void *, const void *, size_t,   \
                                        FX_CL_EVENTS))                                             \
    X(1, cl_int, clEnqueueMemFillINTEL, (cl_command_queue, void *, const void *, size_t, size_t,   \
                                         FX_CL_EVENTS))
// clang-format on

#endif
