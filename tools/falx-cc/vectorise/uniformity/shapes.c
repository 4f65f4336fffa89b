/* Keeps each value's shape, and derives an instruction's from those of its operands. */
#include "vectorise/uniformity/uniformity.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A likely value is computed again in all lanes wherever they are needed. */
    MAX_CHAIN = 16,
    /* A bet on a remainder or a quotient pays if few vectors straddle the divisor's multiples. */
    VECTORS_PER_PERIOD = 2
};

#define HINT "falx.stride"

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)*(const LLVMValueRef *)left;
    uintptr_t b = (uintptr_t)*(const LLVMValueRef *)right;
    return (a > b) - (a < b);
}

size_t uniformity_index(const uniformity *of, LLVMValueRef value)
{
    const LLVMValueRef *found =
        (const LLVMValueRef *)bsearch((const void *)&value, (const void *)of->values,
                                      of->value_count, sizeof(LLVMValueRef), by_address);
    return found ? (size_t)(found - of->values) : of->value_count;
}

shape uniformity_shape(const uniformity *of, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) && !LLVMIsAArgument(value))
        return SHAPE_OF_UNIFORM;
    size_t index = uniformity_index(of, value);
    return index < of->value_count ? of->shapes[index] : SHAPE_OF_VARYING;
}

void uniformity_list_values(uniformity *of, const shape *params)
{
    ir_values instructions = ir_instructions(of->function);
    unsigned param_count = LLVMCountParams(of->function);
    of->value_count = instructions.count + param_count;
    of->values = CC_NEW(of->value_count, LLVMValueRef);
    LLVMGetParams(of->function, of->values);
    for (size_t i = 0; i < instructions.count; i++)
        of->values[param_count + i] = instructions.at[i];
    qsort((void *)of->values, of->value_count, sizeof(LLVMValueRef), by_address);
    of->shapes = CC_NEW(of->value_count, shape);
    for (unsigned i = 0; i < param_count; i++)
        of->shapes[uniformity_index(of, LLVMGetParam(of->function, i))] = params[i];
}

void uniformity_add_hint(LLVMValueRef load, int64_t stride)
{
    LLVMMetadataRef number = LLVMValueAsMetadata(ir_int(ir_i64, (uint64_t)stride));
    LLVMSetMetadata(load, ir_metadata_kind(HINT),
                    LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, &number, 1)));
}

bool uniformity_must_repeat(LLVMValueRef instruction)
{
    if (ir_is_access(instruction))
        return LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction);
    if (!LLVMIsACallInst(instruction))
        return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
               LLVMIsAAllocaInst(instruction);
    if (collective_of(instruction) != COLLECTIVE_NONE)
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    LLVMAttributeRef memory = ir_find_attribute(callee, LLVMAttributeFunctionIndex, "memory");
    return !memory || LLVMGetEnumAttributeValue(memory) != 0;
}

bool uniformity_has_effect(LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) || uniformity_must_repeat(instruction);
}

/* An instruction with its operands' shapes, none of which is varying. */
typedef struct derivation {
    const uniformity *of;
    LLVMValueRef instruction;
    shape left, right; /* the first two operands' */
    shape worst;       /* the lowest kind and the longest chain among all; its stride is unused */
    shape_rule rule;
} derivation;

static shape with_stride(const derivation *from, uint64_t stride)
{
    unsigned bits = ir_bits(LLVMTypeOf(from->instruction));
    if (bits < 8 || bits > 64)
        return SHAPE_OF_VARYING;
    int64_t extended = (int64_t)(stride << (64 - bits)) >> (64 - bits);
    bool is_likely = from->worst.kind == SHAPE_LIKELY || from->rule == RULE_ENDS ||
                     from->rule == RULE_ELSE || from->rule == RULE_HINT;
    if (!is_likely ||
        (uniformity_may_bet_on(from->of, from->instruction) && from->worst.kind != SHAPE_LIKELY))
        return (shape){SHAPE_LINEAR, extended, 0};
    return from->worst.chain < MAX_CHAIN && !from->of->lanes.avoids_checks
               ? (shape){SHAPE_LIKELY, extended, from->worst.chain + 1}
               : SHAPE_OF_VARYING;
}

bool uniformity_stays_in_range(const uniformity *of, LLVMValueRef value, int64_t stride)
{
    unsigned bits = ir_bits(LLVMTypeOf(value));
    if (bits < 8 || bits > 64)
        return false;
    int64_t limit = (int64_t)((UINT64_C(1) << (bits - 1)) / of->lanes.width);
    return stride > -limit && stride < limit;
}

static shape if_ends_agree(derivation *from, int64_t stride)
{
    from->rule = RULE_ENDS;
    return uniformity_stays_in_range(from->of, LLVMGetOperand(from->instruction, 0),
                                     from->left.stride)
               ? with_stride(from, (uint64_t)stride)
               : SHAPE_OF_VARYING;
}

