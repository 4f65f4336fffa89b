/* CUDA's driver API and NVRTC, called directly. The device is an ordinal. */
#include "backend/cuda/api.h"
#include "contestant.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define MORE_FUNCTIONS(X)                                                                          \
    X(1, cuLaunchHostFunc, (CUstream, void (*)(void *), void *))                                   \
    X(1, cuMemAllocAsync, (CUdeviceptr *, size_t, CUstream))                                       \
    X(1, cuMemFreeAsync, (CUdeviceptr, CUstream))                                                  \
    X(1, cuDeviceGetDefaultMemPool, (void **, CUdevice))                                           \
    X(1, cuMemPoolSetAttribute, (void *, int, void *))                                             \
    X(1, cuStreamBeginCapture_v2, (CUstream, CUstreamCaptureMode))                                 \
    X(1, cuStreamEndCapture, (CUstream, CUgraph *))
// clang-format on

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
static CUfunction nothing, bump;
static CUdeviceptr floats;
static unsigned turn;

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

static void launch_bump(CUdeviceptr x, unsigned groups)
{
    CU(cuLaunchKernel, bump, groups, 1, 1, BUMP_GROUP, 1, 1, 0, streams[0], (void *[]){&x}, NULL);
}

static void new_arguments(void)
{
    launch_bump(floats + sizeof(float) * BUMP_GROUP * (turn++ % ADDRESSES), 1);
}

static void changing_grid(void)
{
    CU(cuLaunchKernel, nothing, 1 + turn % 61, 1 + turn / 61 % 67, 1, 1, 1, 1, 0, streams[0], NULL,
       NULL);
    turn++;
}

static void allocate_launch_free(void)
{
    CUdeviceptr memory;
    CU(cuMemAllocAsync, &memory, SCRATCH_BYTES, streams[0]);
    launch_bump(memory, 1);
    CU(cuMemFreeAsync, memory, streams[0]);
}

static void replay(CUgraphExec *executable, unsigned groups)
{
    CUgraph graph;
    if (!*executable) {
        CU(cuStreamBeginCapture_v2, streams[0], 0);
        for (size_t i = 0; i < CHAIN; i++)
            launch_bump(floats, groups);
        CU(cuStreamEndCapture, streams[0], &graph);
        CU(cuGraphInstantiateWithFlags, executable, graph, 0);
    }
    CU(cuGraphLaunch, *executable, streams[0]);
}

#define REPLAY(name, groups)                                                                       \
    static void name(void)                                                                         \
    {                                                                                              \
        static CUgraphExec executable;                                                             \
        replay(&executable, groups);                                                               \
    }
REPLAYS(REPLAY)

/* The pool keeps its memory across waits, as programs that care have it do. */
static void prepare_graphs(void)
{
    const int release_threshold = 4;
    void *pool;
    CU(cuMemAlloc_v2, &floats, BUMP_BYTES);
    CU(cuDeviceGetDefaultMemPool, &pool, device);
    CU(cuMemPoolSetAttribute, pool, release_threshold, &(uint64_t){UINT64_MAX});
}

static void drain(void)
{
    for (size_t i = 0; i < 2; i++)
        CU(cuStreamSynchronize, streams[i]);
}

double runtime_operation(const char *name, size_t count)
{
#define ENTRY(name, groups) {#name, name},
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
                                                {"new_arguments", new_arguments},
                                                {"changing_grid", changing_grid},
                                                {"allocate_launch_free", allocate_launch_free},
                                                REPLAYS(ENTRY){0}};
    if (!nothing) {
        CU(cuModuleGetFunction, &nothing, module, "nothing");
        if (api.cuModuleGetFunction(&bump, module, "bump") == FX_CUDA_SUCCESS)
            prepare_graphs();
    }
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
