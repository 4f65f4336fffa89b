/* Lets vectors run along dimension 1, in a kernel whose neighbours in memory are those. */
#include "target/cpu/kernel.h"

/* Dimension 0 is more often the longer, and the only one. */
#define LEAST_GAIN 1.5

static double cost_along(const cpu_kernel *kernel, const cpu_target *target, unsigned dimension)
{
    shape params[CPU_STEP_PARAMS];
    cpu_shape_params(false, params);
    params[CPU_LOCAL_ID] = SHAPE_OF_UNIFORM;
    params[CPU_LOCAL_ID + dimension] = (shape){SHAPE_LINEAR, 1};
    uniformity of;
    uniformity_lanes lanes = {target->vectors.vector_bits / 32};
    return uniformity_analyse(&of, kernel->step, params, lanes) && !widen_obstacle(&of)
               ? widen_cost(&of, &target->vectors).per_item
               : __builtin_nan("");
}

static void swap_params(LLVMValueRef step, unsigned first)
{
    LLVMValueRef a = LLVMGetParam(step, first), b = LLVMGetParam(step, first + 1);
    ir_position_at_start(step);
    LLVMValueRef held = LLVMBuildFreeze(ir_builder, LLVMGetPoison(ir_i64), "");
    LLVMReplaceAllUsesWith(a, held);
    LLVMReplaceAllUsesWith(b, a);
    ir_replace(held, b);
}

void cpu_choose_direction(cpu_kernel *kernel, const cpu_target *target)
{
    if (target->options.vectorise == CC_VECTORISE_NEVER)
        return;
    ir_run_function_passes(kernel->step, NULL, "sroa,early-cse," UNIFORMITY_PREPARATION);
    double swapped = cost_along(kernel, target, 1); /* it may be negative */
    if (!(swapped + __builtin_fabs(swapped) * (LEAST_GAIN - 1) < cost_along(kernel, target, 0)))
        return;
    swap_params(kernel->step, CPU_LOCAL_ID);
    swap_params(kernel->step, CPU_GROUP_ID);
    kernel->is_transposed = kernel->ignores_groups = true;
}
