/* Splits values that are structs or arrays, a level in each round. */
#include "target/spirv/parts.h"

static bool is_aggregate(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static LLVMTypeRef field_type(LLVMTypeRef type, unsigned field)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, field)
                                                       : LLVMGetElementType(type);
}

static LLVMValueRef extract(LLVMValueRef whole, unsigned field)
{
    return LLVMBuildExtractValue(ir_builder, whole, field, "");
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
static LLVMValueRef insert(LLVMValueRef whole, LLVMValueRef value, const unsigned *path,
                           unsigned length)
{
    if (length == 0)
        return value;
    value = insert(extract(whole, *path), value, path + 1, length - 1);
    return LLVMBuildInsertValue(ir_builder, whole, value, *path, "");
}

static void split(LLVMValueRef instruction)
{
    if (ir_is_access(instruction)) {
        parts_split_access(instruction);
    } else if (LLVMIsAExtractValueInst(instruction)) {
        const unsigned *path = LLVMGetIndices(instruction);
        LLVMValueRef value = parts_of_value(LLVMGetOperand(instruction, 0)).at[*path];
        for (unsigned i = 1; i < LLVMGetNumIndices(instruction); i++)
            value = extract(value, path[i]);
        ir_replace(instruction, value);
    } else if (LLVMIsAInsertValueInst(instruction)) {
        const unsigned *path = LLVMGetIndices(instruction);
        ir_values fields = parts_of_value(LLVMGetOperand(instruction, 0));
        fields.at[*path] = insert(fields.at[*path], LLVMGetOperand(instruction, 1), path + 1,
                                  LLVMGetNumIndices(instruction) - 1);
        parts_replace(instruction, fields);
    } else {
        parts_split_evenly(instruction);
    }
}

void spirv_split_aggregates(LLVMValueRef kernel)
{
    static const splitter fields = {is_aggregate, ir_part_count, field_type, extract, split};
    while (parts_split(kernel, &fields))
        continue;
}
