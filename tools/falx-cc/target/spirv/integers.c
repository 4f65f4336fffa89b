/* Splits integers of widths that SPIR-V lacks into limbs of 64 bits, the lowest first. The bits of
 * the last limb that are beyond the width are zero. LLVM makes such integers out of structs. */
#include "target/spirv/parts.h"

#include <assert.h>

static bool is_odd(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && type != ir_i1 && !spirv_is_number(type);
}

static size_t limb_count(LLVMTypeRef type)
{
    return fx_divide_up(ir_bits(type), 64);
}

static unsigned spare_bits(LLVMTypeRef type)
{
    return -ir_bits(type) % 64;
}

static LLVMTypeRef limb_type(LLVMTypeRef type, unsigned limb)
{
    (void)type;
    (void)limb;
    return ir_i64;
}

static LLVMValueRef to_limb(LLVMValueRef integer)
{
    return LLVMBuildIntCast2(ir_builder, integer, ir_i64, false, "");
}

static LLVMValueRef extract(LLVMValueRef constant, unsigned limb)
{
    return to_limb(spirv_binary_by(LLVMLShr, constant, (uint64_t)64 * limb));
}

/* Of an operand of any width, extended or cut to `count`. */
static ir_values limbs_of(LLVMValueRef instruction, unsigned operand, size_t count, bool is_signed)
{
    LLVMValueRef value = LLVMGetOperand(instruction, operand), beyond = ir_int(ir_i64, 0);
    ir_values limbs = parts_of_value(value);
    LLVMValueRef *last = &limbs.at[limbs.count - 1];
    *last = to_limb(*last);
    if (is_signed) {
        unsigned spare = spare_bits(LLVMTypeOf(value));
        *last = spirv_binary_by(LLVMAShr, spirv_binary_by(LLVMShl, *last, spare), spare);
        beyond = spirv_binary_by(LLVMAShr, *last, 63);
    }
    while (limbs.count < count)
        ir_values_add(&limbs, beyond);
    limbs.count = count;
    return limbs;
}

static void finish(LLVMValueRef instruction, ir_values limbs)
{
    assert(limbs.count > 0);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMValueRef *last = &limbs.at[limbs.count - 1];
    *last = is_odd(type) ? spirv_binary_by(LLVMAnd, *last, UINT64_MAX >> spare_bits(type))
                         : LLVMBuildTrunc(ir_builder, *last, type, "");
    parts_replace(instruction, limbs);
}

/* Adds or subtracts at one limb, and carries on through the higher ones. */
static void accumulate(ir_values limbs, size_t at, LLVMOpcode opcode, LLVMValueRef amount)
{
    for (; at < limbs.count; at++) {
        LLVMValueRef old = limbs.at[at];
        limbs.at[at] = spirv_binary(opcode, old, amount);
        amount = to_limb(spirv_compare(LLVMIntULT, opcode == LLVMAdd ? limbs.at[at] : old, amount));
    }
}

static ir_values multiply(ir_values a, ir_values b)
{
    ir_values product = {0};
    for (size_t i = 0; i < a.count; i++)
        ir_values_add(&product, ir_int(ir_i64, 0));
    for (size_t i = 0; i < a.count; i++) {
        for (size_t j = 0; i + j < a.count; j++) {
            accumulate(product, i + j, LLVMAdd, spirv_binary(LLVMMul, a.at[i], b.at[j]));
            if (i + j + 1 < a.count)
                accumulate(
                    product, i + j + 1, LLVMAdd,
                    SPIRV_INSTRUCTION(SPIRV_EXTENDED, EXTENDED_U_MUL_HI, ir_i64, a.at[i], b.at[j]));
        }
    }
    return product;
}

/* `limbs` has one more than is wanted, which is what comes in from above. */
static LLVMValueRef limb_at(ir_values limbs, int64_t index)
{
    return index < 0 ? ir_int(ir_i64, 0) : limbs.at[fx_min((size_t)index, limbs.count - 1)];
}

static ir_values shift_by(ir_values limbs, bool is_left, uint64_t amount)
{
    ir_values shifted = {0};
    for (size_t i = 0; i + 1 < limbs.count; i++) {
        int64_t from = (int64_t)(64 * i) + (is_left ? -(int64_t)amount : (int64_t)amount);
        uint64_t within = (uint64_t)from % 64;
        int64_t low = (from - (int64_t)within) / 64;
        LLVMValueRef limb = spirv_binary_by(LLVMLShr, limb_at(limbs, low), within);
        if (within > 0)
            limb = spirv_binary(LLVMOr, limb,
                                spirv_binary_by(LLVMShl, limb_at(limbs, low + 1), 64 - within));
        ir_values_add(&shifted, limb);
    }
    return shifted;
}

