/* Gives any value in the form that its user needs. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

enum {
    MAX_SCALAR_STEPS = 4
};

LLVMBasicBlockRef widen_new_block(const widener *in)
{
    return LLVMAppendBasicBlockInContext(ir_context, in->function, "");
}

LLVMTypeRef widen_type(const widener *in, LLVMTypeRef type)
{
    return LLVMVectorType(ir_component_type(type), ir_component_count(type) * in->width);
}

LLVMValueRef widen_variable(const widener *in, LLVMTypeRef type)
{
    LLVMBasicBlockRef current = LLVMGetInsertBlock(ir_builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(in->function);
    LLVMPositionBuilder(ir_builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(ir_builder, type, "");
    LLVMPositionBuilderAtEnd(ir_builder, current);
    return variable;
}

wide_value *widen_value(const widener *in, LLVMValueRef value)
{
    return &in->values[uniformity_index(in->of, value)];
}

static LLVMValueRef part_of(const widener *in, LLVMValueRef value, widen_part part)
{
    wide_value *wide = widen_value(in, value);
    LLVMValueRef result = wide->parts[part];
    if (!LLVMIsAInstruction(result))
        return result;
    size_t home = flow_position(&in->of->order, LLVMGetInstructionParent(value));
    if (home == in->block)
        return result;
    if (!wide->variables[part]) {
        wide->variables[part] = widen_variable(in, LLVMTypeOf(result));
        LLVMBasicBlockRef current = LLVMGetInsertBlock(ir_builder);
        LLVMPositionBuilderBefore(ir_builder, LLVMGetBasicBlockTerminator(in->tails[home]));
        LLVMBuildStore(ir_builder, result, wide->variables[part]);
        LLVMPositionBuilderAtEnd(ir_builder, current);
    }
    return LLVMBuildLoad2(ir_builder, LLVMTypeOf(result), wide->variables[part], "");
}

LLVMValueRef widen_base(const widener *in, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) || LLVMIsAArgument(value) ? part_of(in, value, PART_BASE)
                                                               : value;
}

LLVMValueRef widen_holds(const widener *in, LLVMValueRef value)
{
    return uniformity_shape(in->of, value).kind == SHAPE_LIKELY ? part_of(in, value, PART_HOLDS)
                                                                : ir_int(ir_i1, true);
}

LLVMValueRef widen_shuffle(LLVMValueRef vector, widen_pattern pattern)
{
    LLVMValueRef *indices = CC_NEW(pattern.count, LLVMValueRef);
    for (unsigned i = 0; i < pattern.count; i++) {
        int index = pattern.first + pattern.outer * (int)(i / pattern.inner_count) +
                    pattern.inner * (int)(i % pattern.inner_count);
        indices[i] = ir_int(ir_i32, (uint64_t)index);
    }
    return LLVMBuildShuffleVector(ir_builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  LLVMConstVector(indices, pattern.count), "");
}

LLVMValueRef widen_splat(const widener *in, LLVMValueRef scalar)
{
    LLVMTypeRef type = LLVMTypeOf(scalar);
    unsigned count = ir_component_count(type);
    if (!ir_is_vector(type))
        scalar = LLVMBuildInsertElement(ir_builder, LLVMGetPoison(LLVMVectorType(type, 1)), scalar,
                                        ir_int(ir_i32, 0), "");
    return widen_shuffle(scalar, (widen_pattern){count * in->width, count, .inner = 1});
}

LLVMValueRef widen_spread(const widener *in, LLVMValueRef mask, LLVMTypeRef type)
{
    unsigned count = ir_component_count(type);
    return count == 1 ? mask
                      : widen_shuffle(mask, (widen_pattern){count * in->width, count, .outer = 1});
}

LLVMValueRef widen_bits(const widener *in, LLVMValueRef mask)
{
    return LLVMBuildBitCast(ir_builder, mask, LLVMIntTypeInContext(ir_context, in->width), "");
}

LLVMValueRef widen_any(const widener *in, LLVMValueRef mask)
{
    return LLVMBuildIsNotNull(ir_builder, widen_bits(in, mask), "");
}

LLVMValueRef widen_all(const widener *in, LLVMValueRef mask)
{
    LLVMValueRef bits = widen_bits(in, mask);
    return LLVMBuildICmp(ir_builder, LLVMIntEQ, bits, LLVMConstAllOnes(LLVMTypeOf(bits)), "");
}

static bool is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(ir_component_type(type)) == LLVMPointerTypeKind;
}

LLVMValueRef widen_steps(const widener *in, LLVMTypeRef type, int64_t stride)
{
    unsigned bits = ir_bits(type);
    LLVMValueRef *steps = CC_NEW(in->width, LLVMValueRef);
    for (unsigned lane = 0; lane < in->width; lane++)
        steps[lane] = ir_int(LLVMIntTypeInContext(ir_context, bits),
                             (uint64_t)stride * lane << (64 - bits) >> (64 - bits));
    return LLVMConstVector(steps, in->width);
}

static LLVMValueRef as_integers(LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    return is_pointer(type) ? LLVMBuildPtrToInt(ir_builder, vector,
                                                LLVMVectorType(ir_i64, LLVMGetVectorSize(type)), "")
                            : vector;
}

/* The operand from which the instruction differs by the same amount in every lane, or NULL. */
static LLVMValueRef stepped_operand(const widener *in, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction); /* 0 for a parameter */
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr)
        return NULL;
    if (opcode == LLVMAdd &&
        shape_is_uniform(uniformity_shape(in->of, LLVMGetOperand(instruction, 0))))
        return LLVMGetOperand(instruction, 1);
    for (unsigned i = 1; i < ir_operand_count(instruction); i++)
        if (!shape_is_uniform(uniformity_shape(in->of, LLVMGetOperand(instruction, i))))
            return NULL;
    return LLVMGetOperand(instruction, 0);
}

