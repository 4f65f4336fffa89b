/* The bases of linear values, and the checks of likely ones. A base is lane 0's value, and that
 * lane may be inactive: so computing it must neither trap nor rely on what the source promises. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

static LLVMValueRef both(LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildAnd(ir_builder, a, b, "");
}

static LLVMValueRef compare(LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildICmp(ir_builder, predicate, a, b, "");
}

static LLVMValueRef last_lane(const widener *in, LLVMValueRef first, int64_t stride)
{
    return ir_add(
        first, LLVMGetAggregateElement(widen_steps(in, LLVMTypeOf(first), stride), in->width - 1));
}

/* Only for numbers from 0 up, where signed and unsigned division agree. */
static LLVMValueRef check_division(LLVMValueRef *firsts, LLVMValueRef *lasts)
{
    LLVMTypeRef type = LLVMTypeOf(firsts[0]);
    LLVMValueRef zero = LLVMConstNull(type), divides = compare(LLVMIntSGT, firsts[1], zero);
    firsts[1] = lasts[1] = LLVMBuildSelect(ir_builder, divides, firsts[1], ir_int(type, 1), "");
    return both(divides,
                compare(LLVMIntSGE, LLVMBuildOr(ir_builder, firsts[0], lasts[0], ""), zero));
}

/* What must hold besides the distance between the ends. `moving` is the operand with a stride. */
static LLVMValueRef check_operands(LLVMValueRef instruction, LLVMValueRef *firsts,
                                   LLVMValueRef *lasts, unsigned moving, int64_t stride)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem: return check_division(firsts, lasts);
    case LLVMAnd: {
        if (LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)))
            break;
        LLVMValueRef mask = firsts[!moving];
        return LLVMBuildIsNull(ir_builder, both(mask, ir_add(mask, ir_int(LLVMTypeOf(mask), 1))),
                               "");
    }
    case LLVMCall: {
        bool is_signed = ir_calls_intrinsic(instruction, "llvm.smin") ||
                         ir_calls_intrinsic(instruction, "llvm.smax");
        LLVMValueRef least = (stride > 0 ? firsts : lasts)[moving];
        return compare(is_signed ? LLVMIntSLT : LLVMIntULT, least,
                       (stride > 0 ? lasts : firsts)[moving]);
    }
    default: break;
    }
    return ir_int(ir_i1, true);
}

static LLVMValueRef check_ends(const widener *in, LLVMValueRef instruction, LLVMValueRef *firsts,
                               LLVMValueRef *base)
{
    unsigned moving = uniformity_shape(in->of, LLVMGetOperand(instruction, 0)).stride == 0;
    int64_t stride = uniformity_shape(in->of, LLVMGetOperand(instruction, moving)).stride;
    LLVMValueRef lasts[2] = {firsts[0], ir_operand_count(instruction) > 1 ? firsts[1] : NULL};
    lasts[moving] = last_lane(in, firsts[moving], stride);
    LLVMValueRef holds = check_operands(instruction, firsts, lasts, moving, stride);
    *base = widen_rebuild(instruction, firsts, LLVMTypeOf(instruction));
    LLVMValueRef last = widen_rebuild(instruction, lasts, LLVMTypeOf(instruction));
    return both(holds, compare(LLVMIntEQ, last,
                               last_lane(in, *base, uniformity_shape(in->of, instruction).stride)));
}

static void check_hint(const widener *in, LLVMValueRef hinted, LLVMValueRef *parts)
{
    LLVMTypeRef type = LLVMTypeOf(hinted);
    parts[PART_LANES] = LLVMBuildFreeze(
        ir_builder, ir_is_access(hinted) ? widen_access(in, hinted) : widen_operation(in, hinted),
        "");
    parts[PART_BASE] =
        LLVMBuildExtractElement(ir_builder, parts[PART_LANES], ir_int(ir_i32, 0), "");
    LLVMValueRef expected = ir_add(widen_splat(in, parts[PART_BASE]),
                                   widen_steps(in, type, uniformity_shape(in->of, hinted).stride));
    LLVMValueRef strays = both(in->mask, compare(LLVMIntNE, parts[PART_LANES], expected));
    parts[PART_HOLDS] = LLVMBuildNot(ir_builder, widen_any(in, strays), "");
}

