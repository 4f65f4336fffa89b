#include "ir/program.h"

#include "support/memory.h"

#define SUBROUTINE "falx-subroutine"

const char *cc_kernel_body_name(size_t index)
{
    return CC_FORMAT("falx.body.%zu", index);
}

LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index)
{
    return LLVMGetNamedFunction(module, cc_kernel_body_name(index));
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
