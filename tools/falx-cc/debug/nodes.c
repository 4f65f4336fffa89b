/* Reads debug information. */
#include "debug/debug.h"

#include "support/memory.h"

#include <string.h>

LLVMValueRef debug_node(LLVMMetadataRef metadata)
{
    return metadata ? LLVMMetadataAsValue(ir_context, metadata) : NULL;
}

ir_values debug_operands(LLVMValueRef node)
{
    size_t count = node && LLVMIsAMDNode(node) ? LLVMGetMDNodeNumOperands(node) : 0;
    ir_values operands = {CC_NEW(count + 1, LLVMValueRef), count};
    if (count > 0)
        LLVMGetMDNodeOperands(node, operands.at);
    return operands;
}

LLVMValueRef debug_operand(LLVMValueRef node, size_t index)
{
    ir_values operands = debug_operands(node);
    return index < operands.count ? operands.at[index] : NULL;
}

const char *debug_text(LLVMValueRef node, size_t index)
{
    unsigned length = 0;
    LLVMValueRef operand = debug_operand(node, index);
    const char *text = operand ? LLVMGetMDString(operand, &length) : "";
    return CC_FORMAT("%.*s", (int)length, text);
}

unsigned debug_tag(LLVMValueRef node)
{
    return node ? LLVMGetDINodeTag(LLVMValueAsMetadata(node)) : 0;
}

bool debug_is_of_kind(LLVMValueRef node, LLVMMetadataKind kind)
{
    return node && LLVMGetMetadataKind(LLVMValueAsMetadata(node)) == kind;
}

LLVMValueRef debug_plain_type(LLVMValueRef type)
{
    for (unsigned tag; (tag = debug_tag(type)) == DEBUG_TYPEDEF || tag == DEBUG_CONST ||
                       tag == DEBUG_VOLATILE || tag == DEBUG_ARRAY;)
        type = debug_operand(type, DEBUG_BASE_TYPE);
    return type;
}

LLVMValueRef debug_global_variable(LLVMValueRef variable)
{
    LLVMValueRef node = NULL;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == ir_metadata_kind("dbg"))
            node = debug_node(LLVMDIGlobalVariableExpressionGetVariable(
                LLVMValueMetadataEntriesGetMetadata(entries, i)));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

const char *debug_file_of(LLVMMetadataRef scope)
{
    unsigned length = 0;
    LLVMMetadataRef file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    const char *path = file ? LLVMDIFileGetFilename(file, &length) : "";
    return CC_FORMAT("%.*s", (int)length, path);
}

LLVMMetadataRef debug_location_near(LLVMValueRef instruction)
{
    LLVMMetadataRef location = NULL;
    for (; instruction && !(location && LLVMDILocationGetLine(location));
         instruction = LLVMGetNextInstruction(instruction))
        location = LLVMInstructionGetDebugLoc(instruction);
    return location;
}

bool debug_is_of_falx(const char *path)
{
    return strstr(path, "/falx/sycl/") || strstr(path, "/falx/opt-in/");
}

bool debug_is_of_library(const char *path)
{
    return debug_is_of_falx(path) || strstr(path, "/include/c++/");
}

debug_declaration *debug_list_declarations(LLVMValueRef function)
{
    fx_buffer list = {0};
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        for (LLVMDbgRecordRef at = LLVMGetFirstDbgRecord(all.at[i]); at;
             at = LLVMGetNextDbgRecord(at)) {
            if (LLVMDbgRecordGetKind(at) != LLVMDbgRecordDeclare)
                continue;
            debug_declaration one = {
                LLVMDbgVariableRecordGetValue(at, 0), LLVMDbgVariableRecordGetVariable(at),
                LLVMDbgVariableRecordGetExpression(at), LLVMDbgRecordGetDebugLoc(at)};
            if (one.address && !LLVMIsConstant(one.address))
                fx_buffer_append(&list, &one, sizeof one);
        }
    }
    fx_buffer_append(&list, &(debug_declaration){0}, sizeof(debug_declaration));
    debug_declaration *kept =
        cc_allocated(list.failed ? NULL : fx_arena_copy(&cc_arena, list.data, list.size));
    fx_buffer_free(&list);
    return kept;
}
