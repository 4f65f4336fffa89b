/* Gives a kernel the step function's parameters. */
#include "target/cpu/kernel.h"

#include "lower/lower.h"
#include "support/memory.h"

#include "base/support/tuning.h"
#include "image/cpu_abi.h"

#include <string.h>

static void mark_invariant(LLVMValueRef load)
{
    LLVMSetMetadata(load, ir_metadata_kind("invariant.load"),
                    LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, NULL, 0)));
}

static LLVMValueRef load_invariant(LLVMTypeRef type, LLVMValueRef base, size_t offset)
{
    LLVMValueRef value =
        LLVMBuildLoad2(ir_builder, type, ir_offset(base, ir_int(ir_i64, offset)), "");
    LLVMSetAlignment(value, (unsigned)fx_min(LLVMGetAlignment(value), CC_TRUSTED_ALIGNMENT));
    mark_invariant(value);
    return value;
}

void cpu_mark_argument_loads(LLVMValueRef step)
{
    ir_values all = ir_instructions(step);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsALoadInst(all.at[i]) &&
            flow_base_pointer(ir_address(all.at[i])) == LLVMGetParam(step, CPU_ARGS))
            mark_invariant(all.at[i]);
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
    if (param->info.kind != FALX_PARAM_LOCAL)
        return load_invariant(LLVMTypeOf(LLVMGetParam(body, index)), block, param->offset);
    LLVMValueRef offset =
        load_invariant(ir_i32, block, param->offset + offsetof(fx_local_arg, offset));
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
    return load_invariant(ir_i64, LLVMGetParam(step, CPU_GRID), field + d * sizeof(uint64_t));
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

void cpu_bind_step(cpu_kernel *kernel)
{
    LLVMValueRef step = kernel->step;
    cc_lower_alignment(step, FX_MAX_ALIGNMENT);
    cpu_mark_argument_loads(step);
    cpu_lay_out_local_arrays(kernel);
    bool knows_sub_groups = cpu_bind_sub_groups(kernel);
    kernel->ignores_groups =
        !knows_sub_groups && !LLVMGetFirstUse(LLVMGetParam(step, CPU_LOCAL_MEMORY)) &&
        ir_calls_to(step, CC_BARRIER).count == 0 && !cc_has_query(step, CC_LOCAL_ID, 0) &&
        !cc_has_query(step, CC_GROUP_ID, 0);
    bound_local_ids(kernel);
    cc_lower_queries(step, build_query);

    ir_values fences = ir_calls_to(step, CC_FENCE);
    for (size_t i = 0; i < fences.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, fences.at[i]);
        LLVMBuildFence(ir_builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
        LLVMInstructionEraseFromParent(fences.at[i]);
    }
}
