/* Atomic operations of all lanes on one address become a single one, with the result that they
 * would have one after the other. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

typedef enum neutral {
    NEUTRAL_ZERO,
    NEUTRAL_ONES,
    NEUTRAL_LEAST,
    NEUTRAL_GREATEST,
    NEUTRAL_MINUS_ZERO,
    NEUTRAL_NAN
} neutral;

static const struct reduction {
    const char *intrinsic;
    neutral neutral;
} reductions[] = {
    [LLVMAtomicRMWBinOpAdd] = {"llvm.vector.reduce.add", NEUTRAL_ZERO},
    [LLVMAtomicRMWBinOpSub] = {"llvm.vector.reduce.add", NEUTRAL_ZERO},
    [LLVMAtomicRMWBinOpAnd] = {"llvm.vector.reduce.and", NEUTRAL_ONES},
    [LLVMAtomicRMWBinOpOr] = {"llvm.vector.reduce.or", NEUTRAL_ZERO},
    [LLVMAtomicRMWBinOpXor] = {"llvm.vector.reduce.xor", NEUTRAL_ZERO},
    [LLVMAtomicRMWBinOpMax] = {"llvm.vector.reduce.smax", NEUTRAL_LEAST},
    [LLVMAtomicRMWBinOpMin] = {"llvm.vector.reduce.smin", NEUTRAL_GREATEST},
    [LLVMAtomicRMWBinOpUMax] = {"llvm.vector.reduce.umax", NEUTRAL_ZERO},
    [LLVMAtomicRMWBinOpUMin] = {"llvm.vector.reduce.umin", NEUTRAL_ONES},
    [LLVMAtomicRMWBinOpFAdd] = {"llvm.vector.reduce.fadd", NEUTRAL_MINUS_ZERO},
    [LLVMAtomicRMWBinOpFMax] = {"llvm.vector.reduce.fmax", NEUTRAL_NAN},
    [LLVMAtomicRMWBinOpFMin] = {"llvm.vector.reduce.fmin", NEUTRAL_NAN},
};

bool widen_combines_atomic(const uniformity *of, LLVMValueRef instruction)
{
    if (!LLVMIsAAtomicRMWInst(instruction) || ir_is_vector(LLVMTypeOf(instruction)) ||
        ir_bits(LLVMTypeOf(instruction)) > 64 ||
        !shape_is_uniform(uniformity_shape(of, ir_address(instruction))))
        return false;
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(instruction);
    if (LLVMGetFirstUse(instruction))
        return kind == LLVMAtomicRMWBinOpAdd || kind == LLVMAtomicRMWBinOpSub;
    return kind < FX_COUNT(reductions) && reductions[kind].intrinsic;
}

static LLVMValueRef neutral_value(LLVMTypeRef type, neutral kind)
{
    switch (kind) {
    case NEUTRAL_ZERO: return LLVMConstNull(type);
    case NEUTRAL_ONES: return LLVMConstAllOnes(type);
    case NEUTRAL_LEAST: return ir_int(type, UINT64_C(1) << (ir_bits(type) - 1));
    case NEUTRAL_GREATEST: return ir_int(type, (UINT64_C(1) << (ir_bits(type) - 1)) - 1);
    case NEUTRAL_MINUS_ZERO: return LLVMConstReal(type, -0.0);
    case NEUTRAL_NAN: break;
    }
    return LLVMConstReal(type, __builtin_nan(""));
}

/* Rounding depends on the order, so the terms are added to the old value one by one. */
static void add_in_order(const widener *in, LLVMValueRef atomic, LLVMValueRef terms)
{
    LLVMTypeRef type = LLVMTypeOf(atomic), wide = LLVMTypeOf(terms);
    LLVMTypeRef bits = LLVMIntTypeInContext(
        ir_context, 8 * (unsigned)ir_size_of(LLVMGetGlobalParent(in->function), type));
    LLVMValueRef address = widen_base(in, ir_address(atomic));
    unsigned scope = LLVMGetAtomicSyncScopeID(atomic);
    LLVMValueRef seen[2] = {LLVMBuildLoad2(ir_builder, bits, address, "")};
    LLVMSetOrdering(seen[0], LLVMAtomicOrderingMonotonic);
    LLVMSetAtomicSyncScopeID(seen[0], scope);

    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(ir_builder), widen_new_block(in)};
    LLVMBasicBlockRef after = widen_new_block(in);
    LLVMBuildBr(ir_builder, from[1]);
    LLVMPositionBuilderAtEnd(ir_builder, from[1]);
    LLVMValueRef old = LLVMBuildPhi(ir_builder, bits, "");
    LLVMValueRef sum =
        ir_call_intrinsic(reductions[LLVMAtomicRMWBinOpFAdd].intrinsic, &wide, 1,
                          (LLVMValueRef[]){LLVMBuildBitCast(ir_builder, old, type, ""), terms}, 2);
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchgSyncScope(
        ir_builder, address, old, LLVMBuildBitCast(ir_builder, sum, bits, ""),
        LLVMGetOrdering(atomic), LLVMAtomicOrderingMonotonic, scope);
    seen[1] = LLVMBuildExtractValue(ir_builder, outcome, 0, "");
    LLVMAddIncoming(old, seen, from, 2);
    LLVMBuildCondBr(ir_builder, LLVMBuildExtractValue(ir_builder, outcome, 1, ""), after, from[1]);
    LLVMPositionBuilderAtEnd(ir_builder, after);
}

/* For each lane, the sum of those before it. */
static LLVMValueRef sum_earlier_lanes(const widener *in, LLVMValueRef terms)
{
    LLVMValueRef sums = terms;
    for (unsigned distance = 1; distance < in->width; distance *= 2) {
        LLVMValueRef halves[] = {LLVMConstNull(LLVMTypeOf(terms)), sums};
        widen_pattern moved_up = {in->width, 1, .first = (int)(in->width - distance), .outer = 1};
        sums = ir_add(sums, widen_shuffle(widen_join(halves, 2), moved_up));
    }
    return LLVMBuildSub(ir_builder, sums, terms, "");
}

LLVMValueRef widen_atomic(const widener *in, LLVMValueRef atomic)
{
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(atomic);
    LLVMValueRef terms = LLVMBuildSelect(
        ir_builder, in->mask, widen_vector(in, LLVMGetOperand(atomic, 1)),
        widen_splat(in, neutral_value(LLVMTypeOf(atomic), reductions[kind].neutral)), "");
    if (kind == LLVMAtomicRMWBinOpFAdd) {
        add_in_order(in, atomic, terms);
        return NULL;
    }
    LLVMTypeRef wide = LLVMTypeOf(terms);
    LLVMValueRef old = LLVMInstructionClone(atomic);
    LLVMSetOperand(old, 0, widen_base(in, ir_address(atomic)));
    LLVMSetOperand(old, 1, ir_call_intrinsic(reductions[kind].intrinsic, &wide, 1, &terms, 1));
    LLVMInsertIntoBuilder(ir_builder, old);
    if (!LLVMGetFirstUse(atomic))
        return NULL;
    return LLVMBuildBinOp(ir_builder, kind == LLVMAtomicRMWBinOpAdd ? LLVMAdd : LLVMSub,
                          widen_splat(in, old), sum_earlier_lanes(in, terms), "");
}
