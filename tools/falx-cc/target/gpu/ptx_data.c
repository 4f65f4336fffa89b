/* Addresses in PTX's constant data. An initialiser may name only what is declared above it. LLVM
 * writes no declaration ahead of a definition, and so refuses data that points to itself. It is
 * shown an undefined twin instead, whose name is corrected in the text. */
#include "target/gpu/ptx.h"

#include "ir/ir.h"
#include "support/memory.h"

#include <string.h>

#define TWIN "$twin"

ir_values ptx_targets_of(LLVMValueRef variable)
{
    ir_values targets = {0};
    if (!LLVMIsDeclaration(variable) && LLVMGetLinkage(variable) != LLVMAppendingLinkage)
        ir_list_variables_in(LLVMGetInitializer(variable), &targets);
    return targets;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the initialiser in the source.
static bool is_unaligned(LLVMModuleRef module, LLVMValueRef constant, size_t offset)
{
    if (LLVMIsAGlobalVariable(constant) || LLVMIsAConstantExpr(constant))
        return offset % sizeof(uint64_t) != 0;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
        if (is_unaligned(module, LLVMGetOperand(constant, i),
                         offset + ir_offset_of(module, LLVMTypeOf(constant), i)))
            return true;
    return false;
}

bool ptx_has_unaligned_address(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (ptx_targets_of(at).count > 0 &&
            (ir_size_of(module, LLVMGlobalGetValueType(at)) % sizeof(uint64_t) != 0 ||
             is_unaligned(module, LLVMGetInitializer(at), 0)))
            return true;
    return false;
}

static bool leads_to_itself(LLVMValueRef variable)
{
    ir_values reached = ptx_targets_of(variable);
    for (size_t i = 0; i < reached.count; i++) {
        if (reached.at[i] == variable)
            return true;
        if (!LLVMIsDeclaration(reached.at[i]))
            ir_list_variables_in(LLVMGetInitializer(reached.at[i]), &reached);
    }
    return false;
}

void ptx_break_cycles(LLVMModuleRef module)
{
    ir_values variables = ir_variables(module);
    for (size_t i = 0; i < variables.count; i++) {
        LLVMValueRef variable = variables.at[i];
        if (!leads_to_itself(variable))
            continue;
        ir_rename(variable, CC_FORMAT("falx$cycle%zu", i));
        LLVMValueRef twin =
            LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(variable),
                                        CC_FORMAT("%s" TWIN, ir_name(variable)), IR_GLOBAL_SPACE);
        LLVMSetAlignment(twin, LLVMGetAlignment(variable));
        LLVMReplaceAllUsesWith(variable, twin);
        /* Only a visible variable can be declared ahead. */
        LLVMSetLinkage(variable, LLVMExternalLinkage);
    }
}

/* These variables are the only visible ones, and their twins the only undefined global ones. */
fx_buffer ptx_restore_cycles(const char *text)
{
    static const char definition[] = "\n.visible .global", declaration[] = "\n.extern .global";
    fx_buffer declared = {0}, restored = {0};
    const char *at = strstr(text, declaration);
    fx_buffer_append(&declared, text, at ? (size_t)(at - text) : strlen(text));
    for (const char *line = text; at && (line = strstr(line, definition));) {
        line += strlen(definition);
        fx_buffer_format(&declared, "%s%.*s;", declaration, (int)strcspn(line, "=") - 1, line);
    }
    for (size_t length; at && *at; at += length) {
        length = 1 + strcspn(at + 1, "\n");
        if (strncmp(at, declaration, strlen(declaration)) != 0)
            fx_buffer_append(&declared, at, length);
    }
    at = cc_allocated(declared.failed ? NULL : declared.data);
    for (const char *twin; (twin = strstr(at, TWIN)); at = twin + strlen(TWIN))
        fx_buffer_append(&restored, at, (size_t)(twin - at));
    fx_buffer_append(&restored, at, strlen(at));
    cc_allocated(restored.failed ? NULL : restored.data);
    return restored;
}
