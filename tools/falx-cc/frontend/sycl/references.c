#include "frontend/sycl/references.h"

#include <string.h>

static bool has_constant_offset(LLVMValueRef pointer)
{
    if (!LLVMIsAGetElementPtrInst(pointer))
        return false;
    for (unsigned i = 1; i < ir_operand_count(pointer); i++)
        if (!LLVMIsConstant(LLVMGetOperand(pointer, i)))
            return false;
    return true;
}

/* LLVM knows that of a variable, and the function's callers see to that of its references. */
static bool has_known_alignment(LLVMValueRef function, LLVMValueRef pointer)
{
    while (has_constant_offset(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (pointer == LLVMGetParam(function, i))
            return ir_find_attribute(function, i + 1, "align");
    return LLVMIsAAllocaInst(pointer) || LLVMIsConstant(pointer);
}

static void assume_alignment(LLVMModuleRef module, LLVMValueRef pointer, uint64_t alignment)
{
    unsigned id = LLVMLookupIntrinsicID("llvm.assume", strlen("llvm.assume"));
    LLVMValueRef assume = LLVMGetIntrinsicDeclaration(module, id, NULL, 0);
    LLVMValueRef always = ir_int(ir_i1, 1), operands[] = {pointer, ir_int(ir_i64, alignment)};
    LLVMOperandBundleRef bundle = LLVMCreateOperandBundle("align", strlen("align"), operands, 2);
    LLVMBuildCallWithOperandBundles(ir_builder, LLVMGlobalGetValueType(assume), assume, &always, 1,
                                    &bundle, 1, "");
    LLVMDisposeOperandBundle(bundle);
}

void sycl_assume_alignments(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef call = all.at[i];
        if (!LLVMIsACallInst(call) || LLVMIsAIntrinsicInst(call))
            continue;
        for (unsigned a = 0; a < ir_operand_count(call); a++) {
            uint64_t given = ir_alignment_of_operand(call, a);
            LLVMValueRef pointer = LLVMGetOperand(call, a);
            if (given == 1 || has_known_alignment(function, pointer))
                continue;
            LLVMPositionBuilderBefore(ir_builder, call);
            assume_alignment(LLVMGetGlobalParent(function), pointer, given);
        }
    }
}

void sycl_apply_alignments(LLVMValueRef function)
{
    ir_run_function_passes(function, NULL, "infer-alignment");
    ir_values assumptions = ir_calls_to(function, "llvm.assume");
    for (size_t i = 0; i < assumptions.count; i++)
        if (LLVMGetNumOperandBundles(assumptions.at[i]) > 0)
            LLVMInstructionEraseFromParent(assumptions.at[i]);
}
