/* Splits vectors, as SPIR-V has few lengths, and drivers split them anyway before they put
 * work-items side by side. Only loads and stores gain from staying whole. */
#include "target/spirv/parts.h"

#include <string.h>

static LLVMTypeRef component_type(LLVMTypeRef type, unsigned component)
{
    (void)component;
    return ir_component_type(type);
}

static LLVMValueRef extract(LLVMValueRef vector, unsigned component)
{
    return LLVMBuildExtractElement(ir_builder, vector, ir_int(ir_i32, component), "");
}

static void split_access(LLVMValueRef access)
{
    LLVMTypeRef type = ir_accessed_type(access), component = ir_component_type(type);
    unsigned count = ir_component_count(type);
    if (!spirv_is_number(component) && LLVMGetTypeKind(component) != LLVMPointerTypeKind)
        spirv_refuse(access, "a vector of bits in memory");
    if (!spirv_is_number(component) || count == 1 || count > 16 || !fx_is_power_of_two(count)) {
        parts_split_access(access);
    } else if (LLVMIsAStoreInst(access)) {
        ir_values parts = parts_of_value(LLVMGetOperand(access, 0));
        LLVMValueRef whole = LLVMConstNull(type);
        for (unsigned i = 0; i < count; i++)
            whole = LLVMBuildInsertElement(ir_builder, whole, parts.at[i], ir_int(ir_i32, i), "");
        LLVMSetOperand(access, 0, whole);
    }
}

static LLVMTypeRef integer_as_wide_as(LLVMTypeRef type)
{
    uint64_t bits = LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(spirv_module()), type);
    return LLVMIntTypeInContext(ir_context, (unsigned)bits);
}

/* Goes through one integer, however wide. */
static void regroup_bits(LLVMValueRef cast)
{
    LLVMTypeRef type = LLVMTypeOf(cast), wide = integer_as_wide_as(type);
    LLVMTypeRef piece = integer_as_wide_as(ir_component_type(type));
    ir_values from = parts_of_value(LLVMGetOperand(cast, 0)), to = {0};
    LLVMValueRef bits = LLVMConstNull(wide);
    for (size_t i = 0; i < from.count; i++) {
        LLVMValueRef one = LLVMBuildFreeze(ir_builder, from.at[i], "");
        one = LLVMBuildBitCast(ir_builder, one, integer_as_wide_as(LLVMTypeOf(one)), "");
        size_t shift = i * ir_bits(LLVMTypeOf(one));
        one = spirv_binary_by(LLVMShl, LLVMBuildZExt(ir_builder, one, wide, ""), shift);
        bits = spirv_binary(LLVMOr, bits, one);
    }
    for (size_t i = 0; i < ir_component_count(type); i++) {
        LLVMValueRef one = LLVMBuildTrunc(
            ir_builder, spirv_binary_by(LLVMLShr, bits, i * ir_bits(piece)), piece, "");
        ir_values_add(&to, LLVMBuildBitCast(ir_builder, one, ir_component_type(type), ""));
    }
    parts_replace(cast, to);
}

static LLVMValueRef if_index_is(LLVMValueRef index, size_t wanted, LLVMValueRef then,
                                LLVMValueRef otherwise)
{
    LLVMValueRef is_wanted = spirv_compare(
        LLVMIntEQ, LLVMBuildIntCast2(ir_builder, index, ir_i64, false, ""), ir_int(ir_i64, wanted));
    if (LLVMIsAConstantInt(is_wanted))
        return LLVMIsNull(is_wanted) ? otherwise : then;
    return spirv_select(is_wanted, then, otherwise);
}

static void split_extraction(LLVMValueRef instruction)
{
    ir_values parts = parts_of_value(LLVMGetOperand(instruction, 0));
    LLVMValueRef found = parts.at[0];
    for (size_t i = 1; i < parts.count; i++)
        found = if_index_is(LLVMGetOperand(instruction, 1), i, parts.at[i], found);
    ir_replace(instruction, found);
}

static void split_insertion(LLVMValueRef instruction)
{
    LLVMValueRef *operands = spirv_operands(instruction);
    ir_values parts = parts_of_value(operands[0]);
    for (size_t i = 0; i < parts.count; i++)
        parts.at[i] = if_index_is(operands[2], i, operands[1], parts.at[i]);
    parts_replace(instruction, parts);
}

static void split_shuffle(LLVMValueRef shuffle)
{
    ir_values first = parts_of_value(LLVMGetOperand(shuffle, 0)), picked = {0};
    ir_values second = parts_of_value(LLVMGetOperand(shuffle, 1));
    for (unsigned i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
        int mask = LLVMGetMaskValue(shuffle, i);
        size_t from = mask < 0 ? 0 : (size_t)mask;
        ir_values_add(&picked, from < first.count ? first.at[from] : second.at[from - first.count]);
    }
    parts_replace(shuffle, picked);
}

static void split(LLVMValueRef instruction)
{
    if (ir_is_access(instruction))
        split_access(instruction);
    else if (LLVMIsAExtractElementInst(instruction))
        split_extraction(instruction);
    else if (LLVMIsAInsertElementInst(instruction))
        split_insertion(instruction);
    else if (LLVMIsAShuffleVectorInst(instruction))
        split_shuffle(instruction);
    else if (LLVMIsABitCastInst(instruction) &&
             ir_component_count(LLVMTypeOf(instruction)) !=
                 ir_component_count(LLVMTypeOf(LLVMGetOperand(instruction, 0))))
        regroup_bits(instruction);
    else if (!LLVMIsACallInst(instruction) ||
             strcmp(ir_callee_name(instruction), SPIRV_EXTENDED) == 0)
        parts_split_evenly(instruction);
}

void spirv_split_vectors(LLVMValueRef kernel)
{
    static const splitter components = {ir_is_vector, ir_part_count, component_type, extract,
                                        split};
    parts_split(kernel, &components);
}