static bool has_constant(const derivation *from, uint64_t *value)
{
    LLVMValueRef right = LLVMGetOperand(from->instruction, 1);
    bool is_constant = LLVMIsAConstantInt(right) && ir_bits(LLVMTypeOf(right)) <= 64;
    *value = is_constant ? LLVMConstIntGetZExtValue(right) : 0;
    return is_constant;
}

static bool is_long_period(const derivation *from, uint64_t period)
{
    /* Vectors usually start at a multiple of their width, and then none straddles. */
    unsigned vectors = fx_is_power_of_two(period) ? 1 : VECTORS_PER_PERIOD;
    return from->left.stride > 0 &&
           period / from->of->lanes.width / vectors >= (uint64_t)from->left.stride;
}

static shape derive_shift_right(derivation *from)
{
    uint64_t count;
    if (!has_constant(from, &count) || count >= ir_bits(LLVMTypeOf(from->instruction)))
        return SHAPE_OF_VARYING;
    if ((uint64_t)__builtin_ctzll((uint64_t)from->left.stride) >= count)
        return if_ends_agree(from, from->left.stride >> count);
    return is_long_period(from, UINT64_C(1) << count) ? if_ends_agree(from, 0) : SHAPE_OF_VARYING;
}

/* Only for one run of ones. If the mask is not constant, the check also asks for that. */
static shape derive_and(derivation *from)
{
    uint64_t mask, stride = (uint64_t)from->left.stride;
    if (!has_constant(from, &mask))
        return if_ends_agree(from, from->left.stride);
    uint64_t lowest = mask & -mask, beyond = mask + lowest;
    if (mask == 0 || (beyond & mask) != 0)
        return SHAPE_OF_VARYING;
    if (stride % lowest != 0)
        return is_long_period(from, lowest) ? if_ends_agree(from, 0) : SHAPE_OF_VARYING;
    uint64_t distance = from->left.stride < 0 ? -stride : stride;
    return (beyond - 1) / (from->of->lanes.width - 1) >= distance
               ? if_ends_agree(from, from->left.stride)
               : SHAPE_OF_VARYING;
}

static shape derive_division(derivation *from, bool is_remainder)
{
    uint64_t divisor;
    if (from->left.stride <= 0 || (has_constant(from, &divisor) && !is_long_period(from, divisor)))
        return SHAPE_OF_VARYING;
    return if_ends_agree(from, is_remainder ? from->left.stride : 0);
}

/* For a moving left operand and a uniform right one. */
static shape derive_with_uniform(derivation *from)
{
    uint64_t constant, stride = (uint64_t)from->left.stride;
    switch (LLVMGetInstructionOpcode(from->instruction)) {
    case LLVMMul:
        return has_constant(from, &constant) ? with_stride(from, stride * constant)
                                             : SHAPE_OF_VARYING;
    case LLVMShl:
        return has_constant(from, &constant) && constant < ir_bits(LLVMTypeOf(from->instruction))
                   ? with_stride(from, stride << constant)
                   : SHAPE_OF_VARYING;
    case LLVMXor:
        return LLVMGetOperand(from->instruction, 1) ==
                       LLVMConstAllOnes(LLVMTypeOf(from->instruction))
                   ? with_stride(from, -stride)
                   : SHAPE_OF_VARYING;
    case LLVMLShr:
    case LLVMAShr: return derive_shift_right(from);
    case LLVMAnd: return derive_and(from);
    case LLVMUDiv:
    case LLVMSDiv: return derive_division(from, false);
    case LLVMURem:
    case LLVMSRem: return derive_division(from, true);
    case LLVMCall: return if_ends_agree(from, from->left.stride);
    default: return SHAPE_OF_VARYING;
    }
}

static shape derive_from_two(derivation *from)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(from->instruction);
    uint64_t left = (uint64_t)from->left.stride, right = (uint64_t)from->right.stride;
    if (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(from->instruction)))
        return with_stride(from, left + right);
    if (opcode == LLVMSub)
        return with_stride(from, left - right);
    if (left == 0 && right == 0 && ir_is_division(from->instruction))
        return if_ends_agree(from, 0);
    if (left == 0 && right == 0) {
        from->rule = RULE_SAME;
        return with_stride(from, 0);
    }
    if (shape_is_uniform(from->left) && (opcode == LLVMAnd || opcode == LLVMCall)) {
        from->left = from->right;
        return if_ends_agree(from, from->left.stride);
    }
    return left != 0 && shape_is_uniform(from->right) ? derive_with_uniform(from)
                                                      : SHAPE_OF_VARYING;
}

static shape derive_address(const derivation *from)
{
    LLVMModuleRef module = LLVMGetGlobalParent(from->of->function);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(from->instruction);
    uint64_t stride = (uint64_t)from->left.stride;
    for (unsigned i = 1; i < ir_operand_count(from->instruction); i++) {
        LLVMValueRef index = LLVMGetOperand(from->instruction, i);
        shape step = uniformity_shape(from->of, index);
        if (i > 1)
            type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                       ? LLVMStructGetTypeAtIndex(type, (unsigned)LLVMConstIntGetZExtValue(index))
                       : LLVMGetElementType(type);
        if (step.stride != 0 && LLVMTypeOf(index) != ir_i64)
            return SHAPE_OF_VARYING;
        stride += (uint64_t)step.stride * ir_size_of(module, type);
    }
    return with_stride(from, stride);
}