/* An address is finished in scalars, so that what does not change in a loop is extracted once. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by the depth.
static LLVMValueRef lane_of(const widener *in, LLVMValueRef value, unsigned lane, int depth)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    shape known = uniformity_shape(in->of, value);
    if (shape_is_uniform(known))
        return widen_base(in, value);
    if (ir_is_vector(type)) {
        unsigned count = ir_component_count(type);
        return widen_shuffle(widen_vector(in, value),
                             (widen_pattern){count, 1, .first = (int)(lane * count), .outer = 1});
    }
    if (known.kind == SHAPE_LINEAR)
        return ir_add(widen_base(in, value),
                      LLVMGetAggregateElement(widen_steps(in, type, known.stride), lane));
    for (unsigned i = 0; depth > 0 && LLVMGetInstructionOpcode(value) == LLVMMul && i < 2; i++) {
        LLVMValueRef row = LLVMGetOperand(value, i), length = LLVMGetOperand(value, !i);
        shape rows = uniformity_shape(in->of, row);
        if (rows.kind != SHAPE_LINEAR || !shape_is_uniform(uniformity_shape(in->of, length)))
            continue;
        LLVMValueRef step = LLVMGetAggregateElement(widen_steps(in, type, rows.stride), lane);
        length = widen_base(in, length);
        return ir_add(LLVMBuildMul(ir_builder, widen_base(in, row), length, ""),
                      LLVMBuildMul(ir_builder, step, length, ""));
    }
    if (depth == 0 || !(LLVMIsAGetElementPtrInst(value) || LLVMIsASExtInst(value) ||
                        LLVMIsAZExtInst(value) || stepped_operand(in, value)))
        return LLVMBuildExtractElement(ir_builder, widen_vector(in, value), ir_int(ir_i32, lane),
                                       "");
    LLVMValueRef *operands = CC_NEW(ir_operand_count(value), LLVMValueRef);
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        operands[i] = lane_of(in, LLVMGetOperand(value, i), lane, depth - 1);
    return widen_rebuild(value, operands, type);
}

LLVMValueRef widen_lane(const widener *in, LLVMValueRef value, unsigned lane)
{
    return lane_of(in, value, lane, is_pointer(LLVMTypeOf(value)) ? MAX_SCALAR_STEPS : 0);
}

static LLVMValueRef concatenate(LLVMValueRef a, LLVMValueRef b)
{
    unsigned count = 2 * LLVMGetVectorSize(LLVMTypeOf(a));
    LLVMValueRef *indices = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++)
        indices[i] = ir_int(ir_i32, i);
    return LLVMBuildShuffleVector(ir_builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(indices, count), "");
}

LLVMValueRef widen_join(LLVMValueRef *pieces, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(pieces[0]);
    if (!ir_is_vector(type)) {
        LLVMValueRef all = LLVMGetPoison(LLVMVectorType(type, count));
        for (unsigned i = 0; i < count; i++)
            all = LLVMBuildInsertElement(ir_builder, all, pieces[i], ir_int(ir_i32, i), "");
        return all;
    }
    for (size_t left = count; left > 1; left = (left + 1) / 2)
        for (size_t i = 0; i < left; i += 2)
            pieces[i / 2] = concatenate(pieces[i], i + 1 < left ? pieces[i + 1] : NULL);
    return pieces[0];
}

LLVMValueRef widen_distances(const widener *in, LLVMValueRef value)
{
    for (LLVMValueRef from; uniformity_shape(in->of, value).kind == SHAPE_LIKELY &&
                            (from = stepped_operand(in, value));)
        value = from;
    shape known = uniformity_shape(in->of, value);
    if (known.kind == SHAPE_LINEAR)
        return widen_steps(in, LLVMTypeOf(value), known.stride);
    if (LLVMIsAPHINode(value))
        return part_of(in, value, PART_LANES);
    LLVMValueRef all = as_integers(widen_vector(in, value));
    return LLVMBuildSub(ir_builder, all, as_integers(widen_splat(in, widen_base(in, value))), "");
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by the chain of a likely value.
static LLVMValueRef build_vector(const widener *in, LLVMValueRef value, shape known)
{
    bool was_guessed = known.kind == SHAPE_LIKELY && !LLVMIsAPHINode(value) &&
                       widen_value(in, value)->parts[PART_LANES];
    if (known.kind == SHAPE_VARYING || was_guessed)
        return part_of(in, value, PART_LANES);
    if (known.kind == SHAPE_LIKELY && !LLVMIsAPHINode(value))
        return widen_operation(in, value);
    LLVMValueRef base = widen_base(in, value);
    LLVMValueRef distances = known.kind == SHAPE_LIKELY
                                 ? part_of(in, value, PART_LANES)
                                 : widen_steps(in, LLVMTypeOf(value), known.stride);
    return ir_add(is_pointer(LLVMTypeOf(base)) ? base : widen_splat(in, base), distances);
}

/* Built where it is needed, so that a likely value costs nothing while its check passes. */
LLVMValueRef widen_vector(const widener *in, LLVMValueRef value)
{
    shape known = uniformity_shape(in->of, value);
    if (shape_is_uniform(known))
        return widen_splat(in, widen_base(in, value));
    wide_value *wide = widen_value(in, value);
    if (wide->vector_block != LLVMGetInsertBlock(ir_builder)) {
        wide->vector = build_vector(in, value, known);
        wide->vector_block = LLVMGetInsertBlock(ir_builder);
    }
    return wide->vector;
}
