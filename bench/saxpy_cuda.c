/* OpenCL C through falx against CUDA C from nvcc, launched through the driver API in blocks of 256.
 *
 * Usage: saxpy_cuda SAXPY.cl|SAXPY.falx SAXPY.cubin */
#include "backend/cuda/api.h"
#include "saxpy.h"

#include <dlfcn.h>
#include <string.h>

static const size_t count = (size_t)1 << 27;
static CUstream stream;
static CUfunction kernel;
static CUevent start, end;
static CUdeviceptr x, y;

static struct {
#define MEMBER(required, name, parameters) CUresult(*name) parameters;
    FX_CUDA_FUNCTIONS(MEMBER)
    MEMBER(1, cuModuleLoad, (CUmodule *, const char *))
} driver;

static void must(CUresult result, const char *call)
{
    if (result != FX_CUDA_SUCCESS)
        die(call, result);
}

#define CU(function, ...) must(driver.function(__VA_ARGS__), #function)

static void open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        die(dlerror(), 0);
#define FIND(required, name, parameters) *(void **)&driver.name = dlsym(library, #name);
    FX_CUDA_FUNCTIONS(FIND)
    FIND(1, cuModuleLoad, ())
}

static CUdeviceptr filled_array(float value)
{
    CUdeviceptr array;
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    CU(cuMemAlloc_v2, &array, count * sizeof value);
    CU(cuMemsetD32Async, array, bits, count, stream);
    return array;
}

static void prepare(const char *cubin)
{
    CUcontext context;
    CUmodule module;
    open_driver();
    CU(cuInit, 0);
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxPushCurrent_v2, context);
    CU(cuStreamCreate, &stream, FX_CU_STREAM_NON_BLOCKING);
    CU(cuEventCreate, &start, 0);
    CU(cuEventCreate, &end, 0);
    CU(cuModuleLoad, &module, cubin);
    CU(cuModuleGetFunction, &kernel, module, "_Z5saxpyfPKfPf");
    x = filled_array(SAXPY_X);
    y = filled_array(SAXPY_Y);
    CU(cuStreamSynchronize, stream);
}

static double run(void)
{
    float a = SAXPY_A, milliseconds;
    void *args[] = {&a, &x, &y};
    CU(cuEventRecord, start, stream);
    CU(cuLaunchKernel, kernel, (unsigned)(count / 256), 1, 1, 256, 1, 1, 0, stream, args, NULL);
    CU(cuEventRecord, end, stream);
    CU(cuEventSynchronize, end);
    CU(cuEventElapsedTime, &milliseconds, start, end);
    return 1e6 * milliseconds;
}

static void read_y(float *into)
{
    CU(cuMemcpyAsync, (CUdeviceptr)(uintptr_t)into, y, count * sizeof *into, stream);
    CU(cuStreamSynchronize, stream);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        die("usage: saxpy_cuda SAXPY.cl|SAXPY.falx SAXPY.cubin", argc);
    prepare(argv[2]);
    return compare_saxpy("cuda:0", argv[1], count, &(peer){"CUDA C", run, read_y});
}
