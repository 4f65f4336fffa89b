/* Prepares a kernel's use of sub-groups. Their collective calls stay until a region is widened to
 * one sub-group, or else its work-items are made to take turns. */
#include "target/cpu/kernel.h"

#include "ir/placeholders.h"

#include "base/support/tuning.h"

#include <string.h>

enum {
    USUAL_WIDTH = 32,
    /* Dividing ids by a size is multiplying by a reciprocal with this many bits. */
    RECIPROCAL_BITS = 20,
    /* LLVM's memory(inaccessiblemem: readwrite). */
    TOUCHES_OWN_MEMORY = 3 << 2
};
_Static_assert((FX_CPU_MAX_GROUP_SIZE * FX_CPU_MAX_GROUP_SIZE) <= 1 << RECIPROCAL_BITS,
               "quotients are exact");

static unsigned choose_width(size_t required)
{
    bool is_offered = fx_is_power_of_two(required) && required != 2 && required <= CPU_MAX_LANES;
    return is_offered ? (unsigned)required : USUAL_WIDTH;
}

static LLVMValueRef build_query(const cpu_kernel *kernel, enum cc_sub_group_query_kind kind)
{
    LLVMValueRef item = LLVMGetParam(kernel->step, CPU_ITEM), items = ir_int(ir_i64, 1);
    LLVMValueRef width = ir_int(ir_i64, kernel->sub_group_width);
    LLVMValueRef lane = LLVMBuildURem(ir_builder, item, width, "");
    for (unsigned d = 0; d < (kernel->signature->dims ? kernel->signature->dims : 3); d++)
        items = LLVMBuildNUWMul(ir_builder, items, cpu_local_size(kernel->step, d), "");
    /* So that LLVM knows how many sub-groups there can be. */
    items = ir_call_intrinsic("llvm.umin", &ir_i64, 1,
                              (LLVMValueRef[]){items, ir_int(ir_i64, FX_CPU_MAX_GROUP_SIZE)}, 2);
    switch (kind) {
    case CC_SUB_GROUP_WIDTH: return width;
    case CC_SUB_GROUP_LOCAL_ID: return lane;
    case CC_SUB_GROUP_ID: return LLVMBuildUDiv(ir_builder, item, width, "");
    case CC_SUB_GROUP_COUNT:
        return LLVMBuildUDiv(ir_builder, ir_add(items, ir_int(ir_i64, kernel->sub_group_width - 1)),
                             width, "");
    case CC_SUB_GROUP_SIZE: break;
    }
    LLVMValueRef left =
        LLVMBuildSub(ir_builder, items, LLVMBuildSub(ir_builder, item, lane, ""), "");
    return ir_call_intrinsic("llvm.umin", &ir_i64, 1, (LLVMValueRef[]){left, width}, 2);
}

/* Returns whether any answer depends on the work-group. */
static bool lower_queries(const cpu_kernel *kernel)
{
    bool asks_about_group = false;
    ir_values calls = ir_calls_to(kernel->step, CC_SUB_GROUP_QUERY);
    for (size_t i = 0; i < calls.count; i++) {
        enum cc_sub_group_query_kind kind =
            LLVMConstIntGetZExtValue(LLVMGetOperand(calls.at[i], 0));
        asks_about_group |= kind != CC_SUB_GROUP_WIDTH;
        LLVMPositionBuilderBefore(ir_builder, calls.at[i]);
        ir_replace(calls.at[i], LLVMBuildTrunc(ir_builder, build_query(kernel, kind), ir_i32, ""));
    }
    return asks_about_group;
}

ir_values cpu_collectives(LLVMValueRef function)
{
    ir_values all = ir_instructions(function), calls = {0};
    for (size_t i = 0; i < all.count; i++)
        if (collective_of(all.at[i]) != COLLECTIVE_NONE)
            ir_values_add(&calls, all.at[i]);
    return calls;
}

void cpu_lower_collectives_alone(LLVMValueRef function)
{
    ir_values calls = cpu_collectives(function);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.at[i], own = LLVMGetOperand(call, 0);
        LLVMPositionBuilderBefore(ir_builder, call);
        if (collective_of(call) == COLLECTIVE_BALLOT)
            own = LLVMBuildZExt(ir_builder, LLVMBuildIsNotNull(ir_builder, own, ""), ir_i64, "");
        if (LLVMGetFirstUse(call))
            LLVMReplaceAllUsesWith(call, own);
        LLVMInstructionEraseFromParent(call);
    }
}

/* LLVM may otherwise give a loop a second way round for some work-items, on which they would make
 * the next round's calls without the others. */
