/* Compares falx's declarations with NVIDIA's headers. */
#include <cuda.h>
#include <nvrtc.h>

/* The header turns the first into the second, and falx knows both. */
#undef cuEventElapsedTime
__typeof__(cuEventElapsedTime_v2) cuEventElapsedTime;

#include "backend/cuda/api.h"
#include "same.h"

FX_CUDA_CONSTANTS(SAME_VALUE)

#define SAME_DRIVER_FUNCTION(required, name, parameters)                                           \
    SAME_FUNCTION(1, CUresult, name, parameters)
#define SAME_NVRTC_FUNCTION(required, name, parameters)                                            \
    SAME_FUNCTION(1, nvrtcResult, name, parameters)
FX_CUDA_FUNCTIONS(SAME_DRIVER_FUNCTION)
FX_NVRTC_FUNCTIONS(SAME_NVRTC_FUNCTION)

_Static_assert(sizeof(CUresult) == sizeof(int) && sizeof(CUjit_option) == sizeof(int), "enums");
_Static_assert(sizeof(CUdeviceptr) == 8 && sizeof(CUuuid) == 16, "sizes");
_Static_assert(sizeof(CUmemLocation) == 8 && offsetof(CUmemLocation, id) == 4, "location layout");
_Static_assert(sizeof(CUdevResource) == sizeof(struct fx_cuda_resource), "resource size");
_Static_assert(offsetof(CUdevResource, sm.smCount) == offsetof(struct fx_cuda_resource, sm_count),
               "resource layout");
_Static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS) == sizeof(struct fx_cuda_node_params) &&
                   offsetof(CUDA_KERNEL_NODE_PARAMS, sharedMemBytes) ==
                       offsetof(struct fx_cuda_node_params, sharedMemBytes) &&
                   offsetof(CUDA_KERNEL_NODE_PARAMS, extra) ==
                       offsetof(struct fx_cuda_node_params, extra),
               "node layout");

#define SAME_OFFSET(theirs, their_field, ours, our_field)                                          \
    _Static_assert(sizeof(theirs) == sizeof(struct ours) &&                                        \
                       offsetof(theirs, their_field) == offsetof(struct ours, our_field),          \
                   #their_field)
SAME_OFFSET(CUDA_MEMCPY3D, srcMemoryType, fx_cuda_copy_params, from.type);
SAME_OFFSET(CUDA_MEMCPY3D, srcDevice, fx_cuda_copy_params, from.address);
SAME_OFFSET(CUDA_MEMCPY3D, srcPitch, fx_cuda_copy_params, from.pitch);
SAME_OFFSET(CUDA_MEMCPY3D, dstDevice, fx_cuda_copy_params, to.address);
SAME_OFFSET(CUDA_MEMCPY3D, dstHeight, fx_cuda_copy_params, to.rows);
SAME_OFFSET(CUDA_MEMCPY3D, Depth, fx_cuda_copy_params, slices);
SAME_OFFSET(CUDA_MEMSET_NODE_PARAMS, elementSize, fx_cuda_fill_params, element_bytes);
SAME_OFFSET(CUDA_MEMSET_NODE_PARAMS, height, fx_cuda_fill_params, rows);
SAME_OFFSET(CUlaunchConfig, hStream, fx_cuda_launch_config, stream);
SAME_OFFSET(CUlaunchConfig, numAttrs, fx_cuda_launch_config, attribute_count);
SAME_OFFSET(CUgraphEdgeData, type, fx_cuda_edge, type);

int main(void)
{
    return (size_t)CU_STREAM_LEGACY != FX_CUDA_LEGACY_STREAM ||
           (size_t)CU_STREAM_PER_THREAD != FX_CUDA_PER_THREAD_STREAM;
}
