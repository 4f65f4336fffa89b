/* The vector forms of instructions that do not touch memory. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

#include <string.h>

/* Intrinsics that work on each element. `overloads` lists the types in their names: r for the
 * result's, and a digit for an argument's. */
static const struct intrinsic {
    const char *name, *overloads;
    bool ends_in_constant;
} intrinsics[] = {
    {"llvm.fabs", "r"},
    {"llvm.copysign", "r"},
    {"llvm.sqrt", "r"},
    {"llvm.fma", "r"},
    {"llvm.fmuladd", "r"},
    {"llvm.floor", "r"},
    {"llvm.ceil", "r"},
    {"llvm.trunc", "r"},
    {"llvm.rint", "r"},
    {"llvm.nearbyint", "r"},
    {"llvm.round", "r"},
    {"llvm.roundeven", "r"},
    {"llvm.minnum", "r"},
    {"llvm.maxnum", "r"},
    {"llvm.minimum", "r"},
    {"llvm.maximum", "r"},
    {"llvm.minimumnum", "r"},
    {"llvm.maximumnum", "r"},
    {"llvm.smin", "r"},
    {"llvm.smax", "r"},
    {"llvm.umin", "r"},
    {"llvm.umax", "r"},
    {"llvm.sadd.sat", "r"},
    {"llvm.uadd.sat", "r"},
    {"llvm.ssub.sat", "r"},
    {"llvm.usub.sat", "r"},
    {"llvm.fshl", "r"},
    {"llvm.fshr", "r"},
    {"llvm.bswap", "r"},
    {"llvm.bitreverse", "r"},
    {"llvm.ctpop", "r"},
    {"llvm.abs", "r", true},
    {"llvm.ctlz", "r", true},
    {"llvm.cttz", "r", true},
    {"llvm.scmp", "r0"},
    {"llvm.ucmp", "r0"},
    {"llvm.fptosi.sat", "r0"},
    {"llvm.fptoui.sat", "r0"},
    {"llvm.is.fpclass", "0", true},
    {"llvm.canonicalize", "r"},
    {"llvm.sadd.with.overflow", "0"},
    {"llvm.uadd.with.overflow", "0"},
    {"llvm.ssub.with.overflow", "0"},
    {"llvm.usub.with.overflow", "0"},
    {"llvm.smul.with.overflow", "0"},
    {"llvm.umul.with.overflow", "0"},
    {"llvm.sshl.sat", "r"},
    {"llvm.ushl.sat", "r"},
};

static const struct intrinsic *find_intrinsic(LLVMValueRef call)
{
    const char *callee = ir_callee_name(call);
    for (size_t i = 0; i < FX_COUNT(intrinsics); i++)
        if (strncmp(callee, intrinsics[i].name, strlen(intrinsics[i].name)) == 0 &&
            ir_calls_intrinsic(call, intrinsics[i].name))
            return &intrinsics[i];
    return NULL;
}

static bool has_fixed_index(LLVMValueRef instruction)
{
    LLVMValueRef index = LLVMGetOperand(instruction, ir_operand_count(instruction) - 1);
    return LLVMIsAConstantInt(index) &&
           LLVMConstIntGetZExtValue(index) <
               ir_component_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

bool widen_has_vector_form(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall: return find_intrinsic(instruction);
    case LLVMExtractElement:
    case LLVMInsertElement: return has_fixed_index(instruction);
    case LLVMGetElementPtr: return !ir_is_vector(LLVMTypeOf(instruction));
    case LLVMExtractValue:
    case LLVMFNeg:
    case LLVMFreeze:
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMSelect: return true;
    default: return LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction);
    }
}

static LLVMValueRef rebuild_call(LLVMValueRef call, LLVMValueRef *operands, LLVMTypeRef type)
{
    const struct intrinsic *intrinsic = find_intrinsic(call);
    LLVMTypeRef types[2];
    size_t count = 0;
    for (const char *at = intrinsic->overloads; *at; at++)
        types[count++] = *at == 'r' ? type : LLVMTypeOf(operands[*at - '0']);
    return ir_call_intrinsic(intrinsic->name, types, count, operands, ir_operand_count(call));
}

