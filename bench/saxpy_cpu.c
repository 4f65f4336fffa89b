/* native_cpu against PoCL, both from the same OpenCL C and with their own choice of work-group.
 *
 * Usage: saxpy_cpu SAXPY.cl */
#include "pocl.h"
#include "saxpy.h"

#include <stdio.h>

static const size_t count = (size_t)1 << 24;
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem y;

static cl_mem filled_buffer(cl_context context, float value)
{
    cl_int result;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof value, NULL, &result);
    must(result, "clCreateBuffer");
    CL(clEnqueueFillBuffer, queue, buffer, &value, sizeof value, 0, count * sizeof value, 0, NULL,
       NULL);
    return buffer;
}

static void prepare(const char *path)
{
    static char text[4096];
    FILE *file = fopen(path, "r");
    if (!file || fread(text, 1, sizeof text - 1, file) == 0)
        die("cannot read the source", 0);
    fclose(file);

    cl_int result;
    cl_device_id device = find_pocl();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    must(result, "clCreateContext");
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &result);
    must(result, "clCreateCommandQueue");
    cl_program program =
        clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, &result);
    must(result, "clCreateProgramWithSource");
    CL(clBuildProgram, program, 1, &device, "", NULL, NULL);
    kernel = clCreateKernel(program, "saxpy", &result);
    must(result, "clCreateKernel");

    const float a = SAXPY_A;
    cl_mem x = filled_buffer(context, SAXPY_X);
    y = filled_buffer(context, SAXPY_Y);
    CL(clSetKernelArg, kernel, 0, sizeof a, &a);
    CL(clSetKernelArg, kernel, 1, sizeof(cl_mem), (const void *)&x);
    CL(clSetKernelArg, kernel, 2, sizeof(cl_mem), (const void *)&y);
    CL(clFinish, queue);
}

static double run(void)
{
    cl_event event;
    cl_ulong start, end;
    CL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &count, NULL, 0, NULL, &event);
    CL(clWaitForEvents, 1, &event);
    CL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    CL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    CL(clReleaseEvent, event);
    return (double)(end - start);
}

static void read_y(float *into)
{
    CL(clEnqueueReadBuffer, queue, y, CL_TRUE, 0, count * sizeof *into, into, 0, NULL, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die("usage: saxpy_cpu SAXPY.cl", argc);
    prepare(argv[1]);
    return compare_saxpy("native_cpu", argv[1], count, &(peer){"PoCL", run, read_y});
}
