/* Gives a kernel the step function's parameters. */
#include "target/cpu/kernel.h"

#include "debug/debug.h"
#include "lower/lower.h"
#include "support/memory.h"

#include "base/support/tuning.h"
#include "image/cpu_abi.h"

#include <string.h>

void cpu_mark_argument_loads(LLVMValueRef step)
{
    ir_values all = ir_instructions(step);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsALoadInst(all.at[i]) &&
            flow_base_pointer(ir_address(all.at[i])) == LLVMGetParam(step, CPU_ARGS))
            ir_mark_invariant(all.at[i]);
}

static LLVMValueRef pass_struct(const fx_param *param, LLVMValueRef block, LLVMValueRef body,
                                unsigned index)
{
    LLVMTypeRef type = LLVMGetTypeAttributeValue(ir_find_attribute(body, index + 1, "byval"));
    uint64_t alignment = LLVMGetEnumAttributeValue(ir_find_attribute(body, index + 1, "align"));
    LLVMValueRef given = ir_offset(block, ir_int(ir_i64, param->offset));
    ir_remove_attribute(body, index + 1, "byval");
    if (alignment <= CC_TRUSTED_ALIGNMENT && cc_is_only_read(LLVMGetParam(body, index)))
        return given;
    LLVMValueRef copy = LLVMBuildAlloca(ir_builder, type, "");
    LLVMSetAlignment(copy, (unsigned)alignment);
    LLVMBuildMemCpy(ir_builder, copy, (unsigned)alignment, given,
                    (unsigned)fx_min(alignment, CC_TRUSTED_ALIGNMENT),
                    ir_int(ir_i64, param->info.bytes));
    return copy;
}

static LLVMValueRef load_argument(const cpu_kernel *kernel, LLVMValueRef body, unsigned index)
{
    const fx_param *param = &kernel->signature->params[index];
    LLVMValueRef block = LLVMGetParam(kernel->step, CPU_ARGS);
    if (ir_find_attribute(body, index + 1, "byval"))
        return pass_struct(param, block, body, index);
    if (param->info.kind != FALX_PARAM_LOCAL) {
        LLVMValueRef value =
            ir_load_invariant(LLVMTypeOf(LLVMGetParam(body, index)), block, param->offset);
        LLVMSetAlignment(value, (unsigned)fx_min(LLVMGetAlignment(value), CC_TRUSTED_ALIGNMENT));
        return value;
    }
    LLVMValueRef offset =
        ir_load_invariant(ir_i32, block, param->offset + offsetof(fx_local_arg, offset));
    return ir_offset(LLVMGetParam(kernel->step, CPU_LOCAL_MEMORY),
                     LLVMBuildZExt(ir_builder, offset, ir_i64, ""));
}

void cpu_clear_step_attributes(const cpu_kernel *kernel)
{
    ir_clear_attributes(kernel->step, LLVMAttributeFunctionIndex);
    for (unsigned index = LLVMAttributeReturnIndex; index <= CPU_STEP_PARAMS; index++)
        ir_clear_attributes(kernel->step, index);
    ir_add_attribute(kernel->step, LLVMAttributeFunctionIndex, "nounwind");
}

void cpu_shape_params(bool across_group, shape params[CPU_STEP_PARAMS])
{
    for (size_t i = 0; i < CPU_STEP_PARAMS; i++)
        params[i] = SHAPE_OF_UNIFORM;
    params[CPU_ITEM] = params[CPU_LANE] = params[CPU_LOCAL_ID] =
        across_group ? SHAPE_OF_VARYING : (shape){SHAPE_LINEAR, 1};
    if (across_group)
        params[CPU_LOCAL_ID + 1] = params[CPU_LOCAL_ID + 2] = SHAPE_OF_VARYING;
}

void cpu_create_step(cpu_kernel *kernel, LLVMValueRef body)
{
    LLVMTypeRef types[CPU_STEP_PARAMS];
    for (size_t i = 0; i < CPU_STEP_PARAMS; i++)
        types[i] = i < CPU_REGION ? LLVMPointerTypeInContext(ir_context, 0) : ir_i64;
    types[CPU_LOCAL_MEMORY] = LLVMPointerTypeInContext(ir_context, IR_LOCAL_SPACE);
    types[CPU_REGION] = ir_i32;
    kernel->step =
        LLVMAddFunction(LLVMGetGlobalParent(body), CC_FORMAT("falx.step.%zu", kernel->index),
                        LLVMFunctionType(ir_void, types, CPU_STEP_PARAMS, false));
    ir_add_attribute(kernel->step, CPU_ARGS + 1, "noalias");
    ir_add_attribute(kernel->step, CPU_ARGS + 1, "readonly");
    LLVMAddAttributeAtIndex(kernel->step, CPU_ARGS + 1,
                            ir_attribute("align", CC_TRUSTED_ALIGNMENT));
    LLVMAddAttributeAtIndex(
        kernel->step, CPU_ARGS + 1,
        ir_attribute("dereferenceable", fx_max(kernel->signature->arg_bytes, 1)));
    ir_add_attribute(kernel->step, LLVMAttributeFunctionIndex, "nounwind");
    ir_add_attribute(kernel->step, LLVMAttributeFunctionIndex, "convergent");

    size_t count = kernel->signature->param_count;
    LLVMValueRef *args = CC_NEW(count, LLVMValueRef);
    ir_start_block(kernel->step);
    for (unsigned i = 0; i < count; i++)
        args[i] = load_argument(kernel, body, i);
    ir_call(body, args, count);
    LLVMBuildRetVoid(ir_builder);
    ir_mark_for_inlining(body);
}

