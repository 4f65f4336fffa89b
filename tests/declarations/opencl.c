/* Compares falx's declarations with Khronos's headers. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include "../../include/falx/falx.h"
#include "backend/opencl/api.h"
#include "same.h"

FX_CL_RESULTS(SAME_VALUE)
FX_CL_CONSTANTS(SAME_VALUE)
_Static_assert(FALX_FP_DENORM == CL_FP_DENORM && FALX_FP_INF_NAN == CL_FP_INF_NAN &&
                   FALX_FP_ROUND_TO_NEAREST == CL_FP_ROUND_TO_NEAREST &&
                   FALX_FP_ROUND_TO_ZERO == CL_FP_ROUND_TO_ZERO &&
                   FALX_FP_ROUND_TO_INF == CL_FP_ROUND_TO_INF && FALX_FP_FMA == CL_FP_FMA &&
                   FALX_FP_SOFT_FLOAT == CL_FP_SOFT_FLOAT &&
                   FALX_FP_ROUNDED_DIVIDE_SQRT == CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
               "the bits of a floating-point configuration");
FX_CL_FUNCTIONS(SAME_FUNCTION)
FX_CL_USM_FUNCTIONS(SAME_FUNCTION)
SAME_SIZE(cl_device_pci_bus_info_khr, cl_uint[4])
SAME_SIZE(cl_buffer_region, size_t[2])
SAME_VALUE(CL_UUID_SIZE_KHR, 16)

int main(void)
{
    return CL_DEVICE_TYPE_ALL != FX_CL_DEVICE_TYPE_ALL;
}
