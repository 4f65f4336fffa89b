/* The layout of types, and moving variables. */
#include "ir/ir.h"

#include "support/memory.h"

bool ir_is_local_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetPointerAddressSpace(type) == IR_LOCAL_SPACE;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type in the source.
bool ir_type_holds(LLVMTypeRef type, bool (*is_wanted)(LLVMTypeRef))
{
    if (is_wanted(type))
        return true;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return ir_type_holds(LLVMGetElementType(type), is_wanted);
    for (unsigned i = 0; LLVMGetTypeKind(type) == LLVMStructTypeKind && i < ir_part_count(type);
         i++)
        if (ir_type_holds(LLVMStructGetTypeAtIndex(type, i), is_wanted))
            return true;
    return false;
}

size_t ir_part_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
    default: return 0;
    }
}

size_t ir_offset_of(LLVMModuleRef module, LLVMTypeRef type, unsigned part)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind
               ? LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type, part)
               : part * ir_size_of(module, LLVMGetElementType(type));
}

bool ir_is_null(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMAddrSpaceCast)
        value = LLVMGetOperand(value, 0);
    return LLVMIsNull(value);
}

ir_values ir_variables(LLVMModuleRef module)
{
    ir_values list = {0};
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        ir_values_add(&list, at);
    return list;
}

ir_values ir_private_variables(LLVMValueRef function)
{
    ir_values all = ir_instructions(function), list = {0};
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAAllocaInst(all.at[i]))
            ir_values_add(&list, all.at[i]);
    return list;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the initialiser in the source.
void ir_list_variables_in(LLVMValueRef constant, ir_values *list)
{
    if (!LLVMIsAGlobalVariable(constant)) {
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
            ir_list_variables_in(LLVMGetOperand(constant, i), list);
        return;
    }
    if (!ir_values_have(list, constant))
        ir_values_add(list, constant);
}

typedef struct mapping {
    ir_variable_mapper *map;
    void *context;
    ir_values variables, addresses;
} mapping;

static LLVMValueRef address_of(mapping *known, LLVMValueRef variable)
{
    for (size_t i = 0; i < known->variables.count; i++)
        if (known->variables.at[i] == variable)
            return known->addresses.at[i];
    LLVMValueRef address = known->map(variable, known->context);
    ir_values_add(&known->variables, variable);
    ir_values_add(&known->addresses, address);
    return address;
}

/* Builds anew a constant that mentions a variable that moves. Others come back as they are. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression in the source.
static LLVMValueRef relocate(mapping *known, LLVMValueRef value)
{
    if (LLVMIsAGlobalVariable(value))
        return address_of(known, value);
    if (!LLVMIsAConstantExpr(value))
        return value;

    unsigned count = (unsigned)LLVMGetNumOperands(value);
    LLVMValueRef *operands = CC_NEW(count, LLVMValueRef);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = relocate(known, LLVMGetOperand(value, i));
        changed |= operands[i] != LLVMGetOperand(value, i);
    }
    if (!changed)
        return value;
    LLVMOpcode opcode = LLVMGetConstOpcode(value);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(ir_builder, LLVMGetGEPSourceElementType(value), operands[0],
                             operands + 1, count - 1, "");
    if (count == 1)
        return LLVMBuildCast(ir_builder, opcode, operands[0], LLVMTypeOf(value), "");
    return LLVMBuildBinOp(ir_builder, opcode, operands[0], operands[1], "");
}

void ir_map_variables(LLVMValueRef function, ir_variable_mapper *map, void *context)
{
    mapping known = {map, context};
    ir_values all = ir_instructions(function);
    ir_position_at_start(function);
    for (size_t i = 0; i < all.count; i++) {
        for (unsigned o = 0; o < (unsigned)LLVMGetNumOperands(all.at[i]); o++) {
            LLVMValueRef operand = LLVMGetOperand(all.at[i], o);
            LLVMValueRef relocated = relocate(&known, operand);
            if (relocated != operand)
                LLVMSetOperand(all.at[i], o, relocated);
        }
    }
}

static LLVMValueRef hide(LLVMValueRef variable, void *unused)
{
    (void)unused;
    return LLVMBuildFreeze(ir_builder, variable, "");
}

void ir_hide_variables(LLVMValueRef function)
{
    ir_map_variables(function, hide, NULL);
}

void ir_show_variables(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAFreezeInst(all.at[i]) && LLVMIsAGlobalVariable(LLVMGetOperand(all.at[i], 0)))
            ir_replace(all.at[i], LLVMGetOperand(all.at[i], 0));
}

void ir_move_private_variable(LLVMValueRef variable, LLVMValueRef address)
{
    ir_values users = ir_users(variable);
    for (size_t i = 0; i < users.count; i++)
        if (ir_marks_lifetime(users.at[i]))
            LLVMInstructionEraseFromParent(users.at[i]);
    ir_replace(variable, address);
}

LLVMValueRef ir_bytes_to_alignment(LLVMValueRef address, size_t alignment)
{
    LLVMValueRef negated =
        LLVMBuildNeg(ir_builder, LLVMBuildPtrToInt(ir_builder, address, ir_i64, ""), "");
    return LLVMBuildAnd(ir_builder, negated, ir_int(ir_i64, alignment - 1), "");
}

LLVMValueRef ir_load_as_integer(LLVMValueRef load)
{
    LLVMValueRef integer = LLVMBuildLoad2(ir_builder, ir_i64, ir_address(load), "");
    LLVMSetAlignment(integer, LLVMGetAlignment(load));
    LLVMSetVolatile(integer, LLVMGetVolatile(load));
    return integer;
}

bool cc_is_only_read(LLVMValueRef pointer)
{
    ir_values derived = {0};
    ir_values_add(&derived, pointer);
    for (size_t i = 0; i < derived.count; i++) {
        ir_values users = ir_users(derived.at[i]);
        for (size_t u = 0; u < users.count; u++) {
            LLVMValueRef user = users.at[u];
            bool is_copied_from =
                LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 0) != derived.at[i];
            if (LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) || is_copied_from ||
                ir_marks_lifetime(user))
                continue;
            if (!LLVMIsAGetElementPtrInst(user) && !LLVMIsAAddrSpaceCastInst(user) &&
                !LLVMIsAPHINode(user) && !LLVMIsASelectInst(user))
                return false;
            if (!ir_values_have(&derived, user))
                ir_values_add(&derived, user);
        }
    }
    return true;
}
