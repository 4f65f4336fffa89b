/* The kernels with which falx measures the timer and the cost of a launch. Each has one thread. */
#include "backend/cuda/timing.h"

#include <string.h>

static const char stamping_source[] = ".version 7.0\n"
                                      ".target sm_50\n"
                                      ".address_size 64\n"
                                      ".visible .entry falx_stamping_nothing()\n"
                                      "{\n"
                                      "ret;\n"
                                      "}\n";

/* falx_hold takes a flag's address, the least value that it waits for, and a time limit.
 * falx_find_step stores the least of sixteen steps of the timer. */
static const char plain_source[] = ".visible .entry falx_nothing()\n"
                                   "{\n"
                                   "ret;\n"
                                   "}\n"
                                   ".visible .entry falx_hold(.param .align 8 .b8 args[24])\n"
                                   "{\n"
                                   ".reg .pred %waits;\n"
                                   ".reg .b64 %flag, %awaited, %limit, %began, %seen, %now;\n"
                                   "ld.param.u64 %flag, [args];\n"
                                   "ld.param.u64 %awaited, [args+8];\n"
                                   "ld.param.u64 %limit, [args+16];\n"
                                   "mov.u64 %began, %globaltimer;\n"
                                   "again:\n"
                                   "ld.volatile.global.u64 %seen, [%flag];\n"
                                   "mov.u64 %now, %globaltimer;\n"
                                   "sub.u64 %now, %now, %began;\n"
                                   "setp.lt.u64 %waits, %seen, %awaited;\n"
                                   "setp.lt.and.u64 %waits, %now, %limit, %waits;\n"
                                   "@%waits bra again;\n"
                                   "ret;\n"
                                   "}\n"
                                   ".visible .entry falx_find_step(.param .u64 result)\n"
                                   "{\n"
                                   ".reg .pred %goes_on;\n"
                                   ".reg .b32 %left;\n"
                                   ".reg .b64 %before, %now, %step, %least, %cell;\n"
                                   "mov.u32 %left, 16;\n"
                                   "mov.u64 %least, -1;\n"
                                   "mov.u64 %before, %globaltimer;\n"
                                   "again:\n"
                                   "mov.u64 %now, %globaltimer;\n"
                                   "setp.eq.u64 %goes_on, %now, %before;\n"
                                   "@%goes_on bra again;\n"
                                   "sub.u64 %step, %now, %before;\n"
                                   "min.u64 %least, %least, %step;\n"
                                   "mov.u64 %before, %now;\n"
                                   "sub.u32 %left, %left, 1;\n"
                                   "setp.ne.u32 %goes_on, %left, 0;\n"
                                   "@%goes_on bra again;\n"
                                   "ld.param.u64 %cell, [result];\n"
                                   "st.global.u64 [%cell], %least;\n"
                                   "ret;\n"
                                   "}\n";

static falx_status find_all(fx_cuda_probes *probes)
{
    CUmodule module = probes->module;
    FX_TRY(FX_CUDA(cuModuleGetFunction, &probes->hold, module, "falx_hold"));
    FX_TRY(FX_CUDA(cuModuleGetFunction, &probes->find_step, module, "falx_find_step"));
    FX_TRY(FX_CUDA(cuModuleGetFunction, &probes->nothing, module, "falx_nothing"));
    FX_TRY(
        FX_CUDA(cuModuleGetFunction, &probes->stamping_nothing, module, "falx_stamping_nothing"));
    size_t bytes = (FX_CUDA_HOLD_FLAGS + 1) * sizeof *probes->flags;
    void *flags;
    FX_TRY(fx_cuda_allocate_pinned(bytes, &flags));
    probes->flags = memset(flags, 0, bytes);
    return FALX_OK;
}

falx_status fx_cuda_probes_load(const fx_native_context *context, fx_cuda_probes *probes,
                                size_t rows)
{
    fx_buffer text = {0};
    falx_status status = fx_ptx_add_stamps(stamping_source, rows, FX_CUDA_ROW_BYTES, &text);
    fx_buffer_append(&text, plain_source, strlen(plain_source));
    if (status == FALX_OK)
        status = text.failed ? FX_NO_MEMORY("a program")
                             : fx_cuda_load_code(context, text.data, 0, &probes->module);
    fx_buffer_free(&text);
    FX_TRY(status);
    return find_all(probes);
}

void fx_cuda_probes_unload(const fx_cuda_probes *probes)
{
    if (probes->flags)
        fx_cuda.cuMemFreeHost(probes->flags);
    if (probes->module)
        fx_cuda.cuModuleUnload(probes->module);
}

falx_status fx_cuda_probe_launch(CUfunction probe, CUstream stream, void *args)
{
    return FX_CUDA(cuLaunchKernel, probe, 1, 1, 1, 1, 1, 1, 0, stream, &args, NULL);
}

/* Several flags, so that one thread does not release another's hold. */
falx_status fx_cuda_hold(fx_cuda_probes *probes, CUstream stream, uint64_t *hold)
{
    *hold = ++probes->holds;
    uint64_t args[] = {fx_cuda_address(&probes->flags[*hold % FX_CUDA_HOLD_FLAGS]), *hold,
                       FX_CUDA_HOLD_NS};
    return fx_cuda_probe_launch(probes->hold, stream, args);
}

void fx_cuda_release(fx_cuda_probes *probes, uint64_t hold)
{
    __atomic_store_n(&probes->flags[hold % FX_CUDA_HOLD_FLAGS], hold, __ATOMIC_RELEASE);
}