static void meet_after_each_round(LLVMValueRef step)
{
    ir_run_function_passes(step, NULL, "loop-simplify");
    flow_order order;
    if (!flow_find_order(step, &order))
        return;
    ir_values calls = cpu_collectives(step);
    for (size_t header = 0; header < order.count; header++) {
        size_t end = order.loop_ends[header];
        bool has_call = false;
        for (size_t i = 0; i < calls.count && order.headers[header] == header; i++) {
            size_t block = flow_position(&order, LLVMGetInstructionParent(calls.at[i]));
            has_call |= block >= header && block < end;
        }
        if (has_call) {
            LLVMPositionBuilderBefore(ir_builder,
                                      LLVMGetBasicBlockTerminator(order.blocks[end - 1]));
            ir_call_named(COLLECTIVE_MEET_NAME, ir_void, NULL, 0);
        }
    }
}

/* LLVM must neither copy, merge nor move the call, but only a barrier orders memory. */
static void describe(LLVMValueRef call)
{
    static const char *const promises[] = {"convergent", "nomerge", "nounwind", "willreturn"};
    LLVMValueRef callee = LLVMGetCalledValue(call);
    ir_clear_attributes(callee, LLVMAttributeFunctionIndex);
    for (size_t i = 0; i < FX_COUNT(promises); i++)
        ir_add_attribute(callee, LLVMAttributeFunctionIndex, promises[i]);
    if (collective_of(call) != COLLECTIVE_BARRIER)
        LLVMAddAttributeAtIndex(callee, LLVMAttributeFunctionIndex,
                                ir_attribute("memory", TOUCHES_OWN_MEMORY));
}

/* Code for GPUs often counts on a sub-group running in step, and marks the local memory through
 * which it then communicates as volatile. */
static void keep_volatile_stores_in_step(LLVMValueRef step)
{
    ir_values all = ir_instructions(step);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        if (!LLVMIsAStoreInst(at) || !cpu_is_volatile_local(at))
            continue;
        LLVMPositionBuilderBefore(ir_builder, at);
        ir_call_named(CC_SUB_GROUP_BARRIER, ir_void, NULL, 0);
        LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(at));
        ir_call_named(CC_SUB_GROUP_BARRIER, ir_void, NULL, 0);
    }
}

/* Such code also lets one work-item unlock, after a fence, what the others have written. Were the
 * fence copied into the branches before it, that work-item could pass it first. Nobody waits here,
 * so a lock that work-items take in turn cannot hang. */
static void keep_fences_in_step(LLVMValueRef step)
{
    ir_values all = ir_instructions(step);
    for (size_t i = 0; i < all.count; i++) {
        if (!LLVMIsAFenceInst(all.at[i]))
            continue;
        LLVMPositionBuilderBefore(ir_builder, all.at[i]);
        LLVMAddCallSiteAttribute(ir_call_named("llvm.sideeffect", ir_void, NULL, 0),
                                 LLVMAttributeFunctionIndex, ir_attribute("convergent", 0));
    }
}

bool cpu_bind_sub_groups(cpu_kernel *kernel)
{
    kernel->sub_group_width = choose_width(kernel->signature->required_sub_group);
    bool asks_about_group = lower_queries(kernel);
    if (kernel->is_sycl)
        keep_volatile_stores_in_step(kernel->step);
    if (kernel->sub_group_width == 1)
        cpu_lower_collectives_alone(kernel->step);
    if (cpu_collectives(kernel->step).count == 0)
        return asks_about_group;
    keep_fences_in_step(kernel->step);
    meet_after_each_round(kernel->step);
    ir_values calls = cpu_collectives(kernel->step);
    for (size_t i = 0; i < calls.count; i++)
        describe(calls.at[i]);
    return true;
}

/* Leaves the quotient in `number`, and returns the remainder. */
static LLVMValueRef divide(LLVMValueRef *number, LLVMValueRef size)
{
    size = LLVMBuildTrunc(ir_builder, size, ir_i32, "");
    LLVMValueRef reciprocal = LLVMBuildUDiv(
        ir_builder, ir_add(size, ir_int(ir_i32, (1 << RECIPROCAL_BITS) - 1)), size, "");
    LLVMValueRef whole = *number;
    *number = LLVMBuildLShr(ir_builder, LLVMBuildMul(ir_builder, whole, reciprocal, ""),
                            ir_int(ir_i32, RECIPROCAL_BITS), "");
    return LLVMBuildSub(ir_builder, whole, LLVMBuildMul(ir_builder, *number, size, ""), "");
}

void cpu_derive_local_ids(const cpu_kernel *kernel, LLVMValueRef version)
{
    if (kernel->signature->dims == 1) {
        LLVMReplaceAllUsesWith(LLVMGetParam(version, CPU_LOCAL_ID),
                               LLVMGetParam(version, CPU_ITEM));
        return;
    }
    ir_position_at_start(version);
    LLVMValueRef rest = LLVMBuildTrunc(ir_builder, LLVMGetParam(version, CPU_ITEM), ir_i32, "");
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef id = d < 2 ? divide(&rest, cpu_local_size(version, d)) : rest;
        LLVMReplaceAllUsesWith(LLVMGetParam(version, CPU_LOCAL_ID + d),
                               LLVMBuildZExt(ir_builder, id, ir_i64, ""));
    }
}
