/* LLVM 22 gives the addresses in an initialiser wrong types, and SPIR-V has no way to write data
 * that points to itself. So all such data and its targets become one block of bytes, and in memory
 * a `constant` pointer is its distance from that block's start, where nothing lies. */
#include "target/spirv_data.h"

#include "ir/ir.h"
#include "lower/lower.h"
#include "support/errors.h"
#include "support/memory.h"

enum {
    CONSTANT_SPACE = 2
};

typedef struct block {
    LLVMModuleRef module;
    ir_values variables;
    size_t *offsets;
} block;

static bool is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

static bool is_constant_pointer(LLVMTypeRef type)
{
    return is_pointer(type) && LLVMGetPointerAddressSpace(type) == CONSTANT_SPACE;
}

/* clang writes an address as a variable and a number of bytes. */
static uint64_t distance_of(LLVMValueRef address, void *context)
{
    const block *data = context;
    uint64_t bytes = 0;
    while (LLVMIsAConstantExpr(address) && LLVMGetConstOpcode(address) == LLVMGetElementPtr &&
           LLVMGetGEPSourceElementType(address) == ir_i8) {
        bytes += (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(address, 1));
        address = LLVMGetOperand(address, 0);
    }
    for (size_t i = 0; i < data->variables.count; i++)
        if (data->variables.at[i] == address)
            return data->offsets[i] + bytes;
    cc_reject("on the target spirv, constant data cannot hold an address as an integer; make the "
              "field a pointer");
}

static LLVMValueRef merge(block *data)
{
    size_t size = 1, alignment = sizeof(uint64_t);
    data->offsets = CC_NEW(data->variables.count, size_t);
    for (size_t i = 0; i < data->variables.count; i++) {
        LLVMValueRef variable = data->variables.at[i];
        size_t own =
            LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(data->module), variable);
        alignment = fx_max(alignment, own);
        data->offsets[i] = fx_align_up(size, own);
        size = data->offsets[i] + ir_size_of(data->module, LLVMGlobalGetValueType(variable));
    }
    /* An initialiser has at most 65,532 elements, so these are words. */
    size = fx_align_up(size, sizeof(uint64_t));
    char *bytes = CC_NEW(size, char);
    for (size_t i = 0; i < data->variables.count; i++)
        cc_write_data(data->variables.at[i], bytes + data->offsets[i], distance_of, data);
    LLVMValueRef contents = LLVMConstDataArray(ir_i64, bytes, size);
    LLVMValueRef start = LLVMAddGlobalInAddressSpace(data->module, LLVMTypeOf(contents),
                                                     "falx.data", CONSTANT_SPACE);
    LLVMSetInitializer(start, contents);
    LLVMSetGlobalConstant(start, true);
    LLVMSetLinkage(start, LLVMInternalLinkage);
    LLVMSetAlignment(start, (unsigned)alignment);
    for (size_t i = 0; i < data->variables.count; i++) {
        LLVMValueRef offset = ir_int(ir_i64, data->offsets[i]);
        LLVMReplaceAllUsesWith(data->variables.at[i], LLVMConstGEP2(ir_i8, start, &offset, 1));
        LLVMDeleteGlobal(data->variables.at[i]);
    }
    return start;
}

static LLVMValueRef unless_zero(LLVMValueRef number, LLVMOpcode opcode, LLVMValueRef start)
{
    LLVMValueRef zero = ir_int(ir_i64, 0), base = LLVMBuildPtrToInt(ir_builder, start, ir_i64, "");
    return LLVMBuildSelect(ir_builder, LLVMBuildICmp(ir_builder, LLVMIntEQ, number, zero, ""), zero,
                           LLVMBuildBinOp(ir_builder, opcode, number, base, ""), "");
}

static void lower_access(LLVMValueRef access, LLVMValueRef start)
{
    LLVMPositionBuilderBefore(ir_builder, access);
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef pointer = LLVMGetOperand(access, 0);
        LLVMValueRef address = ir_is_null(pointer)
                                   ? ir_int(ir_i64, 0)
                                   : LLVMBuildPtrToInt(ir_builder, pointer, ir_i64, "");
        LLVMSetOperand(access, 0, unless_zero(address, LLVMSub, start));
        return;
    }
    LLVMValueRef distance = ir_load_as_integer(access);
    ir_replace(access, LLVMBuildIntToPtr(ir_builder, unless_zero(distance, LLVMAdd, start),
                                         LLVMTypeOf(access), ""));
}

static ir_values list_variables(LLVMModuleRef module)
{
    ir_values found = {0};
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at)) {
        if (!is_constant_pointer(LLVMTypeOf(at)) || LLVMIsDeclaration(at))
            continue;
        ir_values targets = {0};
        ir_list_variables_in(LLVMGetInitializer(at), &targets);
        if (targets.count > 0 || ir_type_holds(LLVMGlobalGetValueType(at), is_pointer)) {
            ir_list_variables_in(at, &found);
            ir_list_variables_in(LLVMGetInitializer(at), &found);
        }
    }
    for (size_t i = 0; i < found.count; i++)
        if (LLVMIsDeclaration(found.at[i]))
            cc_reject("'%s' is used but not defined", ir_name(found.at[i]));
    return found;
}

void spirv_lower_addresses_in_data(LLVMModuleRef module)
{
    block data = {module, list_variables(module)};
    if (data.variables.count == 0)
        return;
    LLVMValueRef start = merge(&data);
    ir_run_passes(module, NULL, "function(mem2reg)");
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values all = ir_instructions(at);
        for (size_t i = 0; i < all.count; i++)
            if (ir_is_access(all.at[i]) && is_constant_pointer(ir_accessed_type(all.at[i])))
                lower_access(all.at[i], start);
    }
}
