/* Modules of device code, as clang makes them and as bundles carry them. */
#include "frontend/sycl/sycl.h"

#include "support/memory.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

#define HAS_OFFSETS "falx.has_offsets"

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

/* The SYCL headers' kernel/index/nd_range.hpp leaves this function. */
static void note_offsets(LLVMModuleRef module)
{
    static const char mark[] = "_ZN4sycl6detail16file_has_offsets";
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (strncmp(ir_name(at), mark, strlen(mark)) == 0)
            ir_mark_module(module, HAS_OFFSETS);
}

bool sycl_has_offsets(LLVMModuleRef module)
{
    return ir_module_has_mark(module, HAS_OFFSETS);
}

void sycl_prepare_module(LLVMModuleRef module, const void *bitcode, size_t size)
{
    /* The host runs the constructors, and kernels may not use what those make. */
    static const char *const of_host[] = {"llvm.global_ctors", "llvm.global_dtors", "llvm.used",
                                          "llvm.compiler.used"};
    for (size_t i = 0; i < FX_COUNT(of_host); i++)
        if (LLVMGetNamedGlobal(module, of_host[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, of_host[i]));
    note_offsets(module);
    ir_run_passes(module, NULL, "globaldce");
    sycl_mark_variables(module, bitcode, size);
    hide_wchar_size(module);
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
