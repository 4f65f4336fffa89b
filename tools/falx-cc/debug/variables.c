/* Keeps variables where a debugger finds them. A *pin* is a call that is given a variable's
 * address, so that no pass takes the variable apart or drops it. */
#include "debug/debug.h"

#include "support/memory.h"

#include <string.h>

#define PIN "falx.pin"

enum {
    DW_ATE_UNSIGNED = 0x08,
    DW_OP_DEREF = 0x06,
    ID_BITS = 3 * 64
};

typedef struct declarer {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef plain; /* the expression for a variable that lies at its address */
} declarer;

static declarer declarer_for(LLVMModuleRef module)
{
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    return (declarer){builder, LLVMDIBuilderCreateExpression(builder, NULL, 0)};
}

static LLVMValueRef pin(LLVMValueRef address)
{
    return ir_call_named(PIN, ir_void, &address, 1);
}

/* At the builder's position. */
static void declare(const declarer *with, debug_declaration one)
{
    LLVMValueRef call = pin(one.address);
    LLVMDIBuilderInsertDeclareRecordBefore(with->builder, one.address, one.variable, one.expression,
                                           one.location, call);
}

static bool is_only_loaded_and_stored(LLVMValueRef variable, ir_values users)
{
    for (size_t i = 0; i < users.count; i++)
        if (!ir_marks_lifetime(users.at[i]) &&
            !(ir_is_access(users.at[i]) && ir_address(users.at[i]) == variable &&
              ir_accessed_type(users.at[i]) == LLVMGetAllocatedType(variable)))
            return false;
    return true;
}

/* Passes must still see where a pointer comes from: for its address space, for its bounds, or as
 * printf's format. So the code reads a copy, and only writes the variable. */
static void read_from_copy(LLVMValueRef variable)
{
    ir_values users = ir_users(variable);
    if (LLVMGetTypeKind(LLVMGetAllocatedType(variable)) != LLVMPointerTypeKind ||
        !is_only_loaded_and_stored(variable, users))
        return;
    LLVMPositionBuilderBefore(ir_builder, variable);
    LLVMValueRef copy = LLVMBuildAlloca(ir_builder, LLVMGetAllocatedType(variable), "");
    for (size_t i = 0; i < users.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, users.at[i]);
        if (LLVMIsALoadInst(users.at[i]))
            LLVMSetOperand(users.at[i], 0, copy);
        else if (LLVMIsAStoreInst(users.at[i]))
            LLVMBuildStore(ir_builder, LLVMGetOperand(users.at[i], 0), copy);
    }
}

/* Its callee has to be inlined, and so can have no address. */
static bool points_to_function(LLVMMetadataRef variable)
{
    LLVMValueRef type = debug_operand(debug_node(variable), DEBUG_TYPE_OF_VARIABLE);
    while (debug_is_of_kind(type, LLVMDIDerivedTypeMetadataKind))
        type = debug_operand(type, DEBUG_BASE_TYPE);
    return debug_tag(type) == DEBUG_FUNCTION_TYPE;
}

static LLVMValueRef after_variables(LLVMValueRef function)
{
    LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(at))
        at = LLVMGetNextInstruction(at);
    return at;
}

static void pin_declared(LLVMValueRef function)
{
    for (const debug_declaration *one = debug_list_declarations(function); one->address; one++) {
        if (!(LLVMIsAAllocaInst(one->address) || LLVMIsAArgument(one->address)) ||
            points_to_function(one->variable))
            continue;
        if (LLVMIsAAllocaInst(one->address))
            read_from_copy(one->address);
        ir_values users = ir_users(one->address);
        for (size_t i = 0; i < users.count; i++)
            if (ir_is_access(users.at[i]) && ir_address(users.at[i]) == one->address)
                LLVMSetVolatile(users.at[i], true);
        LLVMPositionBuilderBefore(ir_builder, LLVMIsAArgument(one->address)
                                                  ? after_variables(function)
                                                  : LLVMGetNextInstruction(one->address));
        LLVMSetCurrentDebugLocation2(ir_builder, NULL);
        pin(one->address);
    }
}

static LLVMMetadataRef describe_ids(LLVMDIBuilderRef builder)
{
    static const char *const names[] = {"global_id", "local_id", "group_id"};
    LLVMMetadataRef three = LLVMDIBuilderGetOrCreateSubrange(builder, 0, 3), fields[3];
    LLVMMetadataRef id = LLVMDIBuilderCreateArrayType(
        builder, ID_BITS, 0,
        LLVMDIBuilderCreateBasicType(builder, "size_t", strlen("size_t"), 64, DW_ATE_UNSIGNED,
                                     LLVMDIFlagZero),
        &three, 1);
    for (size_t i = 0; i < FX_COUNT(names); i++)
        fields[i] = LLVMDIBuilderCreateMemberType(builder, NULL, names[i], strlen(names[i]), NULL,
                                                  0, ID_BITS, 0, i * ID_BITS, LLVMDIFlagZero, id);
    return LLVMDIBuilderCreateStructType(builder, NULL, "", 0, NULL, 0, FX_COUNT(names) * ID_BITS,
                                         0, LLVMDIFlagZero, NULL, fields, FX_COUNT(fields), 0, NULL,
                                         "", 0);
}