static LLVMValueRef check_choice(const widener *in, LLVMValueRef select, shape_rule rule,
                                 LLVMValueRef condition)
{
    LLVMValueRef if_true =
        rule == RULE_CHOICE ? widen_holds(in, LLVMGetOperand(select, 1)) : ir_int(ir_i1, false);
    return LLVMBuildSelect(ir_builder, condition, if_true,
                           widen_holds(in, LLVMGetOperand(select, 2)), "");
}

static void derive_parts(const widener *in, LLVMValueRef instruction, shape_rule rule,
                         LLVMValueRef *parts)
{
    unsigned count = ir_operand_count(instruction);
    LLVMValueRef *bases = CC_NEW(count + 1, LLVMValueRef), holds = ir_int(ir_i1, true);
    bool is_uniform = true;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        is_uniform &= shape_is_uniform(uniformity_shape(in->of, operand));
        bases[i] = widen_base(in, operand);
        holds = both(holds, widen_holds(in, operand));
    }

    if (is_uniform) {
        parts[PART_BASE] = LLVMInstructionClone(instruction);
        for (unsigned i = 0; i < count; i++)
            LLVMSetOperand(parts[PART_BASE], i, bases[i]);
        LLVMInsertIntoBuilder(ir_builder, parts[PART_BASE]);
    } else if (rule == RULE_ENDS) {
        holds = both(holds, check_ends(in, instruction, bases, &parts[PART_BASE]));
    } else if (rule != RULE_SAME && LLVMGetInstructionOpcode(instruction) == LLVMOr) {
        parts[PART_BASE] = ir_add(bases[0], bases[1]);
    } else {
        parts[PART_BASE] = widen_rebuild(instruction, bases, LLVMTypeOf(instruction));
    }
    if (rule == RULE_CHOICE || rule == RULE_ELSE)
        holds = check_choice(in, instruction, rule, bases[0]);
    /* If an operand's check failed, its base may be too large a count for a shift. */
    if (rule == RULE_SAME)
        parts[PART_BASE] = LLVMBuildFreeze(ir_builder, parts[PART_BASE], "");
    parts[PART_HOLDS] = holds;
}

void widen_linear(const widener *in, LLVMValueRef instruction)
{
    LLVMValueRef *parts = widen_value(in, instruction)->parts;
    shape_rule rule;
    uniformity_derive(in->of, instruction, &rule);
    if (rule == RULE_HINT)
        check_hint(in, instruction, parts);
    else
        derive_parts(in, instruction, rule, parts);
    /* A bet. It may have been moved to where its operands have no value. */
    if (uniformity_shape(in->of, instruction).kind == SHAPE_LINEAR &&
        uniformity_may_bet_on(in->of, instruction))
        widen_give_up_unless(in, LLVMBuildFreeze(ir_builder, parts[PART_HOLDS], ""));
}

bool widen_compares_linear(const widener *in, LLVMValueRef condition)
{
    return LLVMIsAICmpInst(condition) && LLVMGetICmpPredicate(condition) >= LLVMIntUGT &&
           uniformity_shape(in->of, LLVMGetOperand(condition, 0)).kind != SHAPE_VARYING &&
           uniformity_shape(in->of, LLVMGetOperand(condition, 1)).kind != SHAPE_VARYING;
}

/* What holds in the first lane and the last holds between them, unless a side wraps there. */
LLVMValueRef widen_surely_gives(const widener *in, LLVMValueRef comparison, bool result)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    LLVMValueRef firsts[2], lasts[2], sure = ir_int(ir_i1, true), wanted = ir_int(ir_i1, result);
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef side = LLVMGetOperand(comparison, i);
        int64_t stride = uniformity_shape(in->of, side).stride;
        if (!uniformity_stays_in_range(in->of, side, stride))
            return ir_int(ir_i1, false);
        firsts[i] = widen_base(in, side);
        lasts[i] = stride == 0 ? firsts[i] : last_lane(in, firsts[i], stride);
        LLVMValueRef in_order =
            compare(predicate >= LLVMIntSGT ? LLVMIntSLE : LLVMIntULE,
                    (stride > 0 ? firsts : lasts)[i], (stride > 0 ? lasts : firsts)[i]);
        sure = both(sure, both(in_order, widen_holds(in, side)));
    }
    sure = both(sure, compare(LLVMIntEQ, compare(predicate, firsts[0], firsts[1]), wanted));
    return both(sure, compare(LLVMIntEQ, compare(predicate, lasts[0], lasts[1]), wanted));
}
