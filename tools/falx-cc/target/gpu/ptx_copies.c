/* Copies and fills of known size. LLVM copies a small struct in words of eight bytes, and keeps a
 * variable in memory if only a part of it is copied. Given all loads and then all stores, it joins
 * each into accesses of 16 bytes, and keeps the variable in registers. A large one it moves byte by
 * byte. */
#include "target/gpu/ptx.h"

#include "ir/flow.h"

enum {
    WIDEST_WORD = 8,
    MOST_WORDS = 16,
    LARGE = 128 /* bytes; LLVM's own bound */
};

static unsigned lowest_bit(uint64_t bits)
{
    return (unsigned)(bits & -bits);
}

static LLVMValueRef address_in(LLVMValueRef copy, unsigned operand, size_t offset)
{
    return ir_offset(LLVMGetOperand(copy, operand), ir_int(ir_i64, offset));
}

static void expand_in_line(LLVMValueRef copy, size_t size, unsigned word)
{
    uint64_t to = ir_alignment_of_operand(copy, 0), from = ir_alignment_of_operand(copy, 1);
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
}

static LLVMValueRef word_at(LLVMValueRef call, LLVMValueRef offset, unsigned word)
{
    LLVMTypeRef type = LLVMIntTypeInContext(ir_context, 8 * word);
    LLVMValueRef source = LLVMGetOperand(call, 1);
    if (LLVMIsAMemSetInst(call))
        return LLVMBuildMul(ir_builder, LLVMBuildZExtOrBitCast(ir_builder, source, type, ""),
                            ir_int(type, UINT64_MAX / UINT8_MAX >> (64 - 8 * word)), "");
    LLVMValueRef load = LLVMBuildLoad2(ir_builder, type, ir_offset(source, offset), "");
    LLVMSetAlignment(load, word);
    return load;
}

static void expand_as_loop(LLVMValueRef call, size_t size, unsigned word)
{
    LLVMBasicBlockRef before = flow_split_before(call), loop = flow_split_before(call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(loop));
    LLVMPositionBuilderAtEnd(ir_builder, loop);
    LLVMValueRef offset = LLVMBuildPhi(ir_builder, ir_i64, "");
    LLVMValueRef value = word_at(call, offset, word);
    LLVMSetAlignment(LLVMBuildStore(ir_builder, value, ir_offset(LLVMGetOperand(call, 0), offset)),
                     word);
    LLVMValueRef next = LLVMBuildNUWAdd(ir_builder, offset, ir_int(ir_i64, word), "");
    LLVMAddIncoming(offset, (LLVMValueRef[]){ir_int(ir_i64, 0), next},
                    (LLVMBasicBlockRef[]){before, loop}, 2);
    LLVMBuildCondBr(ir_builder,
                    LLVMBuildICmp(ir_builder, LLVMIntULT, next, ir_int(ir_i64, size), ""), loop,
                    LLVMGetInstructionParent(call));
}

static void expand(LLVMValueRef call, size_t size)
{
    bool is_fill = LLVMIsAMemSetInst(call);
    unsigned word =
        lowest_bit(ir_alignment_of_operand(call, 0) |
                   (is_fill ? 0 : ir_alignment_of_operand(call, 1)) | size | WIDEST_WORD);
    if (!is_fill && size / word <= MOST_WORDS)
        expand_in_line(call, size, word);
    else if (size >= LARGE && !LLVMIsAMemMoveInst(call))
        expand_as_loop(call, size, word);
    else
        return;
    LLVMInstructionEraseFromParent(call);
}

void ptx_expand_copies(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef call = all.at[i];
        if (!LLVMIsAMemIntrinsic(call))
            continue;
        LLVMValueRef size = LLVMGetOperand(call, 2), is_volatile = LLVMGetOperand(call, 3);
        if (LLVMIsAConstantInt(size) && LLVMIsNull(is_volatile))
            expand(call, LLVMConstIntGetZExtValue(size));
    }
}
