/* In the language a `local` pointer takes 8 bytes, and zeroed memory holds null. On a GPU it may
 * have 4, and 0 is the address of a variable. So in memory it becomes a 64-bit integer: the address
 * with its 32nd bit flipped. Null is the address that has only this bit, which no variable has. */
#include "lower/lower.h"

#include "ir/ir.h"
#include "support/memory.h"

#define NULL_ADDRESS 0x80000000

static bool holds_pointer(LLVMTypeRef type)
{
    return ir_type_holds(type, ir_is_local_pointer);
}

/* Such a variable ends in a register. */
static bool is_pointer_variable(LLVMValueRef address)
{
    return LLVMIsAAllocaInst(address) && ir_is_local_pointer(LLVMGetAllocatedType(address));
}

static bool depends_on_pointers_in_memory(LLVMValueRef instruction)
{
    if (ir_is_access(instruction))
        return holds_pointer(ir_accessed_type(instruction)) &&
               !is_pointer_variable(ir_address(instruction));
    if (LLVMIsAAllocaInst(instruction))
        return holds_pointer(LLVMGetAllocatedType(instruction)) &&
               !is_pointer_variable(instruction);
    return LLVMIsAGetElementPtrInst(instruction) &&
           holds_pointer(LLVMGetGEPSourceElementType(instruction));
}

bool cc_local_pointers_need_lowering(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (holds_pointer(LLVMGlobalGetValueType(at)))
            return true;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values all = ir_instructions(at);
        for (size_t i = 0; i < all.count; i++)
            if (depends_on_pointers_in_memory(all.at[i]))
                return true;
    }
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
static LLVMTypeRef with_integers(LLVMTypeRef type)
{
    if (!holds_pointer(type))
        return type;
    if (ir_is_local_pointer(type))
        return ir_i64;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(with_integers(LLVMGetElementType(type)), LLVMGetArrayLength2(type));
    unsigned count = LLVMCountStructElementTypes(type);
    LLVMTypeRef *fields = CC_NEW(count, LLVMTypeRef);
    for (unsigned i = 0; i < count; i++)
        fields[i] = with_integers(LLVMStructGetTypeAtIndex(type, i));
    return LLVMStructTypeInContext(ir_context, fields, count, LLVMIsPackedStruct(type));
}

static LLVMValueRef flip(LLVMValueRef integer, LLVMTypeRef result)
{
    LLVMValueRef low = LLVMBuildIntCast2(ir_builder, integer, ir_i32, false, "");
    low = LLVMBuildXor(ir_builder, low, ir_int(ir_i32, NULL_ADDRESS), "");
    return LLVMBuildIntCast2(ir_builder, low, result, false, "");
}

static LLVMValueRef to_integer(LLVMValueRef pointer, LLVMTypeRef result)
{
    return flip(LLVMBuildPtrToInt(ir_builder, pointer, ir_i64, ""), result);
}

static LLVMValueRef to_pointer(LLVMValueRef integer)
{
    return LLVMBuildIntToPtr(ir_builder, flip(integer, ir_i64),
                             LLVMPointerTypeInContext(ir_context, IR_LOCAL_SPACE), "");
}

static void lower_constant_operands(LLVMValueRef instruction)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!ir_is_local_pointer(LLVMTypeOf(operand)))
            continue;
        if (ir_is_null(operand))
            LLVMSetOperand(instruction, i, to_pointer(ir_int(ir_i64, 0)));
        else if (LLVMIsAConstantExpr(operand) && LLVMGetConstOpcode(operand) == LLVMIntToPtr)
            LLVMSetOperand(instruction, i, to_pointer(LLVMGetOperand(operand, 0)));
    }
}

static void lower_access(LLVMValueRef access)
{
    if (LLVMIsAStoreInst(access)) {
        LLVMSetOperand(access, 0, to_integer(LLVMGetOperand(access, 0), ir_i64));
        return;
    }
    ir_replace(access, to_pointer(ir_load_as_integer(access)));
}

static void lower_element_address(LLVMValueRef address)
{
    unsigned count = ir_operand_count(address) - 1;
    LLVMValueRef *indices = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMGetOperand(address, 1 + i);
    ir_replace(address,
               LLVMBuildGEPWithNoWrapFlags(
                   ir_builder, with_integers(LLVMGetGEPSourceElementType(address)),
                   LLVMGetOperand(address, 0), indices, count, "", LLVMGEPGetNoWrapFlags(address)));
}

static void lower(LLVMValueRef at)
{
    if (ir_is_access(at) && ir_is_local_pointer(ir_accessed_type(at))) {
        lower_access(at);
    } else if (LLVMIsAPtrToIntInst(at) && ir_is_local_pointer(LLVMTypeOf(LLVMGetOperand(at, 0)))) {
        ir_replace(at, to_integer(LLVMGetOperand(at, 0), LLVMTypeOf(at)));
    } else if (LLVMIsAIntToPtrInst(at) && ir_is_local_pointer(LLVMTypeOf(at))) {
        ir_replace(at, to_pointer(LLVMGetOperand(at, 0)));
    } else if (LLVMIsAGetElementPtrInst(at) && holds_pointer(LLVMGetGEPSourceElementType(at))) {
        lower_element_address(at);
    } else if (LLVMIsAAllocaInst(at) && holds_pointer(LLVMGetAllocatedType(at))) {
        LLVMValueRef slot = LLVMBuildArrayAlloca(
            ir_builder, with_integers(LLVMGetAllocatedType(at)), LLVMGetOperand(at, 0), "");
        LLVMSetAlignment(slot, LLVMGetAlignment(at));
        ir_replace(at, slot);
    }
}

void cc_lower_local_pointers(LLVMValueRef function)
{
    ir_hide_variables(function);
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, all.at[i]);
        lower_constant_operands(all.at[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, all.at[i]);
        lower(all.at[i]);
    }
    ir_show_variables(function);
}
