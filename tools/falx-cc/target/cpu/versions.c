/* Makes the versions of each region, and chooses their widths. */
#include "target/cpu/kernel.h"

#include "support/errors.h"
#include "support/memory.h"

#include <stdio.h>

enum {
    /* Work-groups are seldom narrower. */
    USUAL_ROW = 16,
    MAX_LANES = 64
};

/* A loop with few vector operations waits for their results, unless more lanes give it more. */
#define MAX_DOUBLED_LOOP 48.0
#define MAX_QUADRUPLED_LOOP 6.0
#define MAX_DOUBLED_CODE 200.0
/* Longer straight code gains too little from a second vector version to wait for it. */
#define MAX_QUICK_CODE 600.0
#define LEAST_GAIN 1.25

const char *cpu_version_name(const cpu_kernel *kernel, size_t region, const char *kind)
{
    return CC_FORMAT(CPU_VERSION_PREFIX "%zu.%zu.%s", kernel->index, region, kind);
}

static LLVMValueRef find_version(const cpu_kernel *kernel, size_t region, const char *kind)
{
    return LLVMGetNamedFunction(LLVMGetGlobalParent(kernel->step),
                                cpu_version_name(kernel, region, kind));
}

/* LLVM's C interface cannot copy a function, but inlining does. The model is what gets widened. */
void cpu_declare_versions(cpu_kernel *kernel)
{
    static const char *const kinds[] = {"single", "model"};
    for (size_t i = 0; i < kernel->region_count * FX_COUNT(kinds); i++) {
        size_t region = i / FX_COUNT(kinds);
        LLVMValueRef version =
            LLVMAddFunction(LLVMGetGlobalParent(kernel->step),
                            cpu_version_name(kernel, region, kinds[i % FX_COUNT(kinds)]),
                            LLVMGlobalGetValueType(kernel->step));
        LLVMValueRef args[CPU_STEP_PARAMS];
        LLVMGetParams(version, args);
        args[CPU_REGION] = ir_int(ir_i32, region);
        ir_start_block(version);
        LLVMAddCallSiteAttribute(ir_call(kernel->step, args, CPU_STEP_PARAMS),
                                 LLVMAttributeFunctionIndex, ir_attribute("alwaysinline", 0));
        LLVMBuildRetVoid(ir_builder);
    }
}

/* These speak of one work-item, and would be wrong for several. */
static void drop_promises(LLVMValueRef function)
{
    static const char *const calls[] = {"llvm.assume", "llvm.lifetime.start", "llvm.lifetime.end",
                                        "llvm.experimental.noalias.scope.decl"};
    unsigned scope = ir_metadata_kind("alias.scope"), noalias = ir_metadata_kind("noalias");
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMSetMetadata(all.at[i], scope, NULL);
        LLVMSetMetadata(all.at[i], noalias, NULL);
        bool is_promise = false;
        for (size_t c = 0; c < FX_COUNT(calls); c++)
            is_promise |= ir_calls_intrinsic(all.at[i], calls[c]);
        if (is_promise)
            LLVMInstructionEraseFromParent(all.at[i]);
    }
}

static unsigned choose_quick_width(const cpu_kernel *kernel, widen_estimate estimate,
                                   unsigned native, unsigned most)
{
    unsigned factor;
    if (estimate.loop_operations > 0)
        factor = estimate.loop_operations <= MAX_QUADRUPLED_LOOP ? 4
                 : estimate.loop_operations <= MAX_DOUBLED_LOOP  ? 2
                                                                 : 1;
    else
        factor = estimate.operations <= MAX_DOUBLED_CODE ? 2
                 : estimate.operations <= MAX_QUICK_CODE ? 1
                                                         : 0;
    size_t width = fx_min((size_t)factor * native, most);
    return (unsigned)(kernel->ignores_groups ? width : fx_min(width, USUAL_ROW));
}

/* Returns why the region stays scalar, or NULL. */
static const char *widen_region(cpu_kernel *kernel, size_t region, LLVMValueRef model,
                                const cpu_target *target)
{
    static const char tangled[] = "its control flow is too large, or jumps into a loop";
    const widen_target *vectors = &target->vectors;
    if (target->options.vectorise == CC_VECTORISE_NEVER)
        return "--vectorise is never";
    if (kernel->shares_private_memory)
        return "its private arrays are too large";
    drop_promises(model);
    ir_run_function_passes(model, target->machine, "adce,simplifycfg," UNIFORMITY_PREPARATION);
    flow_order order;
    if (!flow_find_order(model, &order))
        return tangled;
    double scalar_cost = widen_scalar_cost(&order, vectors);

    unsigned native = vectors->vector_bits / 32;
    size_t *scratch = &kernel->signature->shared_private_bytes;
    size_t with_arrays = cpu_lay_out_lane_arrays(model, 2 * native, *scratch);
    ir_run_function_passes(model, target->machine,
                           "scalarizer,early-cse,adce," UNIFORMITY_PREPARATION);
    shape params[CPU_STEP_PARAMS];
    cpu_shape_params(false, params);
    uniformity masked, quick;
    if (!uniformity_analyse(&masked, model, params, native, false))
        return tangled;
    const char *obstacle = widen_obstacle(&masked);
    if (obstacle)
        return obstacle;
    widen_estimate estimate = widen_cost(&masked, vectors);
    if (target->options.vectorise == CC_VECTORISE_AUTO &&
        estimate.per_item * LEAST_GAIN > scalar_cost)
        return "vectors would be no faster";

    cpu_widths *widths = &kernel->widths[region];
    *widths = (cpu_widths){choose_quick_width(kernel, estimate, native,
                                              with_arrays > *scratch ? 2 * native : MAX_LANES),
                           native};
    *scratch = with_arrays;
    kernel->scatters |= estimate.scatters;
    widen_function(&masked, vectors, cpu_version_name(kernel, region, "masked"));
    if (widths->quick > 0 && uniformity_analyse(&quick, model, params, widths->quick, true))
        widen_function(&quick, vectors, cpu_version_name(kernel, region, "quick"));
    return NULL;
}

static void explain(const cpu_kernel *kernel, size_t region, const char *obstacle)
{
    const cpu_widths *widths = &kernel->widths[region];
    fprintf(stderr, "%s: kernel '%s'%s: %s\n", cc_source_name, kernel->signature->name,
            region > 0 ? CC_FORMAT(", after barrier %zu", region) : "",
            obstacle
                ? CC_FORMAT("one work-item at a time, as %s", obstacle)
                : CC_FORMAT("%zu work-items at a time", fx_max(widths->quick, widths->masked)));
}

void cpu_widen_versions(cpu_kernel *kernel, const cpu_target *target)
{
    kernel->widths = CC_NEW(kernel->region_count, cpu_widths);
    for (size_t region = 0; region < kernel->region_count; region++) {
        LLVMValueRef model = find_version(kernel, region, "model");
        const char *obstacle = widen_region(kernel, region, model, target);
        LLVMDeleteFunction(model);
        if (target->options.explains)
            explain(kernel, region, obstacle);
    }
}
