/* What has no vector form: a loop over the active lanes, whose values pass through the stack. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

/* Vectors of odd integers, such as i1, are packed in memory. */
static LLVMTypeRef stored_type(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(ir_component_type(type)) != LLVMIntegerTypeKind)
        return type;
    unsigned bits = 8;
    while (bits < LLVMGetIntTypeWidth(ir_component_type(type)))
        bits *= 2;
    LLVMTypeRef component = LLVMIntTypeInContext(ir_context, bits);
    return ir_is_vector(type) ? LLVMVectorType(component, LLVMGetVectorSize(type)) : component;
}

static LLVMValueRef store(LLVMValueRef value, LLVMValueRef address)
{
    return LLVMBuildStore(
        ir_builder, LLVMBuildZExtOrBitCast(ir_builder, value, stored_type(LLVMTypeOf(value)), ""),
        address);
}

static LLVMValueRef load(LLVMTypeRef type, LLVMValueRef address)
{
    LLVMValueRef stored = LLVMBuildLoad2(ir_builder, stored_type(type), address, "");
    LLVMSetAlignment(stored, 1);
    return LLVMBuildTruncOrBitCast(ir_builder, stored, type, "");
}

static LLVMValueRef slot_of(LLVMValueRef array, LLVMTypeRef type, LLVMValueRef lane)
{
    LLVMTypeRef slot =
        LLVMArrayType2(ir_component_type(stored_type(type)), ir_component_count(type));
    return LLVMBuildInBoundsGEP2(ir_builder, slot, array, &lane, 1, "");
}

/* The lifetimes let all these arrays share their room on the stack. */
static void mark_lifetime(const char *intrinsic, LLVMValueRef array)
{
    LLVMTypeRef type = LLVMTypeOf(array);
    ir_call_intrinsic(intrinsic, &type, 1, &array, 1);
}

static LLVMValueRef open_array(const widener *in, LLVMTypeRef type)
{
    LLVMValueRef array = widen_variable(in, stored_type(widen_type(in, type)));
    mark_lifetime("llvm.lifetime.start", array);
    return array;
}

/* The operand in one lane, from its array if it has one and otherwise from its base. */
static LLVMValueRef in_lane(const widener *in, LLVMValueRef operand, LLVMValueRef array,
                            LLVMValueRef lane)
{
    LLVMTypeRef type = LLVMTypeOf(operand);
    if (array)
        return load(type, slot_of(array, type, lane));
    int64_t stride = uniformity_shape(in->of, operand).stride;
    if (stride == 0)
        return widen_base(in, operand);
    LLVMValueRef distance = LLVMBuildMul(ir_builder, lane, ir_int(ir_i64, (uint64_t)stride), "");
    return ir_add(widen_base(in, operand),
                  LLVMBuildTruncOrBitCast(ir_builder, distance,
                                          LLVMIntTypeInContext(ir_context, ir_bits(type)), ""));
}

static bool has_several_results(LLVMValueRef instruction)
{
    return LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMStructTypeKind;
}

/* Those that anything uses. */
static unsigned result_count(LLVMValueRef instruction)
{
    if (!LLVMGetFirstUse(instruction))
        return 0;
    return has_several_results(instruction) ? (unsigned)ir_part_count(LLVMTypeOf(instruction)) : 1;
}

static LLVMTypeRef result_type(LLVMValueRef instruction, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return has_several_results(instruction) ? LLVMStructGetTypeAtIndex(type, index) : type;
}

/* Several become a struct of vectors. */
static LLVMValueRef load_results(const widener *in, LLVMValueRef instruction, LLVMValueRef *arrays)
{
    unsigned count = result_count(instruction);
    LLVMTypeRef *types = CC_NEW(count, LLVMTypeRef);
    for (unsigned i = 0; i < count; i++)
        types[i] = widen_type(in, result_type(instruction, i));
    if (!has_several_results(instruction))
        return count > 0 ? load(types[0], arrays[0]) : NULL;
    LLVMValueRef all = LLVMGetPoison(LLVMStructTypeInContext(ir_context, types, count, false));
    for (unsigned i = 0; i < count; i++)
        all = LLVMBuildInsertValue(ir_builder, all, load(types[i], arrays[i]), i, "");
    return all;
}

/* `arrays` has an entry for each operand, and then for each result. */
static void run_lane(const widener *in, LLVMValueRef instruction, LLVMValueRef *arrays,
                     LLVMValueRef lane)
{
    unsigned count = ir_operand_count(instruction);
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(copy, i, in_lane(in, LLVMGetOperand(instruction, i), arrays[i], lane));
    LLVMInsertIntoBuilder(ir_builder, copy);
    for (unsigned i = 0; i < result_count(instruction); i++) {
        LLVMValueRef result =
            has_several_results(copy) ? LLVMBuildExtractValue(ir_builder, copy, i, "") : copy;
        LLVMSetAlignment(store(result, slot_of(arrays[count + i], LLVMTypeOf(result), lane)), 1);
    }
}

static void loop_over_lanes(const widener *in, LLVMValueRef instruction, LLVMValueRef *arrays)
{
    LLVMValueRef active = LLVMBuildZExtOrBitCast(ir_builder, widen_bits(in, in->mask), ir_i64, "");
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(ir_builder), widen_new_block(in)};
    LLVMBasicBlockRef after = widen_new_block(in);
    LLVMBuildBr(ir_builder, from[1]);
    LLVMPositionBuilderAtEnd(ir_builder, from[1]);
    LLVMValueRef left = LLVMBuildPhi(ir_builder, ir_i64, "");
    run_lane(
        in, instruction, arrays,
        ir_call_intrinsic("llvm.cttz", &ir_i64, 1, (LLVMValueRef[]){left, ir_int(ir_i1, true)}, 2));
    LLVMValueRef rest =
        LLVMBuildAnd(ir_builder, left, LLVMBuildSub(ir_builder, left, ir_int(ir_i64, 1), ""), "");
    LLVMAddIncoming(left, (LLVMValueRef[]){active, rest}, from, 2);
    LLVMBuildCondBr(ir_builder, LLVMBuildIsNull(ir_builder, rest, ""), after, from[1]);
    LLVMPositionBuilderAtEnd(ir_builder, after);
}

LLVMValueRef widen_each_lane(const widener *in, LLVMValueRef instruction)
{
    unsigned count = ir_operand_count(instruction);
    LLVMValueRef *arrays = CC_NEW(count + result_count(instruction), LLVMValueRef);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (uniformity_shape(in->of, operand).kind != SHAPE_LINEAR) {
            arrays[i] = open_array(in, LLVMTypeOf(operand));
            store(widen_vector(in, operand), arrays[i]);
        }
    }
    for (unsigned i = 0; i < result_count(instruction); i++)
        arrays[count + i] = open_array(in, result_type(instruction, i));
    loop_over_lanes(in, instruction, arrays);
    LLVMValueRef result = load_results(in, instruction, arrays + count);
    for (unsigned i = 0; i < count + result_count(instruction); i++)
        if (arrays[i])
            mark_lifetime("llvm.lifetime.end", arrays[i]);
    return result;
}
