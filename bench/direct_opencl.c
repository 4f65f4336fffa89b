/* An OpenCL driver, called directly. The device is the first of the platform whose name has that
 * text in it. Only what needs timestamps goes to a profiling queue. */
#include "contestant.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <string.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queues[2], profiled;
static cl_program program;
static cl_kernel nothing;
static cl_event latest;
static cl_int result;

static void must(cl_int status, const char *call)
{
    if (status != CL_SUCCESS)
        die(call, status);
}

#define CL(function, ...) must(function(__VA_ARGS__), #function)
#define CREATE(into, function, ...) (into = function(__VA_ARGS__, &result), must(result, #function))

const char *runtime_open(const char *wanted)
{
    static char name[256];
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CL(clGetPlatformIDs, 16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16 && !device; i++) {
        CL(clGetPlatformInfo, platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, wanted))
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }
    if (!device)
        die("no such OpenCL platform", (long)count);
    CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL);
    for (size_t i = 0; i < 2; i++)
        CREATE(queues[i], clCreateCommandQueue, context, device, 0);
    CREATE(profiled, clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
    CL(clGetDeviceInfo, device, CL_DRIVER_VERSION, sizeof name, name, NULL);
    return name;
}

void runtime_build(const char *source)
{
    CREATE(program, clCreateProgramWithSource, context, 1, &source, NULL);
    CL(clBuildProgram, program, 1, &device, "", NULL, NULL);
}

static void launch_on(cl_command_queue queue, cl_event after, cl_event *event)
{
    const size_t one = 1;
    CL(clEnqueueNDRangeKernel, queue, nothing, 1, NULL, &one, &one, after != NULL,
       after ? &after : NULL, event);
}

static cl_event mark(cl_command_queue queue)
{
    cl_event event;
    CL(clEnqueueMarkerWithWaitList, queue, 0, NULL, &event);
    return event;
}

static void keep(cl_event event)
{
    if (latest)
        CL(clReleaseEvent, latest);
    latest = event;
}

static void launch(void)
{
    launch_on(queues[0], NULL, NULL);
}

static void launch_many_groups(void)
{
    const size_t many = MANY_GROUPS, one = 1;
    CL(clEnqueueNDRangeKernel, queues[0], nothing, 1, NULL, &many, &one, 0, NULL, NULL);
}

static void launch_event(void)
{
    cl_event event;
    launch_on(queues[0], NULL, &event);
    keep(event);
}

static void signal_untimed(void)
{
    keep(mark(queues[0]));
}

static void tag(void)
{
    keep(mark(profiled));
}

static void round_trip(void)
{
    launch();
    CL(clFinish, queues[0]);
}

static void timed_kernel(void)
{
    cl_event tags[2] = {mark(profiled)};
    launch_on(profiled, NULL, NULL);
    tags[1] = mark(profiled);
    CL(clWaitForEvents, 1, &tags[1]);
    for (size_t i = 0; i < 2; i++) {
        cl_ulong stamp;
        CL(clGetEventProfilingInfo, tags[i], CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, NULL);
        CL(clReleaseEvent, tags[i]);
    }
}

/* OpenCL asks for a flush before another queue waits for an event. */
static void ping_pong(void)
{
    for (size_t i = 0; i < 2; i++) {
        cl_event event;
        launch_on(queues[i], latest, &event);
        CL(clFlush, queues[i]);
        keep(event);
    }
}

static void drain(void)
{
    for (size_t i = 0; i < 3; i++)
        CL(clFinish, i < 2 ? queues[i] : profiled);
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
                                                {"ping_pong", ping_pong},
                                                {0}};
    if (!nothing)
        CREATE(nothing, clCreateKernel, program, "nothing");
    return time_peer(operations, drain, name, count);
}

void *runtime_upload(const void *data, size_t bytes)
{
    cl_mem array;
    CREATE(array, clCreateBuffer, context, 0, bytes, NULL);
    CL(clEnqueueWriteBuffer, queues[0], array, CL_TRUE, 0, bytes, data, 0, NULL, NULL);
    return array;
}

void runtime_download(void *data, void *array, size_t bytes)
{
    CL(clEnqueueReadBuffer, queues[0], array, CL_TRUE, 0, bytes, data, 0, NULL, NULL);
}

void runtime_free(void *array)
{
    CL(clReleaseMemObject, array);
}

void runtime_launch(const launch_plan *plan, size_t count)
{
    cl_kernel kernel;
    CREATE(kernel, clCreateKernel, program, plan->kernel);
    for (cl_uint i = 0; i < plan->arg_count; i++)
        CL(clSetKernelArg, kernel, i, plan->args[i].kind == 'a' ? sizeof(cl_mem) : sizeof(cl_int),
           &plan->args[i].as);
    for (size_t i = 0; i < count; i++)
        CL(clEnqueueNDRangeKernel, queues[0], kernel, plan->global[1] > 1 ? 2 : 1, NULL,
           plan->global, plan->local, 0, NULL, NULL);
    CL(clFinish, queues[0]);
    CL(clReleaseKernel, kernel);
}