/* Leaves the builder where the variable is to be set. */
static LLVMValueRef add_variable(const declarer *with, LLVMValueRef function, LLVMMetadataRef scope,
                                 const char *name, LLVMMetadataRef described, LLVMTypeRef type)
{
    ir_position_at_start(function);
    LLVMSetCurrentDebugLocation2(ir_builder, NULL);
    LLVMValueRef address = LLVMBuildAlloca(ir_builder, type, "");
    LLVMMetadataRef variable =
        LLVMDIBuilderCreateAutoVariable(with->builder, scope, name, strlen(name),
                                        LLVMDIScopeGetFile(scope), 0, described, false, 0, 0);
    declare(with,
            (debug_declaration){address, variable, with->plain,
                                LLVMDIBuilderCreateDebugLocation(ir_context, 0, 0, scope, NULL)});
    return address;
}

/* To clang a `local` array is static, but each thread has its own. So it becomes a reference. */
static void refer_to_local_arrays(const declarer *with, LLVMValueRef function,
                                  LLVMMetadataRef subprogram)
{
    ir_values variables = ir_variables(LLVMGetGlobalParent(function));
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef array = variables.at[i], node = debug_global_variable(array);
        if (!node || !ir_is_local_pointer(LLVMTypeOf(array)) ||
            LLVMDIVariableGetScope(LLVMValueAsMetadata(node)) != subprogram)
            continue;
        LLVMMetadataRef reference = LLVMDIBuilderCreateReferenceType(
            with->builder, DEBUG_REFERENCE,
            LLVMValueAsMetadata(debug_operand(node, DEBUG_TYPE_OF_VARIABLE)));
        LLVMValueRef address =
            add_variable(with, function, subprogram, debug_text(node, DEBUG_NAME_OF_VARIABLE),
                         reference, LLVMTypeOf(array));
        LLVMBuildStore(ir_builder, array, address);
        LLVMReplaceMDNodeOperandWith(node, DEBUG_NAME_OF_VARIABLE, NULL);
    }
}

/* NULL if it has no line of the user's. */
static LLVMMetadataRef find_subprogram(LLVMValueRef function)
{
    LLVMMetadataRef location = debug_location_near(after_variables(function));
    LLVMValueRef scope = debug_node(location ? LLVMDILocationGetScope(location) : NULL);
    while (scope && !debug_is_of_kind(scope, LLVMDISubprogramMetadataKind))
        scope = debug_operand(scope, DEBUG_SCOPE);
    return scope ? LLVMValueAsMetadata(scope) : NULL;
}

void debug_pin_variables(LLVMModuleRef module)
{
    const declarer with = declarer_for(module);
    LLVMMetadataRef ids = describe_ids(with.builder);
    ir_values functions = ir_functions(module);
    for (size_t i = 0; i < functions.count; i++) {
        LLVMValueRef function = functions.at[i];
        LLVMMetadataRef subprogram = find_subprogram(function);
        if (!subprogram)
            continue;
        pin_declared(function);
        refer_to_local_arrays(&with, function, subprogram);
        LLVMValueRef work_item =
            add_variable(&with, function, subprogram, "work_item", ids, LLVMArrayType2(ir_i64, 9));
        ir_call_named(DEBUG_WORK_ITEM, ir_void, &work_item, 1);
    }
}

void debug_declare_in_copy(const debug_declaration *variables, ir_copy *copy)
{
    const declarer with = declarer_for(LLVMGetGlobalParent(copy->function));
    for (; variables->address; variables++) {
        debug_declaration one = *variables;
        LLVMBasicBlockRef home =
            LLVMIsAInstruction(one.address) ? LLVMGetInstructionParent(one.address) : NULL;
        if (!home || LLVMGetPreviousBasicBlock(home))
            continue;
        one.address = ir_copy_of(copy, one.address);
        LLVMPositionBuilderBefore(
            ir_builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(copy->function)));
        declare(&with, one);
    }
}

/* An address in a register is known only until its last use, and one on the stack throughout. */
static void keep_addresses(LLVMValueRef function)
{
    const declarer with = declarer_for(LLVMGetGlobalParent(function));
    LLVMMetadataRef indirect =
        LLVMDIBuilderCreateExpression(with.builder, (uint64_t[]){DW_OP_DEREF}, 1);
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(function);
    ir_values kept = {0};
    for (const debug_declaration *one = debug_list_declarations(function); one->address; one++) {
        LLVMValueRef address = one->address;
        if (one->expression != with.plain || LLVMIsAAllocaInst(address) ||
            (LLVMIsAInstruction(address) && LLVMGetInstructionParent(address) != start) ||
            ir_values_have(&kept, address))
            continue;
        ir_values_add(&kept, address);
        LLVMPositionBuilderBefore(ir_builder, LLVMIsAArgument(address)
                                                  ? LLVMGetFirstInstruction(start)
                                                  : LLVMGetNextInstruction(address));
        LLVMSetCurrentDebugLocation2(ir_builder, NULL);
        LLVMValueRef slot = LLVMBuildAlloca(ir_builder, LLVMTypeOf(address), "");
        LLVMSetVolatile(LLVMBuildStore(ir_builder, address, slot), true);
        declare(&with, (debug_declaration){slot, one->variable, indirect, one->location});
    }
}

void debug_unpin_variables(LLVMValueRef function)
{
    keep_addresses(function);
    ir_erase_calls(function, PIN);
}
