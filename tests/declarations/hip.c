/* Compares falx's declarations with AMD's headers. */
#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier): the header asks for it
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "backend/hip/api.h"
#include "same.h"

FX_HIP_CONSTANTS(SAME_VALUE)
FX_HIP_FUNCTIONS(SAME_FUNCTION)
FX_HIPRTC_FUNCTIONS(SAME_FUNCTION)

#define SAME_ATTRIBUTE(field)                                                                      \
    SAME_FIELD(hipPointerAttribute_t, struct fx_hip_pointer_attributes, field)
SAME_SIZE(hipPointerAttribute_t, struct fx_hip_pointer_attributes)
SAME_ATTRIBUTE(device)
SAME_ATTRIBUTE(devicePointer)
SAME_ATTRIBUTE(hostPointer)
SAME_ATTRIBUTE(isManaged)
SAME_SIZE(hipError_t, int)
SAME_SIZE(hipStreamCaptureMode, int)
SAME_SIZE(hipStreamCaptureStatus, int)
SAME_SIZE(hipUUID, char[16])
_Static_assert(offsetof(hipDeviceProp_t, gcnArchName) >= 256 && sizeof(hipDeviceProp_t) <= 8192,
               "where falx looks for the target");

int main(void)
{
    return (size_t)hipStreamPerThread != FX_HIP_PER_THREAD_STREAM;
}
