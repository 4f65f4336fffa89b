/* Inlines the versions into their loops, and optimises each function as its kernel's effort allows.
 */
#include "target/cpu/kernel.h"

#include "debug/debug.h"
#include "support/memory.h"

/* All in instructions. */
enum {
    /* A call costs little beside longer code, and registers take long to allocate in it. */
    MAX_INLINED_FALLBACK = 600,
    MAX_INLINED_REGIONS = 4000,
    /* LLVM's search for vectors in straight code can take minutes. */
    MAX_SEARCHED = 4000,
    /* Choosing and scheduling instructions takes more than linear time in a block's length. */
    MAX_BLOCK = 600
};

#define LEAN "falx-lean"

static void note_effort(const cpu_kernel *kernel, LLVMValueRef function)
{
    if (kernel->effort == CPU_BARE)
        ir_leave_unoptimised(function);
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
        size_t length = ir_length_of(version);
        if (length == 0)
            continue;
        LLVMSetLinkage(version, LLVMInternalLinkage);
        bool is_fallback = kernel->widths[region].is_collective
                               ? i == 1
                               : inlined > 0 && length > MAX_INLINED_FALLBACK;
        if (is_fallback || length > MAX_INLINED_REGIONS) {
            ir_keep_apart(version);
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
            ir_keep_apart(loops);
        note_effort(kernel, loops);
    }
    note_effort(kernel, LLVMGetNamedFunction(module, kernel->symbol));
    /* The step itself serves only work-items that have gone to different barriers. */
    if (!kernel->stays_together && length > MAX_INLINED_REGIONS)
        ir_leave_unoptimised(kernel->step);
    else if (!kernel->stays_together)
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
    if (ir_has_text_attribute(function, LEAN)) {
        ir_run_function_passes(function, machine, lean_passes);
        return;
    }
    ir_run_function_passes(function, machine, thorough_passes);
    if (ir_length_of(function) <= MAX_SEARCHED)
        ir_run_function_passes(function, machine, vector_passes);
    ir_run_function_passes(function, machine,
                           "loop-mssa(licm),div-rem-pairs,simplifycfg<no-keep-loops>");
}

void cpu_divide_long_blocks(LLVMValueRef function)
{
    ir_values starts = flow_find_divisions(function, MAX_BLOCK);
    for (size_t i = 0; i < starts.count; i++)
        flow_split_before(starts.at[i]);
    /* LLVM joins no block to another if it has an address. */
    for (size_t i = 0; i < starts.count; i++)
        LLVMBlockAddress(function, LLVMGetInstructionParent(starts.at[i]));
}

void cpu_optimise_entries(const cpu_kernel *kernels, size_t count, const cpu_target *target,
                          LLVMModuleRef module)
{
    ir_run_passes(module, target->machine, "function(sroa,early-cse,adce,simplifycfg)");
    if (count > 0 && kernels[0].debugging.keeps_lines)
        debug_finish(module);
    for (size_t k = 0; k < count; k++)
        plan_inlining(&kernels[k], module);
    ir_run_passes(module, target->machine,
                  "globaldce,always-inline,ipsccp,deadargelim,globaldce,cgscc(function-attrs)");
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at))
            optimise(at, target->machine);
    ir_run_passes(module, target->machine, "globaldce");
}
