/* CUDA's driver API and NVRTC, called directly. The device is an ordinal. */
#include "backend/cuda/api.h"
#include "contestant.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MORE_FUNCTIONS(X) X(1, cuLaunchHostFunc, (CUstream, void (*)(void *), void *))

static struct {
#define MEMBER(required, name, parameters) int(*name) parameters;
    FX_CUDA_FUNCTIONS(MEMBER)
    MORE_FUNCTIONS(MEMBER)
    FX_NVRTC_FUNCTIONS(MEMBER)
} api;

static CUdevice device;
static CUstream streams[2];
static CUevent signals[2], tags[2];
static CUmodule module;
static CUfunction nothing;

static void must(int result, const char *call)
{
    if (result != 0)
        die(call, result);
}

#define CU(function, ...) must(api.function(__VA_ARGS__), #function)
#define FIND(required, name, parameters) *(void **)&api.name = dlsym(library, #name);

const char *runtime_open(const char *wanted)
{
    static char name[256];
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        die(dlerror(), 0);
    FX_CUDA_FUNCTIONS(FIND)
    MORE_FUNCTIONS(FIND)
    CUcontext context;
    CU(cuInit, 0);
    CU(cuDeviceGet, &device, (int)strtol(wanted, NULL, 10));
    CU(cuDevicePrimaryCtxRetain, &context, device);
    CU(cuCtxPushCurrent_v2, context);
    for (size_t i = 0; i < 2; i++) {
        CU(cuStreamCreate, &streams[i], FX_CU_STREAM_NON_BLOCKING);
        CU(cuEventCreate, &signals[i], FX_CU_EVENT_DISABLE_TIMING);
        CU(cuEventCreate, &tags[i], 0);
    }
    CU(cuDeviceGetName, name, sizeof name, device);
    return name;
}

static void open_nvrtc(void)
{
    void *library = dlopen("libnvrtc.so.13", RTLD_NOW);
    if (!library && !(library = dlopen("libnvrtc.so.12", RTLD_NOW)))
        die(dlerror(), 0);
    FX_NVRTC_FUNCTIONS(FIND)
}

