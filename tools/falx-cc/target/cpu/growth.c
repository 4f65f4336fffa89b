/* Bounds how far a program's code grows on its way to vectors, and so the time that LLVM takes. */
#include "target/cpu/kernel.h"

#include "ir/placeholders.h"
#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <string.h>

/* All in instructions. */
enum {
    /* What `#pragma unroll` may make of one loop. LLVM's own limit suits a GPU's registers. */
    MAX_UNROLLED = 1024,
    LLVM_MAX_UNROLLED = 16384,
    /* Of all steps: where pragmas no longer count, and how much code gets every version. */
    MAX_UNROLLED_PROGRAM = 12000,
    MAX_THOROUGH_PROGRAM = 5000,
    /* Before they are simplified. Past this, only as much gets vectors at all. */
    MAX_VECTORISED_PROGRAM = 80000
};

static size_t length_of_steps(const cpu_kernel *kernels, size_t count)
{
    size_t length = 0;
    for (size_t k = 0; k < count; k++)
        length += ir_length_of(kernels[k].step);
    return length;
}

/* A loop's first operand is the node itself. */
static void forbid_unrolling(LLVMValueRef latch)
{
    static const char name[] = "llvm.loop.unroll.disable";
    LLVMMetadataRef text = LLVMMDStringInContext2(ir_context, name, strlen(name));
    LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(ir_context, NULL, 0),
                               LLVMMDNodeInContext2(ir_context, &text, 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(ir_context, parts, FX_COUNT(parts));
    LLVMMetadataReplaceAllUsesWith(parts[0], loop);
    LLVMSetMetadata(latch, ir_metadata_kind("llvm.loop"), LLVMMetadataAsValue(ir_context, loop));
}

/* Each copy of a barrier would begin another region. */
static void keep_loops_with_barriers(LLVMValueRef step)
{
    ir_values barriers = ir_calls_to(step, CC_BARRIER);
    flow_order order;
    if (barriers.count == 0)
        return;
    ir_run_function_passes(step, NULL, "loop-simplify");
    if (!flow_find_order(step, &order))
        return;
    for (size_t i = 0; i < barriers.count; i++) {
        size_t block = flow_position(&order, LLVMGetInstructionParent(barriers.at[i]));
        for (size_t header = 0; header <= block; header++)
            if (order.headers[header] == header && order.loop_ends[header] > block)
                forbid_unrolling(
                    LLVMGetBasicBlockTerminator(order.blocks[order.loop_ends[header] - 1]));
    }
}

/* LLVM's options are global. Moving a partly redundant value into a phi makes it vary if lanes
 * meet there. */
static void set_options(int most_unrolled, bool moves_into_phis)
{
    const char *words[] = {"falx-cc", CC_FORMAT("-pragma-unroll-threshold=%d", most_unrolled),
                           CC_FORMAT("-enable-pre=%d", moves_into_phis)};
    LLVMParseCommandLineOptions(FX_COUNT(words), words, "");
}

/* Short kernels come first. */
static void share_budget(cpu_kernel *kernels, size_t count, cpu_effort past_it)
{
    size_t *lengths = CC_NEW(count, size_t);
    for (size_t k = 0; k < count; k++)
        lengths[k] = ir_length_of(kernels[k].step);
    for (size_t k = 0; k < count; k++) {
        size_t ahead = 0;
        for (size_t other = 0; other < count; other++)
            if (lengths[other] < lengths[k] || (lengths[other] == lengths[k] && other < k))
                ahead += lengths[other];
        if (ahead > MAX_THOROUGH_PROGRAM && kernels[k].effort == CPU_THOROUGH)
            kernels[k].effort = past_it;
    }
}

static void make_long_kernels_bare(cpu_kernel *kernels, size_t count, const cpu_target *target)
{
    size_t bare = 0;
    share_budget(kernels, count, CPU_BARE);
    for (size_t k = 0; k < count; k++) {
        if (kernels[k].effort != CPU_BARE)
            continue;
        ir_run_function_passes(kernels[k].step, target->machine, "sroa,early-cse,simplifycfg,adce");
        ir_leave_unoptimised(kernels[k].step);
        bare++;
    }
    if (bare > 0)
        fprintf(stderr,
                "%s: warning: the file has so much code that %zu of its %zu kernels are not "
                "optimised for the CPU; split it, or pass --vectorise=always\n",
                cc_source_name, bare, count);
}

void cpu_simplify_steps(cpu_kernel *kernels, size_t count, const cpu_target *target,
                        LLVMModuleRef module)
{
    /* Templates multiply kernels, of which a run uses few. OpenCL C is compiled as it is needed. */
    bool has_budget =
        count > 0 && kernels[0].is_sycl && target->options.vectorise == CC_VECTORISE_AUTO;
    if (count > 0 && kernels[0].debugging.keeps_variables) {
        for (size_t k = 0; k < count; k++)
            kernels[k].effort = CPU_BARE;
        return;
    }
    size_t length = length_of_steps(kernels, count);
    for (size_t k = 0; k < count; k++)
        keep_loops_with_barriers(kernels[k].step);
    if (has_budget && length > MAX_VECTORISED_PROGRAM)
        make_long_kernels_bare(kernels, count, target);
    bool is_large = has_budget && length > MAX_UNROLLED_PROGRAM;
    set_options(is_large ? 0 : MAX_UNROLLED, false);
    /* These pipelines do not vectorise. */
    ir_run_passes(module, target->machine,
                  is_large ? "thinlto-pre-link<O1>" : "thinlto-pre-link<O3>");
    set_options(LLVM_MAX_UNROLLED, true);
    /* What a pragma has not unrolled by now would be unrolled in part, up to LLVM's limit. */
    for (size_t k = 0; k < count; k++)
        for (LLVMBasicBlockRef at = LLVMGetFirstBasicBlock(kernels[k].step); at;
             at = LLVMGetNextBasicBlock(at))
            LLVMSetMetadata(LLVMGetBasicBlockTerminator(at), ir_metadata_kind("llvm.loop"), NULL);
    if (has_budget)
        share_budget(kernels, count, CPU_LEAN);
}