/* An amount that is not constant is taken bit by bit. */
static ir_values shift(LLVMValueRef instruction, LLVMOpcode opcode, size_t count)
{
    ir_values limbs = limbs_of(instruction, 0, count + 1, opcode == LLVMAShr);
    LLVMValueRef amount = limbs_of(instruction, 1, 1, false).at[0];
    if (LLVMIsAConstantInt(amount))
        return shift_by(limbs, opcode == LLVMShl, (uint32_t)LLVMConstIntGetZExtValue(amount));
    for (uint64_t bit = 1; bit < 64 * count; bit *= 2) {
        ir_values shifted = shift_by(limbs, opcode == LLVMShl, bit);
        assert(shifted.count >= count);
        LLVMValueRef is_set =
            LLVMBuildIsNotNull(ir_builder, spirv_binary_by(LLVMAnd, amount, bit), "");
        for (size_t i = 0; i < count; i++)
            limbs.at[i] = spirv_select(is_set, shifted.at[i], limbs.at[i]);
    }
    limbs.count = count;
    return limbs;
}

static ir_values compute(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    size_t count = limb_count(LLVMTypeOf(instruction));
    if (count > 1 && (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr))
        return shift(instruction, opcode, count);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    ir_values a = limbs_of(instruction, 0, count, is_signed || opcode == LLVMAShr);
    ir_values b = limbs_of(instruction, 1, count, is_signed);
    if (opcode == LLVMMul)
        return multiply(a, b);
    for (size_t i = 0; i < count; i++) {
        if (opcode == LLVMAdd || opcode == LLVMSub)
            accumulate(a, i, opcode, b.at[i]);
        else
            a.at[i] = spirv_binary(opcode, a.at[i], b.at[i]);
    }
    return a;
}

/* The highest limbs that differ decide, and only the very highest have a sign. */
static LLVMValueRef compare(LLVMValueRef instruction)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    bool is_signed = predicate >= LLVMIntSGT;
    LLVMIntPredicate lower = is_signed ? predicate - LLVMIntSGT + LLVMIntUGT : predicate;
    size_t count = limb_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    ir_values a = limbs_of(instruction, 0, count, is_signed);
    ir_values b = limbs_of(instruction, 1, count, is_signed);
    LLVMValueRef result = NULL;
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef own = spirv_compare(i + 1 == count ? predicate : lower, a.at[i], b.at[i]);
        result =
            result ? spirv_select(spirv_compare(LLVMIntEQ, a.at[i], b.at[i]), result, own) : own;
    }
    return result;
}

static void split_cast(LLVMValueRef cast)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(cast);
    LLVMTypeRef to = LLVMTypeOf(cast), from = LLVMTypeOf(LLVMGetOperand(cast, 0));
    bool is_real = opcode >= LLVMFPToUI && opcode <= LLVMSIToFP;
    if (opcode == LLVMBitCast || (is_real && ir_bits(to) + ir_bits(from) > 64))
        spirv_refuse(cast, "a conversion between a float and an integer of over 64 bits");
    if (LLVMGetTypeKind(to) != LLVMIntegerTypeKind) {
        LLVMValueRef limb = limbs_of(cast, 0, 1, opcode == LLVMSIToFP).at[0];
        ir_replace(cast, LLVMBuildCast(ir_builder, opcode, limb, to, ""));
        return;
    }
    if (LLVMGetTypeKind(from) != LLVMIntegerTypeKind) {
        /* As a cast of its own kind cannot take the integer, only its operand is used from now. */
        LLVMValueRef limb = LLVMBuildCast(ir_builder, opcode, LLVMGetOperand(cast, 0), ir_i64, "");
        LLVMSetOperand(cast, 0, limb);
    }
    finish(cast, limbs_of(cast, 0, limb_count(to), opcode == LLVMSExt));
}

/* In pieces of 8 bytes, and then of 4, 2 and 1. */
static void split_access(LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access);
    bool is_load = LLVMIsALoadInst(access);
    ir_values limbs = parts_of_value(is_load ? LLVMConstNull(type) : LLVMGetOperand(access, 0));
    size_t size = fx_divide_up(ir_bits(type), 8);
    for (size_t at = 0, bytes = 8; at < size; at += bytes) {
        while (at + bytes > size)
            bytes /= 2;
        LLVMTypeRef piece = LLVMIntTypeInContext(ir_context, 8 * (unsigned)bytes);
        LLVMValueRef *limb = &limbs.at[at / 8];
        if (is_load) {
            LLVMValueRef loaded = to_limb(parts_load(access, at, piece));
            *limb = spirv_binary(LLVMOr, *limb, spirv_binary_by(LLVMShl, loaded, at % 8 * 8));
        } else {
            LLVMValueRef shifted = spirv_binary_by(LLVMLShr, *limb, at % 8 * 8);
            parts_store(access, at, LLVMBuildTrunc(ir_builder, shifted, piece, ""));
        }
    }
    if (is_load)
        finish(access, limbs);
    else
        LLVMInstructionEraseFromParent(access);
}

static void split(LLVMValueRef instruction)
{
    if (ir_is_access(instruction))
        split_access(instruction);
    else if (LLVMIsACastInst(instruction))
        split_cast(instruction);
    else if (LLVMIsAICmpInst(instruction))
        ir_replace(instruction, compare(instruction));
    else if (LLVMIsABinaryOperator(instruction))
        finish(instruction, compute(instruction));
    else
        parts_split_evenly(instruction);
}

void spirv_split_integers(LLVMValueRef kernel)
{
    static const splitter limbs = {is_odd, limb_count, limb_type, extract, split};
    parts_split(kernel, &limbs);
}