static LLVMValueRef rebuild(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMCall: return rebuild_call(instruction, operands, type);
    case LLVMExtractValue:
        return LLVMBuildExtractValue(ir_builder, operands[0], *LLVMGetIndices(instruction), "");
    case LLVMFNeg: return LLVMBuildFNeg(ir_builder, operands[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(ir_builder, operands[0], "");
    case LLVMICmp:
        return LLVMBuildICmp(ir_builder, LLVMGetICmpPredicate(instruction), operands[0],
                             operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(ir_builder, LLVMGetFCmpPredicate(instruction), operands[0],
                             operands[1], "");
    case LLVMSelect: return LLVMBuildSelect(ir_builder, operands[0], operands[1], operands[2], "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(ir_builder, LLVMGetGEPSourceElementType(instruction), operands[0],
                             operands + 1, ir_operand_count(instruction) - 1, "");
    case LLVMZExt:
    case LLVMUIToFP:
        /* x86 has more for signed numbers, and these are the same as signed in active lanes. */
        if (LLVMGetNNeg(instruction))
            opcode = opcode == LLVMZExt ? LLVMSExt : LLVMSIToFP;
        break;
    default: break;
    }
    return LLVMIsACastInst(instruction)
               ? LLVMBuildCast(ir_builder, opcode, operands[0], type, "")
               : LLVMBuildBinOp(ir_builder, opcode, operands[0], operands[1], "");
}

LLVMValueRef widen_rebuild(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type)
{
    LLVMValueRef result = rebuild(instruction, operands, type);
    if (LLVMCanValueUseFastMathFlags(instruction) && LLVMIsAInstruction(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(instruction));
    return result;
}

/* x86 divides no vectors of integers, but doubles give the quotient of 32 bits exactly. */
static LLVMValueRef divide_as_doubles(LLVMOpcode opcode, LLVMValueRef *operands)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMTypeRef doubles =
        LLVMVectorType(LLVMDoubleTypeInContext(ir_context), LLVMGetVectorSize(type));
    LLVMValueRef reals[2];
    for (size_t i = 0; i < 2; i++)
        reals[i] = LLVMBuildCast(ir_builder, is_signed ? LLVMSIToFP : LLVMUIToFP, operands[i],
                                 doubles, "");
    LLVMValueRef quotient =
        LLVMBuildCast(ir_builder, is_signed ? LLVMFPToSI : LLVMFPToUI,
                      LLVMBuildFDiv(ir_builder, reals[0], reals[1], ""), type, "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(ir_builder, operands[0],
                        LLVMBuildMul(ir_builder, quotient, operands[1], ""), "");
}

/* Numbers of 64 bits, such as ids, are mostly small. */
static LLVMValueRef divide_long(const widener *in, LLVMValueRef division, LLVMValueRef *operands)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    LLVMValueRef bits =
        LLVMBuildFreeze(ir_builder, LLVMBuildOr(ir_builder, operands[0], operands[1], ""), "");
    LLVMValueRef is_large =
        LLVMBuildICmp(ir_builder, LLVMIntUGT, bits, widen_splat(in, ir_int(ir_i64, INT32_MAX)), "");
    LLVMBasicBlockRef ways[] = {widen_new_block(in), widen_new_block(in)},
                      end = widen_new_block(in);
    LLVMBuildCondBr(ir_builder, widen_any(in, LLVMBuildAnd(ir_builder, in->mask, is_large, "")),
                    ways[1], ways[0]);

    LLVMPositionBuilderAtEnd(ir_builder, ways[0]);
    LLVMValueRef results[2], narrow[2];
    for (size_t i = 0; i < 2; i++)
        narrow[i] = LLVMBuildTrunc(ir_builder, operands[i], widen_type(in, ir_i32), "");
    LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
    results[0] = LLVMBuildZExt(
        ir_builder,
        divide_as_doubles(opcode == LLVMUDiv || opcode == LLVMSDiv ? LLVMSDiv : LLVMSRem, narrow),
        type, "");
    LLVMBuildBr(ir_builder, end);
    LLVMPositionBuilderAtEnd(ir_builder, ways[1]);
    results[1] = widen_each_lane(in, division);
    ways[1] = LLVMGetInsertBlock(ir_builder);
    LLVMBuildBr(ir_builder, end);
    LLVMPositionBuilderAtEnd(ir_builder, end);
    LLVMValueRef result = LLVMBuildPhi(ir_builder, type, "");
    LLVMAddIncoming(result, results, ways, 2);
    return result;
}

static LLVMValueRef divide(const widener *in, LLVMValueRef division, LLVMValueRef *operands)
{
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    /* A likely value's lanes are built in the midst of other code, where no block may start. */
    if (LLVMTypeOf(division) == ir_i64 && LLVMGetFirstUse(division) &&
        uniformity_shape(in->of, division).kind == SHAPE_VARYING)
        return divide_long(in, division, operands);
    LLVMValueRef mask = widen_spread(in, in->mask, LLVMTypeOf(division));
    operands[1] =
        LLVMBuildSelect(ir_builder, mask, operands[1], LLVMConstNeg(LLVMConstAllOnes(type)), "");
    return ir_bits(ir_component_type(type)) > 32
               ? widen_rebuild(division, operands, type)
               : divide_as_doubles(LLVMGetInstructionOpcode(division), operands);
}

static bool needs_real_division(LLVMValueRef instruction)
{
    if (!ir_is_division(instruction))
        return false;
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    return !LLVMIsAConstantInt(divisor) || LLVMIsNull(divisor) ||
           divisor == LLVMConstAllOnes(LLVMTypeOf(divisor));
}

static unsigned fixed_index(LLVMValueRef instruction)
{
    return (unsigned)LLVMConstIntGetZExtValue(
        LLVMGetOperand(instruction, ir_operand_count(instruction) - 1));
}

/* Component `index` of each lane's vector, from the instruction that put it there if there is one.
 */
// NOLINTNEXTLINE(misc-no-recursion): only likely values recurse, and these are not.
static LLVMValueRef component_of(const widener *in, LLVMValueRef vector, unsigned index)
{
    for (; LLVMIsAInsertElementInst(vector) && has_fixed_index(vector);
         vector = LLVMGetOperand(vector, 0))
        if (fixed_index(vector) == index)
            return widen_vector(in, LLVMGetOperand(vector, 1));
    return widen_shuffle(widen_vector(in, vector),
                         (widen_pattern){in->width, 1, .first = (int)index,
                                         .outer = (int)ir_component_count(LLVMTypeOf(vector))});
}

// NOLINTNEXTLINE(misc-no-recursion): as above.
static LLVMValueRef interleave_components(const widener *in, LLVMValueRef vector)
{
    unsigned count = ir_component_count(LLVMTypeOf(vector));
    LLVMValueRef *pieces = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = component_of(in, vector, i);
    return widen_shuffle(
        widen_join(pieces, count),
        (widen_pattern){count * in->width, count, .outer = 1, .inner = (int)in->width});
}

static bool stays_scalar(const widener *in, LLVMValueRef instruction, unsigned index)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, index);
    if (LLVMIsACallInst(instruction))
        return find_intrinsic(instruction)->ends_in_constant &&
               index + 1 == ir_operand_count(instruction);
    return shape_is_uniform(uniformity_shape(in->of, operand)) &&
           !ir_is_vector(LLVMTypeOf(operand)) &&
           (LLVMIsAGetElementPtrInst(instruction) ||
            (LLVMIsASelectInst(instruction) && index == 0));
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by the chain of a likely value.
LLVMValueRef widen_operation(const widener *in, LLVMValueRef instruction)
{
    if (LLVMIsAExtractElementInst(instruction))
        return component_of(in, LLVMGetOperand(instruction, 0), fixed_index(instruction));
    if (LLVMIsAInsertElementInst(instruction))
        return interleave_components(in, instruction);

    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned count = ir_operand_count(instruction);
    LLVMValueRef *operands = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        operands[i] =
            stays_scalar(in, instruction, i) ? widen_base(in, operand) : widen_vector(in, operand);
    }
    if (LLVMIsASelectInst(instruction) && LLVMTypeOf(LLVMGetOperand(instruction, 0)) == ir_i1 &&
        ir_is_vector(LLVMTypeOf(operands[0])))
        operands[0] = widen_spread(in, operands[0], type);
    /* Such an intrinsic's name has only its operands' type. */
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return widen_rebuild(instruction, operands, NULL);
    return needs_real_division(instruction)
               ? divide(in, instruction, operands)
               : widen_rebuild(instruction, operands, widen_type(in, type));
}
