/* Makes the versions of each region, and chooses their widths. */
#include "target/cpu/kernel.h"

#include "debug/debug.h"
#include "support/errors.h"
#include "support/memory.h"

#include <stdio.h>

enum {
    /* Work-groups are seldom narrower. */
    USUAL_ROW = 16,
    USUAL_SINGLE_ROW = 32,
    SELECT_ROUNDS = 3
};

/* A loop with few vector operations waits for their results, unless more lanes give it more. */
#define MAX_DOUBLED_LOOP 48.0
#define MAX_QUADRUPLED_LOOP 6.0
#define MAX_DOUBLED_CODE 200.0
/* Longer straight code gains too little from a second vector version to wait for it. */
#define MAX_QUICK_CODE 600.0
#define MAX_SECOND_CODE 4000.0
#define MAX_TILED_CODE 600.0
#define LEAST_GAIN 1.25

const char *cpu_version_name(const cpu_kernel *kernel, size_t region, const char *kind)
{
    return CC_FORMAT("falx.version.%zu.%zu.%s", kernel->index, region, kind);
}

/* `variables` are those that a debugger is to know, or NULL. */
static LLVMValueRef copy_region(const cpu_kernel *kernel, size_t region, const char *kind,
                                const debug_declaration *variables, const cpu_target *target)
{
    /* Its successors are the regions' starts, in order. */
    LLVMValueRef dispatch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel->step));
    ir_copy copy = ir_copy_function(kernel->step, cpu_version_name(kernel, region, kind),
                                    LLVMGetSuccessor(dispatch, (unsigned)region));
    ir_add_text_attribute(copy.function, "tune-cpu", target->options.tune);
    if (variables)
        debug_declare_in_copy(variables, &copy);
    return copy.function;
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
    size_t width = kernel->effort == CPU_LEAN ? 0 : fx_min((size_t)factor * native, most);
    size_t row = kernel->signature->dims == 1 ? USUAL_SINGLE_ROW : USUAL_ROW;
    return (unsigned)(kernel->ignores_groups ? width : fx_min(width, row));
}

static const char tangled[] = "its control flow is too large, or jumps into a loop";

/* A region on its way to vectors. The functions below return why it stays scalar, or NULL. */
typedef struct candidate {
    cpu_kernel *kernel;
    size_t region;
    LLVMValueRef model;
    const cpu_target *target;
    shape params[CPU_STEP_PARAMS];
    size_t scratch; /* with its private arrays */
} candidate;

static const char *analyse(candidate *in, unsigned array_width, uniformity_lanes lanes,
                           uniformity *result)
{
    cpu_expand_copies(in->model);
    in->scratch = cpu_lay_out_lane_arrays(in->kernel, in->model, array_width);
    cpu_outline_retries(in->model);
    ir_run_function_passes(in->model, in->target->machine,
                           "scalarizer,early-cse,adce," UNIFORMITY_PREPARATION);
    cpu_shape_params(false, in->params);
    const uniformity_lanes plain = {lanes.width, .is_sub_group = lanes.is_sub_group};
    if (!uniformity_analyse(result, in->model, in->params, plain))
        return tangled;
    const char *obstacle = widen_obstacle(result);
    if (obstacle)
        return obstacle;
    cpu_drop_volatile_local(in->model);
    for (int round = 0; round < SELECT_ROUNDS && widen_make_selects(result); round++) {
        ir_run_function_passes(in->model, in->target->machine,
                               "simplifycfg," UNIFORMITY_PREPARATION);
        if (!uniformity_analyse(result, in->model, in->params, plain))
            return tangled;
    }
    if (cpu_join_neighbours(result, in->target))
        uniformity_analyse(result, in->model, in->params, plain);
    uniformity_extend_early(result);
    ir_run_function_passes(in->model, in->target->machine, "early-cse,lcssa");
    uniformity_analyse(result, in->model, in->params, plain);
    uniformity_check_early(result);
    ir_run_function_passes(in->model, in->target->machine, "early-cse,lcssa");
    uniformity_analyse(result, in->model, in->params, lanes);
    return NULL;
}

static void widen(const candidate *in, const uniformity *of)
{
    widen_function(
        of, &in->target->vectors,
        cpu_version_name(in->kernel, in->region, of->lanes.may_give_up ? "quick" : "masked"));
    in->kernel->signature->shared_private_bytes = in->scratch;
}

