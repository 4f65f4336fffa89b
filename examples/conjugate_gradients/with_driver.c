/* The solver of with_falx.c on CUDA's driver API, as a careful user would write it. It needs the
 * CUDA toolkit, and a GPU.
 *
 *     examples/conjugate_gradients_driver examples/kernels/conjugate_gradients.cl
 */
#include "problem.h"

#include <cuda.h>
#include <nvrtc.h>
#include <string.h>

static CUstream stream;
static CUfunction begin, apply, advance, turn;
static CUgraphExec batch;
static CUdeviceptr x, r, p, q, pq, rr[2];

static void must(int result, const char *call)
{
    if (result != 0) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(1);
    }
}

#define MUST(call) must((int)(call), #call)
#define LAUNCH(kernel, ...)                                                                        \
    MUST(cuLaunchKernel(kernel, GROUPS, 1, 1, GROUP, 1, 1, 0, stream, (void *[]){__VA_ARGS__},     \
                        NULL))

static void iterate(void)
{
    for (size_t i = 0; i < BATCH; i++) {
        LAUNCH(apply, &q, &p, &pq);
        LAUNCH(advance, &x, &r, &p, &q, &pq, &rr[i % 2], &rr[1 - i % 2]);
        LAUNCH(turn, &p, &r, &rr[i % 2], &rr[1 - i % 2]);
    }
}

static CUdeviceptr new_zeros(size_t bytes)
{
    CUdeviceptr memory;
    MUST(cuMemAllocAsync(&memory, bytes, stream));
    MUST(cuMemsetD8Async(memory, 0, bytes, stream));
    return memory;
}

static void copy_rows(CUdeviceptr to, size_t to_pitch, CUdeviceptr from, size_t from_pitch)
{
    const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .srcDevice = from,
                                .srcPitch = from_pitch,
                                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .dstDevice = to,
                                .dstPitch = to_pitch,
                                .WidthInBytes = ROW_BYTES,
                                .Height = SIDE};
    MUST(cuMemcpy2DAsync(&copy, stream));
}

/* The graph is captured again only if the pool gives x another address. */
static void capture(void)
{
    static CUdeviceptr captured_x;
    CUgraph graph;
    if (x == captured_x)
        return;
    if (batch)
        MUST(cuGraphExecDestroy(batch));
    MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    iterate();
    MUST(cuStreamEndCapture(stream, &graph));
    MUST(cuGraphInstantiate(&batch, graph, 0));
    MUST(cuGraphDestroy(graph));
    captured_x = x;
}

static int solve(float *solution, const float *b, bool replays)
{
    const size_t first = FIRST_CELL * sizeof(float);
    float sums[GROUPS];
    x = new_zeros(GRID_BYTES);
    copy_rows(r + first, PITCH_BYTES, (CUdeviceptr)b, ROW_BYTES);
    LAUNCH(begin, &p, &r, &rr[0]);
    if (replays)
        capture();

    int iterations = 0;
    do {
        if (replays)
            MUST(cuGraphLaunch(batch, stream));
        else
            iterate();
        MUST(cuMemcpyDtoHAsync(sums, rr[0], SUMS_BYTES, stream));
        MUST(cuStreamSynchronize(stream));
    } while ((iterations += BATCH) < MOST_ITERATIONS && !has_converged(sums));

    copy_rows((CUdeviceptr)solution, ROW_BYTES, x + first, PITCH_BYTES);
    MUST(cuMemFreeAsync(x, stream));
    MUST(cuStreamSynchronize(stream));
    return iterations;
}

static CUmodule build(const char *path)
{
    /* NVRTC has __global__ as a macro that names `global`, so the attribute is spelt out. */
    static char source[1 << 14] = "#undef __global__\n"
                                  "#define kernel extern \"C\" __attribute__((__global__))\n"
                                  "#define global\n"
                                  "#define local __shared__\n"
                                  "#define barrier(flags) __syncthreads()\n"
                                  "#define get_local_id(d) threadIdx.x\n"
                                  "#define get_group_id(d) blockIdx.x\n"
                                  "#define get_global_id(d) (blockIdx.x * GROUP + threadIdx.x)\n";
    static char ptx[1 << 18];
    size_t size = strlen(source);
    FILE *file = fopen(path, "r");
    must(!file || fread(source + size, 1, sizeof source - size - 1, file) == 0, path);
    fclose(file);
    nvrtcProgram program;
    CUmodule module;
    MUST(nvrtcCreateProgram(&program, source, path, 0, NULL, NULL));
    MUST(nvrtcCompileProgram(program, 0, NULL));
    MUST(nvrtcGetPTXSize(program, &size));
    MUST(size > sizeof ptx);
    MUST(nvrtcGetPTX(program, ptx));
    MUST(cuModuleLoadData(&module, ptx));
    return module;
}

int main(int argc, char **argv)
{
    CUcontext context;
    CUdevice device;
    if (argc != 2) {
        fputs("give the path of conjugate_gradients.cl\n", stderr);
        return 2;
    }
    MUST(cuInit(0));
    MUST(cuDeviceGet(&device, 0));
    MUST(cuDevicePrimaryCtxRetain(&context, device));
    MUST(cuCtxPushCurrent(context));
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CUmodule module = build(argv[1]);
    MUST(cuModuleGetFunction(&begin, module, "begin"));
    MUST(cuModuleGetFunction(&apply, module, "apply"));
    MUST(cuModuleGetFunction(&advance, module, "advance"));
    MUST(cuModuleGetFunction(&turn, module, "turn"));
    r = new_zeros(GRID_BYTES);
    p = new_zeros(GRID_BYTES);
    q = new_zeros(GRID_BYTES);
    pq = new_zeros(SUMS_BYTES);
    rr[0] = new_zeros(SUMS_BYTES);
    rr[1] = new_zeros(SUMS_BYTES);
    report("the driver, launches", solve, false);
    report("the driver, a graph", solve, true);
    return 0;
}