static shape derive_choice(derivation *from)
{
    LLVMValueRef condition = LLVMGetOperand(from->instruction, 0);
    shape otherwise = uniformity_shape(from->of, LLVMGetOperand(from->instruction, 2));
    if (!shape_is_uniform(from->left))
        return SHAPE_OF_VARYING;
    /* A test for equality is for a special case, such as a divisor of -1. */
    bool is_rare = LLVMIsAICmpInst(condition) && LLVMGetICmpPredicate(condition) == LLVMIntEQ;
    from->rule = from->right.stride == otherwise.stride ? RULE_CHOICE : RULE_ELSE;
    return from->rule == RULE_CHOICE || is_rare ? with_stride(from, (uint64_t)otherwise.stride)
                                                : SHAPE_OF_VARYING;
}

static shape guess(derivation *from, uint64_t stride)
{
    from->rule = RULE_HINT;
    from->worst = SHAPE_OF_UNIFORM;
    return with_stride(from, stride);
}

static shape derive_from_hint(derivation *from)
{
    LLVMValueRef hint = LLVMGetMetadata(from->instruction, ir_metadata_kind(HINT)), stride;
    if (!hint)
        return SHAPE_OF_VARYING;
    LLVMGetMDNodeOperands(hint, &stride);
    return guess(from, LLVMConstIntGetZExtValue(stride));
}

/* For what has a varying operand. An index that is clamped or wrapped at an array's edge is linear
 * in its interior. */
static shape derive_from_varying(derivation *from)
{
    LLVMValueRef instruction = from->instruction;
    bool is_extension = LLVMIsAZExtInst(instruction) || LLVMIsASExtInst(instruction);
    if (!(is_extension || LLVMIsASelectInst(instruction)) ||
        LLVMTypeOf(LLVMGetOperand(instruction, 0)) != ir_i1 ||
        !uniformity_is_bounds_test(from->of, LLVMGetOperand(instruction, 0)))
        return SHAPE_OF_VARYING;
    if (is_extension)
        return guess(from, 0);
    shape one = from->right, other = uniformity_shape(from->of, LLVMGetOperand(instruction, 2));
    if (one.kind == SHAPE_VARYING || other.kind == SHAPE_VARYING ||
        (one.stride != other.stride && one.stride != 0 && other.stride != 0))
        return SHAPE_OF_VARYING;
    return guess(from, (uint64_t)(one.stride | other.stride));
}

static shape derive(derivation *from)
{
    LLVMValueRef instruction = from->instruction;
    uint64_t stride = (uint64_t)from->left.stride;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMGetElementPtr: return derive_address(from);
    case LLVMSelect: return derive_choice(from);
    case LLVMLoad: return derive_from_hint(from);
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMPtrToInt:
    case LLVMAddrSpaceCast: return with_stride(from, stride);
    case LLVMSExt:
    case LLVMZExt:
        return stride == 0 ? with_stride(from, 0) : if_ends_agree(from, from->left.stride);
    case LLVMCall:
        return ir_is_minimum_or_maximum(instruction) ? derive_from_two(from) : SHAPE_OF_VARYING;
    default: return LLVMIsABinaryOperator(instruction) ? derive_from_two(from) : SHAPE_OF_VARYING;
    }
}

static shape derive_collective(const derivation *from)
{
    bool differs = collective_of(from->instruction) == COLLECTIVE_SHUFFLE &&
                   !(collective_is_indexed(from->instruction) && shape_is_uniform(from->right));
    return from->of->lanes.is_sub_group && !differs ? SHAPE_OF_UNIFORM : SHAPE_OF_VARYING;
}

shape uniformity_derive(const uniformity *of, LLVMValueRef instruction, shape_rule *rule)
{
    derivation from = {of, instruction, SHAPE_OF_UNIFORM, SHAPE_OF_UNIFORM, SHAPE_OF_UNIFORM};
    bool is_uniform = true;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        shape operand = uniformity_shape(of, LLVMGetOperand(instruction, i));
        if (i < 2)
            *(i == 0 ? &from.left : &from.right) = operand;
        is_uniform &= shape_is_uniform(operand);
        from.worst.kind = operand.kind > from.worst.kind ? operand.kind : from.worst.kind;
        from.worst.chain = (unsigned)fx_max(from.worst.chain, operand.chain);
    }
    *rule = RULE_OPERANDS;
    if (collective_of(instruction) != COLLECTIVE_NONE)
        return derive_collective(&from);
    if (uniformity_must_repeat(instruction))
        return SHAPE_OF_VARYING;
    if (is_uniform)
        return SHAPE_OF_UNIFORM;
    shape result = from.worst.kind == SHAPE_VARYING ? derive_from_varying(&from) : derive(&from);
    *rule = from.rule;
    return result;
}