static const char *widen_rows(candidate *in)
{
    cpu_kernel *kernel = in->kernel;
    const widen_target *vectors = &in->target->vectors;
    flow_order order;
    if (!flow_find_order(in->model, &order))
        return tangled;
    double scalar_cost = widen_scalar_cost(&order, vectors);

    unsigned native = vectors->vector_bits / 32;
    uniformity masked, quick;
    const char *obstacle =
        analyse(in, 2 * native,
                (uniformity_lanes){native, .may_give_up_rarely = true,
                                   .avoids_unrolling = in->kernel->effort == CPU_LEAN},
                &masked);
    if (obstacle)
        return obstacle;
    widen_estimate estimate = widen_cost(&masked, vectors);
    if (in->target->options.vectorise == CC_VECTORISE_AUTO &&
        estimate.per_item * LEAST_GAIN > scalar_cost)
        return "vectors would be no faster";

    bool has_arrays = in->scratch > kernel->signature->shared_private_bytes;
    cpu_widths *widths = &kernel->widths[in->region];
    *widths = (cpu_widths){
        choose_quick_width(kernel, estimate, native, has_arrays ? 2 * native : CPU_MAX_LANES),
        native};
    widths->has_tiles = kernel->has_rows && !kernel->ignores_groups && kernel->stays_together &&
                        kernel->effort == CPU_THOROUGH && estimate.operations <= MAX_TILED_CODE;
    kernel->scatters |= estimate.scatters;
    widen(in, &masked);
    if (widths->quick == 0)
        return NULL;
    /* An index such as id % 16 is linear only in vectors up to some width. A cost is negative where
     * vectors save more cache misses than they take instructions. */
    double limit = estimate.per_item + __builtin_fabs(estimate.per_item) * (LEAST_GAIN - 1);
    for (;; widths->quick /= 2) {
        uniformity_analyse(&quick, in->model, in->params,
                           (uniformity_lanes){widths->quick, .may_give_up = true});
        if (widths->quick <= native || widen_cost(&quick, vectors).per_item <= limit)
            break;
    }
    widen(in, &quick);
    return NULL;
}

/* Whatever it costs, taking turns would cost more. */
static const char *widen_sub_groups(candidate *in)
{
    unsigned width = in->kernel->sub_group_width;
    uniformity_lanes lanes = {width, .may_give_up = true, .is_sub_group = true};
    uniformity quick, masked;
    const char *obstacle = analyse(in, width, lanes, &quick);
    if (obstacle)
        return obstacle;
    cpu_widths *widths = &in->kernel->widths[in->region];
    if (in->kernel->effort == CPU_THOROUGH) {
        widen(in, &quick);
        widths->quick = width;
    }
    /* In one dimension, little is left for a second version. */
    if (widths->quick > 0 && in->kernel->signature->dims == 1 &&
        widen_cost(&quick, &in->target->vectors).operations > MAX_SECOND_CODE)
        return NULL;

    /* This one is mostly for sub-groups that span rows, where checks would fail. */
    cpu_derive_local_ids(in->kernel, in->model);
    ir_run_function_passes(in->model, in->target->machine, "dce");
    lanes = (uniformity_lanes){width, .avoids_checks = widths->quick > 0,
                               .avoids_unrolling = in->kernel->effort == CPU_LEAN,
                               .is_sub_group = true};
    uniformity_analyse(&masked, in->model, in->params, lanes);
    widen(in, &masked);
    widths->masked = width;
    return NULL;
}

static const char *widen_region(candidate *in)
{
    if (in->target->options.vectorise == CC_VECTORISE_NEVER)
        return "--vectorise is never";
    if (in->kernel->effort == CPU_BARE)
        return "the file has too much code";
    if (in->kernel->shares_private_memory)
        return "its private arrays are too large";
    drop_promises(in->model);
    ir_run_function_passes(in->model, in->target->machine,
                           "adce,simplifycfg," UNIFORMITY_PREPARATION);
    return in->kernel->widths[in->region].is_collective ? widen_sub_groups(in) : widen_rows(in);
}

static void explain(const cpu_kernel *kernel, size_t region, const char *obstacle)
{
    const cpu_widths *widths = &kernel->widths[region];
    fprintf(stderr, "%s: kernel '%s'%s%s: %s\n", cc_source_name, kernel->signature->name,
            kernel->original ? ", where its strides make elements adjacent" : "",
            region > 0 ? CC_FORMAT(", after barrier %zu", region) : "",
            obstacle
                ? CC_FORMAT("one work-item at a time, as %s", obstacle)
                : CC_FORMAT("%zu work-items at a time%s%s", fx_max(widths->quick, widths->masked),
                            kernel->is_transposed ? ", along dimension 1" : "",
                            kernel->effort == CPU_LEAN
                                ? ", always under masks, as the file has much code"
                                : ""));
}

void cpu_make_versions(cpu_kernel *kernel, const cpu_target *target)
{
    const debug_declaration *variables =
        kernel->debugging.keeps_variables ? debug_list_declarations(kernel->step) : NULL;
    kernel->widths = CC_NEW(kernel->region_count, cpu_widths);
    for (size_t region = 0; region < kernel->region_count; region++) {
        /* The model is what gets widened. */
        LLVMValueRef model =
            kernel->effort == CPU_BARE ? NULL : copy_region(kernel, region, "model", NULL, target);
        LLVMValueRef single = copy_region(kernel, region, "single", variables, target);
        bool is_collective = cpu_collectives(single).count > 0;
        kernel->widths[region].is_collective = is_collective;
        const char *obstacle = widen_region(&(candidate){kernel, region, model, target});
        if (model)
            LLVMDeleteFunction(model);
        if (is_collective && kernel->widths[region].masked == 0) {
            drop_promises(single);
            cpu_make_turns(kernel, single);
        } else if (is_collective) {
            LLVMDeleteFunction(single);
        }
        if (target->options.explains)
            explain(kernel, region, obstacle);
    }
    /* The step itself goes on only from barriers whose regions are not collective. */
    cpu_lower_collectives_alone(kernel->step);
}
