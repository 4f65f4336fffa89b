/* Compares falx's declarations with Khronos's headers. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include "backend/opencl/api.h"
#include "same.h"

FX_CL_RESULTS(SAME_VALUE)
FX_CL_CONSTANTS(SAME_VALUE)
FX_CL_FUNCTIONS(SAME_FUNCTION)
FX_CL_USM_FUNCTIONS(SAME_FUNCTION)
SAME_SIZE(cl_device_pci_bus_info_khr, cl_uint[4])
SAME_SIZE(cl_buffer_region, size_t[2])
SAME_VALUE(CL_UUID_SIZE_KHR, 16)

int main(void)
{
    return CL_DEVICE_TYPE_ALL != FX_CL_DEVICE_TYPE_ALL;
}
