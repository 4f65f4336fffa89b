/* What a kernel takes from its closure. */
#include "frontend/sycl/sycl.h"

LLVMValueRef sycl_base_of(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer) ||
           LLVMIsAConstantExpr(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

ir_values sycl_captured_pointers(LLVMValueRef kernel)
{
    ir_values all = ir_instructions(kernel), loads = {0};
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsALoadInst(all.at[i]) &&
            LLVMTypeOf(all.at[i]) == LLVMPointerTypeInContext(ir_context, 0) &&
            sycl_base_of(ir_address(all.at[i])) == LLVMGetParam(kernel, 0))
            ir_values_add(&loads, all.at[i]);
    return loads;
}

/* The steps from the closure to the pointer, last first. False unless all are constant. */
static bool find_capture(LLVMValueRef pointer, LLVMValueRef closure, ir_values *steps)
{
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        for (unsigned i = 1; i < ir_operand_count(pointer); i++)
            if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, i)))
                return false;
        ir_values_add(steps, pointer);
    }
    return pointer == closure;
}

/* True if the copy fills a variable, from as aligned a place, and nothing else writes to that. */
static bool is_only_writer(LLVMValueRef copy, LLVMModuleRef module)
{
    LLVMValueRef variable = LLVMGetOperand(copy, 0);
    if (!LLVMIsAAllocaInst(variable) ||
        LLVMGetOperand(copy, 2) !=
            ir_int(ir_i64, ir_size_of(module, LLVMGetAllocatedType(variable))) ||
        ir_alignment_of_operand(copy, 1) < LLVMGetAlignment(variable))
        return false;
    LLVMSetOperand(copy, 0, LLVMGetPoison(LLVMTypeOf(variable)));
    bool is_only_read = cc_is_only_read(variable);
    LLVMSetOperand(copy, 0, variable);
    return is_only_read;
}

void sycl_read_captures_in_place(LLVMValueRef kernel)
{
    LLVMValueRef closure = LLVMGetParam(kernel, 0);
    if (!cc_is_only_read(closure))
        return;
    ir_values all = ir_instructions(kernel), copies = {0};
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAMemCpyInst(all.at[i]))
            ir_values_add(&copies, all.at[i]);
    for (size_t i = 0; i < copies.count; i++) {
        LLVMValueRef copy = copies.at[i], variable = LLVMGetOperand(copy, 0), capture = closure;
        ir_values steps = {0};
        if (!find_capture(LLVMGetOperand(copy, 1), closure, &steps) ||
            !is_only_writer(copy, LLVMGetGlobalParent(kernel)))
            continue;
        LLVMInstructionEraseFromParent(copy);
        ir_position_at_start(kernel);
        while (steps.count > 0) {
            LLVMValueRef step = LLVMInstructionClone(steps.at[--steps.count]);
            LLVMSetOperand(step, 0, capture);
            LLVMInsertIntoBuilder(ir_builder, capture = step);
        }
        ir_move_private_variable(variable, capture);
    }
}
