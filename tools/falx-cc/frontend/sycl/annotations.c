/* What the SYCL headers and falx-c++ say about functions through clang's `annotate`. */
#include "frontend/sycl/link.h"

#include <string.h>

#define ANNOTATIONS "llvm.global.annotations"

enum {
    OF_FUNCTION = 0,
    OF_NAME = 1,
    OF_ARGUMENTS = 4
};

static LLVMValueRef contents(LLVMValueRef pointer)
{
    while (LLVMIsAConstantExpr(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMGetInitializer(pointer);
}

static ir_values list_annotations(LLVMModuleRef module, const char *name)
{
    ir_values found = {0};
    LLVMValueRef table = LLVMGetNamedGlobal(module, ANNOTATIONS), entry;
    for (unsigned i = 0; table && (entry = LLVMGetAggregateElement(contents(table), i)); i++) {
        size_t length;
        LLVMValueRef text = contents(LLVMGetOperand(entry, OF_NAME));
        if (LLVMIsAFunction(LLVMGetOperand(entry, OF_FUNCTION)) && LLVMIsAConstantDataArray(text) &&
            strcmp(LLVMGetAsString(text, &length), name) == 0)
            ir_values_add(&found, entry);
    }
    return found;
}

ir_values sycl_external_functions(LLVMModuleRef module)
{
    ir_values entries = list_annotations(module, "falx.external"), functions = {0};
    for (size_t i = 0; i < entries.count; i++) {
        LLVMValueRef function = LLVMGetOperand(entries.at[i], OF_FUNCTION);
        if (LLVMGetLinkage(function) != LLVMInternalLinkage &&
            !ir_values_have(&functions, function))
            ir_values_add(&functions, function);
    }
    return functions;
}

void sycl_lower_annotated_requirements(LLVMModuleRef module)
{
    ir_values entries = list_annotations(module, "falx.require");
    for (size_t i = 0; i < entries.count; i++) {
        LLVMValueRef function = LLVMGetOperand(entries.at[i], OF_FUNCTION), operands[4];
        if (LLVMIsDeclaration(function))
            continue;
        LLVMValueRef arguments = contents(LLVMGetOperand(entries.at[i], OF_ARGUMENTS));
        for (unsigned k = 0; k < FX_COUNT(operands); k++)
            operands[k] = LLVMGetAggregateElement(arguments, k);
        LLVMPositionBuilderBefore(ir_builder,
                                  LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)));
        ir_call_named("falx.require", ir_void, operands, FX_COUNT(operands));
        LLVMSetCurrentDebugLocation2(ir_builder, NULL);
    }
}

void sycl_drop_annotations(LLVMModuleRef module)
{
    if (LLVMGetNamedGlobal(module, ANNOTATIONS))
        LLVMDeleteGlobal(LLVMGetNamedGlobal(module, ANNOTATIONS));
}
