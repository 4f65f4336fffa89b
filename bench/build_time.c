/* The time from source text to a kernel's first result, on native_cpu and on PoCL. Each sample is a
 * new process with its device already open: first with an empty cache, and then with what that
 * left.
 *
 * Usage: build_time */
#include "pocl.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    ITEMS = 256,
    GROUP = 64,
    RUNS = 11
};

/* Each turns an array of ones into one of `result`. */
static const struct {
    const char *name, *source;
    float result;
} kernels[] = {
    {"scale", "kernel void k(global float *y) { size_t i = get_global_id(0); y[i] += 2 * y[i]; }",
     3},
    {"maths",
     "kernel void k(global float *y) { size_t i = get_global_id(0); float x = y[i];"
     "y[i] = sin(x) + exp(x) + pow(x, x); }",
     4.559753F},
    {"reduce",
     "kernel void k(global float *y) { local float t[64]; size_t i = get_local_id(0);"
     "t[i] = y[get_global_id(0)];"
     "for (size_t s = 32; s; s /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (i < s) t[i] += t[i + s]; }"
     "barrier(CLK_LOCAL_MEM_FENCE); y[get_global_id(0)] = t[0]; }",
     GROUP},
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_falx(const char *source, float *y)
{
    const falx_range range = {.dims = 1, .global = {ITEMS}, .local = {GROUP}};
    falx_device *device;
    falx_queue *queue;
    falx_program *program;
    falx_kernel *kernel;
    check(falx_device_select("native_cpu", &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    double start = now_ms();
    check(falx_program_build(NULL, device, FALX_LANGUAGE_OPENCL_C, source, NULL, &program));
    check(falx_program_get_kernel(program, "k", &kernel));
    check(falx_enqueue_kernel(queue, kernel, &range, (falx_arg[]){falx_arg_pointer(y)}, 1, NULL));
    check(falx_queue_wait(queue));
    return now_ms() - start;
}

static double time_pocl(const char *source, float *y)
{
    cl_int result;
    cl_device_id device = find_pocl();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    must(result, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &result);
    must(result, "clCreateCommandQueue");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof *y, y, &result);
    must(result, "clCreateBuffer");
    double start = now_ms();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &result);
    must(result, "clCreateProgramWithSource");
    CL(clBuildProgram, program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", &result);
    must(result, "clCreateKernel");
    CL(clSetKernelArg, kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    CL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){GROUP}, 0, NULL,
       NULL);
    CL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, ITEMS * sizeof *y, y, 0, NULL, NULL);
    return now_ms() - start;
}

static double sample(double (*measure)(const char *, float *), size_t kernel)
{
    int ends[2], status = 0;
    double time;
    fflush(stdout);
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        die("cannot start a process", 0);
    if (child == 0) {
        float y[ITEMS];
        for (size_t i = 0; i < ITEMS; i++)
            y[i] = 1;
        time = measure(kernels[kernel].source, y);
        for (size_t i = 0; i < ITEMS; i++)
            if (!(fabsf(y[i] - kernels[kernel].result) < 1e-4F))
                die("wrong result at this element", (long)i);
        _exit(write(ends[1], &time, sizeof time) != sizeof time);
    }
    close(ends[1]);
    if (waitpid(child, &status, 0) < 0 || read(ends[0], &time, sizeof time) != sizeof time)
        die("a sample failed", status);
    close(ends[0]);
    return time;
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    for (size_t k = 0; k < sizeof kernels / sizeof kernels[0]; k++) {
        double falx[2][RUNS], pocl[2][RUNS];
        for (size_t run = 0; run < RUNS; run++) {
            /* In memory, so that no disk is timed. */
            char cache[] = "/dev/shm/falx-bench-XXXXXX";
            if (!mkdtemp(cache))
                die("cannot make a folder in /dev/shm", 0);
            setenv("FALX_CACHE_DIR", cache, 1);
            setenv("POCL_CACHE_DIR", cache, 1);
            for (size_t cached = 0; cached < 2; cached++) {
                falx[cached][run] = sample(time_falx, k);
                pocl[cached][run] = sample(time_pocl, k);
            }
            nftw(cache, remove_one, 8, FTW_DEPTH | FTW_PHYS);
        }
        for (size_t cached = 0; cached < 2; cached++) {
            double ours = sort_for_median(falx[cached], RUNS),
                   theirs = sort_for_median(pocl[cached], RUNS);
            printf("%-7s %-7s falx %7.2f ms, PoCL %7.2f ms, ratio %.3f\n", kernels[k].name,
                   cached ? "cached" : "cold", ours, theirs, ours / theirs);
        }
    }
    return 0;
}
