/* SPIR-V can copy memory, but neither fill it nor move it onto itself. Those become loops. */
#include "target/spirv/lower.h"

/* The widest integers that the addresses and the size allow. */
static LLVMTypeRef unit_of(LLVMValueRef call)
{
    LLVMValueRef size = LLVMGetOperand(call, 2);
    uint64_t multiples = sizeof(uint64_t) | ir_alignment_of_operand(call, 0) |
                         (LLVMIsAMemSetInst(call) ? 0 : ir_alignment_of_operand(call, 1)) |
                         (LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 1);
    return LLVMIntTypeInContext(ir_context, 8 * (unsigned)(multiples & -multiples));
}

static LLVMValueRef element(LLVMValueRef call, unsigned argument, LLVMValueRef index)
{
    return LLVMBuildInBoundsGEP2(ir_builder, unit_of(call), LLVMGetOperand(call, argument), &index,
                                 1, "");
}

static LLVMValueRef must_go_backwards(LLVMValueRef to, LLVMValueRef from)
{
    LLVMTypeRef flat = LLVMPointerTypeInContext(ir_context, 0);
    if (LLVMTypeOf(to) == flat || LLVMTypeOf(from) == flat) {
        to = LLVMBuildPointerCast(ir_builder, to, flat, "");
        from = LLVMBuildPointerCast(ir_builder, from, flat, "");
    }
    return LLVMTypeOf(to) == LLVMTypeOf(from) ? spirv_compare(LLVMIntUGT, to, from)
                                              : ir_int(ir_i1, false);
}

bool spirv_lower_memory_intrinsic(LLVMValueRef instruction)
{
    if (!LLVMIsAMemIntrinsic(instruction))
        return false;
    if (LLVMIsAMemCpyInst(instruction))
        return true;
    LLVMTypeRef unit = unit_of(instruction);
    LLVMValueRef *args = spirv_operands(instruction), value;
    LLVMValueRef count = spirv_binary_by(LLVMUDiv, LLVMBuildZExt(ir_builder, args[2], ir_i64, ""),
                                         ir_bits(unit) / 8);
    LLVMValueRef index = spirv_counted_loop(instruction, count);
    if (LLVMIsAMemSetInst(instruction)) {
        value = spirv_binary_by(LLVMMul, LLVMBuildZExt(ir_builder, args[1], unit, ""),
                                UINT64_MAX / 0xff >> (64 - ir_bits(unit)));
    } else {
        LLVMValueRef mirrored = spirv_binary(LLVMSub, spirv_binary_by(LLVMSub, count, 1), index);
        index = spirv_select(must_go_backwards(args[0], args[1]), mirrored, index);
        value = LLVMBuildLoad2(ir_builder, unit, element(instruction, 1, index), "");
    }
    LLVMSetVolatile(LLVMBuildStore(ir_builder, value, element(instruction, 0, index)),
                    !LLVMIsNull(args[3]));
    LLVMInstructionEraseFromParent(instruction);
    return true;
}
