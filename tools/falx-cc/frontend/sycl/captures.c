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

void sycl_mark_closure_constant(LLVMValueRef kernel)
{
    if (!cc_is_only_read(LLVMGetParam(kernel, 0)))
        return;
    ir_add_attribute(kernel, 1, "noalias");
    ir_add_attribute(kernel, 1, "readonly");
}
