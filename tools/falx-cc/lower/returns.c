/* clang returns a struct as one value of LLVM's, which has only the bytes of its type's fields. A
 * union's type is that of one member, so what the others keep in its padding would be lost. */
#include "lower/lower.h"

#include "ir/ir.h"

#include <string.h>

static bool is_union(LLVMTypeRef type)
{
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    return name && strncmp(name, "union.", strlen("union.")) == 0;
}

/* Those with local pointers too, so that cc_lower_local_pointers meets each of them singly. */
static bool must_be_copied(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind &&
           (ir_type_holds(type, is_union) || ir_type_holds(type, ir_is_local_pointer));
}

bool cc_returns_need_lowering(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (must_be_copied(LLVMGetReturnType(LLVMGlobalGetValueType(at))))
            return true;
    return false;
}

/* Turns each store of the value, or of a field of it, into a copy of its bytes. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the struct in the source.
static void copy_to_stores(LLVMModuleRef module, LLVMValueRef value, LLVMValueRef bytes)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    ir_values users = ir_users(value);
    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef user = users.at[i];
        LLVMPositionBuilderBefore(ir_builder, user);
        if (LLVMIsAStoreInst(user)) {
            LLVMBuildMemCpy(ir_builder, ir_address(user), LLVMGetAlignment(user), bytes, 1,
                            ir_int(ir_i64, ir_size_of(module, type)));
            LLVMInstructionEraseFromParent(user);
        } else if (LLVMIsAExtractValueInst(user) && LLVMGetNumIndices(user) == 1) {
            size_t offset = ir_offset_of(module, type, *LLVMGetIndices(user));
            copy_to_stores(module, user, ir_offset(bytes, ir_int(ir_i64, offset)));
        }
    }
    /* Even an unused load would tell LLVM to move those bytes as the fields' types. */
    if (!LLVMGetFirstUse(value))
        LLVMInstructionEraseFromParent(value);
}

void cc_lower_returns(LLVMValueRef function)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    ir_values all = ir_instructions(function), loads = {0};
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsALoadInst(all.at[i]) && must_be_copied(LLVMTypeOf(all.at[i])))
            ir_values_add(&loads, all.at[i]);
    for (size_t i = 0; i < loads.count; i++) {
        /* The callee's variable is dead by the time of the caller's stores. */
        LLVMValueRef load = loads.at[i];
        ir_position_at_start(function);
        LLVMValueRef copy = LLVMBuildAlloca(ir_builder, LLVMTypeOf(load), "");
        LLVMPositionBuilderBefore(ir_builder, load);
        LLVMBuildMemCpy(ir_builder, copy, LLVMGetAlignment(copy), ir_address(load),
                        LLVMGetAlignment(load),
                        ir_int(ir_i64, ir_size_of(module, LLVMTypeOf(load))));
        copy_to_stores(module, load, copy);
    }
}
