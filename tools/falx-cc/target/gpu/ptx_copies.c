/* LLVM copies a small struct in words of eight bytes, and keeps a variable in memory if only a part
 * of it is copied. Given all loads and then all stores, it joins each into accesses of 16 bytes,
 * and keeps the variable in registers. */
#include "target/gpu/ptx_copies.h"

#include <string.h>

enum {
    WIDEST_WORD = 8,
    MOST_WORDS = 16
};

static uint64_t alignment_of(LLVMValueRef copy, unsigned operand)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef given = LLVMGetCallSiteEnumAttribute(copy, operand + 1, kind);
    return given ? LLVMGetEnumAttributeValue(given) : 1;
}

static unsigned lowest_bit(uint64_t bits)
{
    return (unsigned)(bits & -bits);
}

static LLVMValueRef address_in(LLVMValueRef copy, unsigned operand, size_t offset)
{
    return ir_offset(LLVMGetOperand(copy, operand), ir_int(ir_i64, offset));
}

static void expand(LLVMValueRef copy, size_t size)
{
    uint64_t to = alignment_of(copy, 0), from = alignment_of(copy, 1);
    unsigned word = lowest_bit(to | from | size | WIDEST_WORD);
    if (size / word > MOST_WORDS)
        return;
    LLVMValueRef words[MOST_WORDS];
    LLVMTypeRef type = LLVMIntTypeInContext(ir_context, 8 * word);
    LLVMPositionBuilderBefore(ir_builder, copy);
    for (size_t i = 0; i < size / word; i++) {
        words[i] = LLVMBuildLoad2(ir_builder, type, address_in(copy, 1, i * word), "");
        LLVMSetAlignment(words[i], lowest_bit(from | i * word));
    }
    for (size_t i = 0; i < size / word; i++)
        LLVMSetAlignment(LLVMBuildStore(ir_builder, words[i], address_in(copy, 0, i * word)),
                         lowest_bit(to | i * word));
    LLVMInstructionEraseFromParent(copy);
}

void ptx_expand_copies(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef copy = all.at[i];
        if (!LLVMIsAMemCpyInst(copy) && !LLVMIsAMemMoveInst(copy))
            continue;
        LLVMValueRef size = LLVMGetOperand(copy, 2), is_volatile = LLVMGetOperand(copy, 3);
        if (LLVMIsAConstantInt(size) && LLVMIsNull(is_volatile))
            expand(copy, LLVMConstIntGetZExtValue(size));
    }
}