static LLVMValueRef build_query(LLVMValueRef step, enum cc_query_kind kind, unsigned d)
{
    if (kind == CC_LOCAL_ID || kind == CC_GROUP_ID)
        return LLVMGetParam(step, (kind == CC_LOCAL_ID ? CPU_LOCAL_ID : CPU_GROUP_ID) + d);
    size_t field = kind == CC_LOCAL_SIZE    ? offsetof(fx_cpu_grid, local)
                   : kind == CC_GROUP_COUNT ? offsetof(fx_cpu_grid, groups)
                                            : offsetof(fx_cpu_grid, dims);
    return ir_load_invariant(ir_i64, LLVMGetParam(step, CPU_GRID), field + d * sizeof(uint64_t));
}

LLVMValueRef cpu_local_size(LLVMValueRef function, unsigned dimension)
{
    return build_query(function, CC_LOCAL_SIZE, dimension);
}

/* Lets LLVM see that a local id survives a conversion to int, and so that arrays are read in order.
 */
static void bound_local_ids(const cpu_kernel *kernel)
{
    const uint64_t least = 0, beyond = FX_CPU_MAX_GROUP_SIZE;
    LLVMAttributeRef range = LLVMCreateConstantRangeAttribute(
        ir_context, LLVMGetEnumAttributeKindForName("range", strlen("range")), 64, &least, &beyond);
    for (unsigned d = kernel->ignores_groups ? 1 : 0; d < 3; d++)
        LLVMAddAttributeAtIndex(kernel->step, CPU_LOCAL_ID + d + 1, range);
    if (!kernel->ignores_groups)
        LLVMAddAttributeAtIndex(kernel->step, CPU_ITEM + 1, range);
}

/* In the order of the source's language. */
static void fill_work_item(const cpu_kernel *kernel, LLVMValueRef call)
{
    static const enum cc_query_kind kinds[] = {CC_GLOBAL_ID, CC_LOCAL_ID, CC_GROUP_ID};
    size_t reversed = kernel->is_sycl ? kernel->signature->dims : 0;
    LLVMPositionBuilderBefore(ir_builder, call);
    for (size_t i = 0; i < 3 * FX_COUNT(kinds); i++) {
        size_t d = i % 3 < reversed ? reversed - 1 - i % 3 : i % 3;
        LLVMValueRef query[] = {ir_int(ir_i32, kinds[i / 3]), ir_int(ir_i32, d)};
        LLVMBuildStore(ir_builder, ir_call_named(CC_QUERY, ir_i64, query, FX_COUNT(query)),
                       ir_offset(LLVMGetOperand(call, 0), ir_int(ir_i64, i * sizeof(uint64_t))));
    }
    LLVMInstructionEraseFromParent(call);
}

static bool can_tell_groups(LLVMValueRef step, unsigned dimension)
{
    return cc_has_query(step, CC_LOCAL_ID, dimension) || cc_has_query(step, CC_GROUP_ID, dimension);
}

void cpu_bind_step(cpu_kernel *kernel, const cpu_target *target)
{
    LLVMValueRef step = kernel->step;
    ir_values work_items = ir_calls_to(step, DEBUG_WORK_ITEM);
    for (size_t i = 0; i < work_items.count; i++)
        fill_work_item(kernel, work_items.at[i]);
    if (kernel->debugging.checks)
        cpu_bind_checks(kernel);
    cc_lower_alignment(step, FX_MAX_ALIGNMENT);
    cpu_mark_argument_loads(step);
    cpu_lay_out_local_arrays(kernel);
    bool knows_sub_groups = cpu_bind_sub_groups(kernel);
    bool shares_nothing = !knows_sub_groups &&
                          !LLVMGetFirstUse(LLVMGetParam(step, CPU_LOCAL_MEMORY)) &&
                          ir_calls_to(step, CC_BARRIER).count == 0;
    kernel->ignores_groups = shares_nothing && !can_tell_groups(step, 0);
    bool may_transpose = shares_nothing && !can_tell_groups(step, 1);
    kernel->has_rows = cc_has_query(step, CC_LOCAL_ID, 1) || cc_has_query(step, CC_GLOBAL_ID, 1);
    cc_lower_queries(step, build_query);
    if (may_transpose && kernel->has_rows)
        cpu_choose_direction(kernel, target);
    bound_local_ids(kernel);
    if (LLVMGetFirstUse(LLVMGetParam(step, CPU_LOCAL_MEMORY)))
        cpu_keep_spaces_apart(step);

    ir_values fences = ir_calls_to(step, CC_FENCE);
    for (size_t i = 0; i < fences.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, fences.at[i]);
        LLVMBuildFence(ir_builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
        LLVMInstructionEraseFromParent(fences.at[i]);
    }
}