void runtime_build(const char *source)
{
    int major, minor;
    char target[32];
    nvrtcProgram program;
    size_t size;
    open_nvrtc();
    CU(cuDeviceGetAttribute, &major, FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    CU(cuDeviceGetAttribute, &minor, FX_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    snprintf(target, sizeof target, "-arch=sm_%d%d", major, minor);
    CU(nvrtcCreateProgram, &program, source, "kernels.cu", 0, NULL, NULL);
    int result = api.nvrtcCompileProgram(program, 1, (const char *[]){target});
    must(result ? api.nvrtcGetProgramLogSize(program, &size)
                : api.nvrtcGetCUBINSize(program, &size),
         "NVRTC");
    char *output = malloc(size);
    if (!output)
        die("out of memory", (long)size);
    must(result ? api.nvrtcGetProgramLog(program, output) : api.nvrtcGetCUBIN(program, output),
         "NVRTC");
    must(result, output);
    CU(cuModuleLoadDataEx, &module, output, 0, NULL, NULL);
    free(output);
}

static void launch_on(size_t stream)
{
    CU(cuLaunchKernel, nothing, 1, 1, 1, 1, 1, 1, 0, streams[stream], NULL, NULL);
}

static void launch(void)
{
    launch_on(0);
}

static void launch_many_groups(void)
{
    CU(cuLaunchKernel, nothing, MANY_GROUPS, 1, 1, 1, 1, 1, 0, streams[0], NULL, NULL);
}

static void signal_untimed(void)
{
    CU(cuEventRecord, signals[0], streams[0]);
}

static void launch_event(void)
{
    launch();
    signal_untimed();
}

static void tag(void)
{
    CU(cuEventRecord, tags[0], streams[0]);
}

static void round_trip(void)
{
    launch();
    CU(cuStreamSynchronize, streams[0]);
}

static void launch_between(const CUevent *pair)
{
    CU(cuEventRecord, pair[0], streams[0]);
    launch();
    CU(cuEventRecord, pair[1], streams[0]);
}

static void timed_launch(void)
{
    launch_between(tags);
}

static void timed_kernel(void)
{
    float milliseconds;
    timed_launch();
    CU(cuEventSynchronize, tags[1]);
    CU(cuEventElapsedTime, &milliseconds, tags[0], tags[1]);
}

static void timed_launch_read(void)
{
    static CUevent kept[KEPT_TIMES][2];
    static size_t next;
    for (size_t i = 0; i < 2; i++)
        if (!kept[next][i])
            CU(cuEventCreate, &kept[next][i], 0);
    launch_between(kept[next]);
    next = (next + 1) % KEPT_TIMES;
    if (next != 0)
        return;
    float milliseconds;
    CU(cuEventSynchronize, kept[KEPT_TIMES - 1][1]);
    for (size_t i = 0; i < KEPT_TIMES; i++)
        CU(cuEventElapsedTime, &milliseconds, kept[i][0], kept[i][1]);
}

static void ping_pong(void)
{
    for (size_t i = 0; i < 2; i++) {
        CU(cuStreamWaitEvent, streams[i], signals[1 - i], 0);
        launch_on(i);
        CU(cuEventRecord, signals[i], streams[i]);
    }
}

static void do_nothing(void *data)
{
    (void)data;
}

static void host_task(void)
{
    CU(cuLaunchHostFunc, streams[0], do_nothing, NULL);
    launch();
}

static void drain(void)
{
    for (size_t i = 0; i < 2; i++)
        CU(cuStreamSynchronize, streams[i]);
}

double runtime_operation(const char *name, size_t count)
{
    static const peer_operation operations[] = {{"launch", launch},
                                                {"launch_64_groups", launch_many_groups},
                                                {"launch_event", launch_event},
                                                {"signal", signal_untimed},
                                                {"tag", tag},
                                                {"round_trip", round_trip},
                                                {"timed_kernel", timed_kernel},
                                                {"timed_launch", timed_launch},
                                                {"timed_launch_read", timed_launch_read},
                                                {"ping_pong", ping_pong},
                                                {"host_task", host_task},
                                                {0}};
    if (!nothing)
        CU(cuModuleGetFunction, &nothing, module, "nothing");
    return time_peer(operations, drain, name, count);
}

static void copy(const void *to, const void *from, size_t bytes)
{
    CU(cuMemcpyAsync, (uintptr_t)to, (uintptr_t)from, bytes, streams[0]);
    CU(cuStreamSynchronize, streams[0]);
}

void *runtime_upload(const void *data, size_t bytes)
{
    CUdeviceptr address;
    void *array;
    CU(cuMemAlloc_v2, &address, bytes);
    memcpy((void *)&array, &address, sizeof array);
    copy(array, data, bytes);
    return array;
}

void runtime_download(void *data, void *array, size_t bytes)
{
    copy(data, array, bytes);
}

void runtime_free(void *array)
{
    CU(cuMemFree_v2, (uintptr_t)array);
}

void runtime_launch(const launch_plan *plan, size_t count)
{
    CUfunction kernel;
    void *args[MAX_ARGS];
    const size_t *local = plan->local;
    for (size_t i = 0; i < plan->arg_count; i++)
        args[i] = (void *)&plan->args[i].as;
    CU(cuModuleGetFunction, &kernel, module, plan->kernel);
    for (size_t i = 0; i < count; i++)
        CU(cuLaunchKernel, kernel, (unsigned)(plan->global[0] / local[0]),
           (unsigned)(plan->global[1] / local[1]), 1, (unsigned)local[0], (unsigned)local[1], 1, 0,
           streams[0], args, NULL);
    CU(cuStreamSynchronize, streams[0]);
}
