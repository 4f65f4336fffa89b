#include "pocl.h"

#include <string.h>

void must(cl_int result, const char *call)
{
    if (result != CL_SUCCESS)
        die(call, result);
}

cl_device_id find_pocl(void)
{
    cl_platform_id platforms[16];
    cl_uint found = 0;
    CL(clGetPlatformIDs, 16, platforms, &found);
    for (cl_uint i = 0; i < found && i < 16; i++) {
        char name[256] = "";
        cl_device_id device;
        CL(clGetPlatformInfo, platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, "Portable Computing Language")) {
            CL(clGetDeviceIDs, platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
            return device;
        }
    }
    die("PoCL is not among the OpenCL platforms; install pocl-opencl-icd", (long)found);
}
