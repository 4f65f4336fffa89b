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
    MAX_VECTORISED_PROGRAM = 80000,
    /* A call costs little beside longer code, and registers take long to allocate in it. */
    MAX_INLINED_FALLBACK = 600,
    MAX_INLINED_REGIONS = 4000,
    /* LLVM's search for vectors in straight code can take minutes. */
    MAX_SEARCHED = 4000
};

static size_t length_of(LLVMValueRef function)
{
    size_t length = 0;
    for (LLVMBasicBlockRef block = function ? LLVMGetFirstBasicBlock(function) : NULL; block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            length++;
    return length;
}

static size_t length_of_steps(const cpu_kernel *kernels, size_t count)
{
    size_t length = 0;
    for (size_t k = 0; k < count; k++)
        length += length_of(kernels[k].step);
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
        lengths[k] = length_of(kernels[k].step);
    for (size_t k = 0; k < count; k++) {
        size_t ahead = 0;
        for (size_t other = 0; other < count; other++)
            if (lengths[other] < lengths[k] || (lengths[other] == lengths[k] && other < k))
                ahead += lengths[other];
        if (ahead > MAX_THOROUGH_PROGRAM && kernels[k].effort == CPU_THOROUGH)
            kernels[k].effort = past_it;
    }
}

static void keep_apart(LLVMValueRef function)
{
    ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind");
}

static void leave_unoptimised(LLVMValueRef function)
{
    keep_apart(function);
    ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone");
}

static void make_long_kernels_bare(cpu_kernel *kernels, size_t count, const cpu_target *target)
{
    size_t bare = 0;
    share_budget(kernels, count, CPU_BARE);
    for (size_t k = 0; k < count; k++) {
        if (kernels[k].effort != CPU_BARE)
            continue;
        ir_run_function_passes(kernels[k].step, target->machine, "sroa,early-cse,simplifycfg,adce");
        leave_unoptimised(kernels[k].step);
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
    bool has_budget = target->options.vectorise == CC_VECTORISE_AUTO;
    size_t length = length_of_steps(kernels, count);
    for (size_t k = 0; k < count; k++)
        keep_loops_with_barriers(kernels[k].step);
    /* OpenCL C is mostly compiled as a program runs, where nobody would see the warning. */
    if (has_budget && length > MAX_VECTORISED_PROGRAM && kernels[0].is_sycl)
        make_long_kernels_bare(kernels, count, target);
    bool is_large = length > MAX_UNROLLED_PROGRAM;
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

#define LEAN "falx-lean"

static void note_effort(const cpu_kernel *kernel, LLVMValueRef function)
{
    if (kernel->effort == CPU_BARE)
        leave_unoptimised(function);
    else if (kernel->effort == CPU_LEAN)
        ir_add_text_attribute(function, LEAN, "");
}

/* Returns the length of the versions that are inlined. */
static size_t inline_versions(const cpu_kernel *kernel, size_t region, LLVMModuleRef module)
{
    static const char *const kinds[] = {"quick", "masked", "single"};
    size_t inlined = 0;
    for (size_t i = 0; i < FX_COUNT(kinds); i++) {
        LLVMValueRef version =
            LLVMGetNamedFunction(module, cpu_version_name(kernel, region, kinds[i]));
        size_t length = length_of(version);
        if (length == 0)
            continue;
        LLVMSetLinkage(version, LLVMInternalLinkage);
        if (kernel->widths[region].is_collective ? i == 1
                                                 : inlined > 0 && length > MAX_INLINED_FALLBACK) {
            keep_apart(version);
        } else {
            ir_mark_for_inlining(version);
            inlined += length;
        }
        note_effort(kernel, version);
    }
    return inlined;
}

static void plan_inlining(const cpu_kernel *kernel, LLVMModuleRef module)
{
    size_t length = 0;
    for (size_t region = 0; region < kernel->region_count; region++)
        length += inline_versions(kernel, region, module);
    for (size_t region = 0; region < kernel->region_count; region++) {
        LLVMValueRef loops =
            LLVMGetNamedFunction(module, CC_FORMAT("falx.region.%zu.%zu", kernel->index, region));
        if (kernel->region_count > 1 && length > MAX_INLINED_REGIONS)
            keep_apart(loops);
        note_effort(kernel, loops);
    }
    note_effort(kernel, LLVMGetNamedFunction(module, kernel->signature->symbol));
    if (!kernel->stays_together)
        note_effort(kernel, kernel->step);
}

/* The steps have been through LLVM's whole pipeline. This is the part that their vectors and loops
 * gain from, and takes half as long. */
static const char thorough_passes[] =
    "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg,"
    "instcombine<no-verify-fixpoint>,reassociate,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"
    "simple-loop-unswitch<nontrivial>),simplifycfg,"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,vector-combine,gvn,bdce,"
    "instcombine<no-verify-fixpoint>,jump-threading,adce,dse,loop-mssa(licm),"
    "simplifycfg<switch-range-to-icmp;switch-to-lookup;hoist-common-insts;sink-common-insts>";
static const char vector_passes[] =
    "loop(loop-rotate),loop-vectorize,slp-vectorizer,vector-combine,loop-unroll<O3>,"
    "instcombine<no-verify-fixpoint>";
static const char lean_passes[] = "sroa,early-cse<memssa>,simplifycfg,adce";

static void optimise(LLVMValueRef function, LLVMTargetMachineRef machine)
{
    if (LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, LEAN, strlen(LEAN))) {
        ir_run_function_passes(function, machine, lean_passes);
        return;
    }
    ir_run_function_passes(function, machine, thorough_passes);
    if (length_of(function) <= MAX_SEARCHED)
        ir_run_function_passes(function, machine, vector_passes);
    ir_run_function_passes(function, machine,
                           "loop-mssa(licm),div-rem-pairs,simplifycfg<no-keep-loops>");
}

void cpu_optimise_entries(const cpu_kernel *kernels, size_t count, const cpu_target *target,
                          LLVMModuleRef module)
{
    ir_run_passes(module, target->machine, "function(sroa,early-cse,adce,simplifycfg)");
    for (size_t k = 0; k < count; k++)
        plan_inlining(&kernels[k], module);
    ir_run_passes(module, target->machine,
                  "globaldce,always-inline,ipsccp,deadargelim,globaldce,cgscc(function-attrs)");
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            optimise(at, target->machine);
    ir_run_passes(module, target->machine, "globaldce");
}
