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

/* `arrays` has an entry for each operand, and then one for the result. */
static void run_lane(const widener *in, LLVMValueRef instruction, LLVMValueRef *arrays,
                     LLVMValueRef lane)
{
    unsigned count = ir_operand_count(instruction);
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(copy, i, in_lane(in, LLVMGetOperand(instruction, i), arrays[i], lane));
    LLVMInsertIntoBuilder(ir_builder, copy);
    if (arrays[count])
        LLVMSetAlignment(store(copy, slot_of(arrays[count], LLVMTypeOf(copy), lane)), 1);
}

static void loop_over_lanes(const widener *in, LLVMValueRef instruction, LLVMValueRef *arrays)
{
    LLVMValueRef active = LLVMBuildZExtOrBitCast(ir_builder, widen_bits(in, in->mask), ir_i64, "");
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(ir_builder),
                                 LLVMAppendBasicBlockInContext(ir_context, in->function, "")};
    LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(ir_context, in->function, "");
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
    LLVMValueRef *arrays = CC_NEW(count + 1, LLVMValueRef);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (uniformity_shape(in->of, operand).kind != SHAPE_LINEAR) {
            arrays[i] = open_array(in, LLVMTypeOf(operand));
            store(widen_vector(in, operand), arrays[i]);
        }
    }
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMGetFirstUse(instruction))
        arrays[count] = open_array(in, type);
    loop_over_lanes(in, instruction, arrays);
    LLVMValueRef result = arrays[count] ? load(widen_type(in, type), arrays[count]) : NULL;
    for (unsigned i = 0; i <= count; i++)
        if (arrays[i])
            mark_lifetime("llvm.lifetime.end", arrays[i]);
    return result;
}
