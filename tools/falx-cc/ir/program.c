#include "ir/program.h"

#include "support/memory.h"

#include <string.h>

#define KEEPS_LINES "falx.keeps_lines"
#define KEEPS_VARIABLES "falx.keeps_variables"
#define BODY "falx.body."
#define SUBROUTINE "falx-subroutine"

void cc_note_debugging(LLVMModuleRef module, cc_debugging debugging)
{
    if (debugging.keeps_lines)
        ir_mark_module(module, KEEPS_LINES);
    if (debugging.keeps_variables)
        ir_mark_module(module, KEEPS_VARIABLES);
}

cc_debugging cc_debugging_of(LLVMModuleRef module)
{
    return (cc_debugging){ir_module_has_mark(module, KEEPS_LINES),
                          ir_module_has_mark(module, KEEPS_VARIABLES)};
}

const char *cc_kernel_body_name(size_t index)
{
    return CC_FORMAT(BODY "%zu", index);
}

LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index)
{
    return LLVMGetNamedFunction(module, cc_kernel_body_name(index));
}

bool cc_is_kernel_body(LLVMValueRef function)
{
    return strncmp(ir_name(function), BODY, strlen(BODY)) == 0;
}

void cc_leave_front_end(LLVMValueRef function)
{
    static const char *const of_front_end[] = {"target-cpu", "target-features", "frame-pointer"};
    for (size_t i = 0; i < FX_COUNT(of_front_end); i++)
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, of_front_end[i]);
}

void cc_mark_subroutine(LLVMValueRef function)
{
    ir_keep_apart(function);
    ir_add_text_attribute(function, SUBROUTINE, "");
}

bool cc_is_subroutine(LLVMValueRef function)
{
    return ir_has_text_attribute(function, SUBROUTINE);
}

bool cc_calls_subroutine(LLVMValueRef instruction)
{
    return ir_calls_body(instruction) && cc_is_subroutine(LLVMGetCalledValue(instruction));
}

ir_values cc_list_subroutines(LLVMModuleRef module)
{
    ir_values list = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (cc_is_subroutine(at))
            ir_values_add(&list, at);
    return list;
}
