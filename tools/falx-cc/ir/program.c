#include "ir/program.h"

#include "support/memory.h"

const char *cc_kernel_body_name(size_t index)
{
    return CC_FORMAT("falx.body.%zu", index);
}

LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index)
{
    return LLVMGetNamedFunction(module, cc_kernel_body_name(index));
}
