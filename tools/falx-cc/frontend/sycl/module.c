/* Modules of device code, as clang makes them and as bundles carry them. */
#include "frontend/sycl/sycl.h"

#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

/* With -fshort-wchar it would keep the built-in functions from being linked. */
static void hide_wchar_size(LLVMModuleRef module)
{
    static const char flags[] = "llvm.module.flags", key[] = "wchar_size", hidden[] = "falx.wchar";
    unsigned count = LLVMGetNamedMetadataNumOperands(module, flags);
    LLVMValueRef *all = CC_NEW(count, LLVMValueRef), operands[3];
    LLVMGetNamedMetadataOperands(module, flags, all);
    for (unsigned i = 0; i < count; i++) {
        LLVMGetMDNodeOperands(all[i], operands);
        if (LLVMValueAsMetadata(operands[1]) ==
            LLVMMDStringInContext2(ir_context, key, strlen(key)))
            LLVMReplaceMDNodeOperandWith(
                all[i], 1, LLVMMDStringInContext2(ir_context, hidden, strlen(hidden)));
    }
}

LLVMModuleRef sycl_read_module(const void *bitcode, size_t size)
{
    LLVMModuleRef module = ir_read_bitcode(bitcode, size, cc_source_name);
    /* The host runs the constructors, and kernels may not use what those make. */
    static const char *const of_host[] = {"llvm.global_ctors", "llvm.global_dtors", "llvm.used",
                                          "llvm.compiler.used"};
    for (size_t i = 0; i < FX_COUNT(of_host); i++)
        if (LLVMGetNamedGlobal(module, of_host[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, of_host[i]));
    ir_run_passes(module, NULL, "globaldce");
    hide_wchar_size(module);
    return module;
}

fx_image sycl_module_image(LLVMModuleRef module)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    return (fx_image){.kind = FX_IMAGE_MODULE,
                      .target = "module",
                      .code = LLVMGetBufferStart(bitcode),
                      .code_size = LLVMGetBufferSize(bitcode)};
}

ir_values sycl_list_kernels(LLVMModuleRef module)
{
    ir_values kernels = {0};
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at) && LLVMGetFunctionCallConv(at) == LLVMPTXKernelCallConv)
            ir_values_add(&kernels, at);
    return kernels;
}
