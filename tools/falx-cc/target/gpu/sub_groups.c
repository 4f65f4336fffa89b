/* Sub-groups as a GPU's warps or wavefronts, which take work-items in the order of linear ids. */
#include "target/gpu/kernels.h"

#include <string.h>

static LLVMValueRef ask(LLVMValueRef kernel, const gpu_target *target, enum cc_query_kind kind,
                        unsigned dimension)
{
    return LLVMBuildTrunc(ir_builder, target->build_query(kernel, kind, dimension), ir_i32, "");
}

static LLVMValueRef answer(LLVMValueRef kernel, const fx_signature *signature,
                           const gpu_target *target, uint64_t kind)
{
    LLVMValueRef width = ir_int(ir_i32, target->sub_group_width);
    if (kind == CC_SUB_GROUP_WIDTH)
        return width;
    if (kind == CC_SUB_GROUP_LOCAL_ID)
        return target->build_id_in_sub_group();
    LLVMValueRef linear = ir_int(ir_i32, 0), items = ir_int(ir_i32, 1);
    for (unsigned d = signature->dims ? (unsigned)signature->dims : 3; d-- > 0;) {
        size_t required = signature->required_local[d];
        LLVMValueRef size =
            required ? ir_int(ir_i32, required) : ask(kernel, target, CC_LOCAL_SIZE, d);
        linear = LLVMBuildNUWAdd(ir_builder, LLVMBuildNUWMul(ir_builder, linear, size, ""),
                                 ask(kernel, target, CC_LOCAL_ID, d), "");
        items = LLVMBuildNUWMul(ir_builder, items, size, "");
    }
    /* Knowing this, LLVM drops what work-group algorithms do for more sub-groups than can be. */
    items = ir_call_intrinsic("llvm.umin", &ir_i32, 1,
                              (LLVMValueRef[]){items, ir_int(ir_i32, GPU_LARGEST_GROUP)}, 2);
    if (kind == CC_SUB_GROUP_COUNT)
        return LLVMBuildUDiv(
            ir_builder,
            LLVMBuildNUWAdd(ir_builder, items, ir_int(ir_i32, target->sub_group_width - 1), ""),
            width, "");
    LLVMValueRef id = LLVMBuildUDiv(ir_builder, linear, width, "");
    if (kind == CC_SUB_GROUP_ID)
        return id;
    LLVMValueRef left =
        LLVMBuildNUWSub(ir_builder, items, LLVMBuildNUWMul(ir_builder, id, width, ""), "");
    return ir_call_intrinsic("llvm.umin", &ir_i32, 1, (LLVMValueRef[]){left, width}, 2);
}

void gpu_lower_sub_groups(LLVMValueRef kernel, const fx_signature *signature,
                          const gpu_target *target)
{
    ir_values all = ir_instructions(kernel);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef call = all.at[i];
        const char *callee = ir_callee_name(call);
        LLVMPositionBuilderBefore(ir_builder, call);
        if (strcmp(callee, CC_SUB_GROUP_QUERY) == 0) {
            ir_replace(call, answer(kernel, signature, target,
                                    LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0))));
        } else if (strcmp(callee, CC_SHUFFLE) == 0) {
            ir_replace(
                call, target->build_shuffle(
                          target, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                          (enum cc_shuffle_mode)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2))));
        } else if (strcmp(callee, CC_BALLOT) == 0) {
            LLVMValueRef holds = LLVMBuildIsNotNull(ir_builder, LLVMGetOperand(call, 0), "");
            ir_replace(call, LLVMBuildZExtOrBitCast(ir_builder, target->build_ballot(target, holds),
                                                    ir_i64, ""));
        }
    }
}
