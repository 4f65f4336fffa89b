/* Links the built-in functions that a program uses: the shim's, then libclc's. */
#include "ir.h"

#include <llvm-c/BitReader.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "cc_shim_start: .incbin \"" CC_SHIM "\"\n"
        "cc_shim_end:\n"
        ".popsection");
extern const char cc_shim_start[], cc_shim_end[];

/* The linker takes a linkonce definition only if it is used and not yet defined. */
static void link_as_needed(LLVMModuleRef module, LLVMModuleRef library)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(library); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at) && LLVMGetLinkage(at) == LLVMExternalLinkage)
            LLVMSetLinkage(at, LLVMLinkOnceODRLinkage);
    ir_link(module, library);
}

static void link_shim(LLVMModuleRef module)
{
    size_t size = (uintptr_t)cc_shim_end - (uintptr_t)cc_shim_start;
    link_as_needed(module, ir_read_bitcode(cc_shim_start, size, "the shim"));
}

/* Built-in functions are overloaded, so their names are mangled. */
static bool lacks_builtins(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (LLVMIsDeclaration(at) && strncmp(ir_name(at), "_Z", 2) == 0)
            return true;
    return false;
}

void cc_link_builtins(LLVMModuleRef module)
{
    link_shim(module);
    if (!lacks_builtins(module))
        return;

    LLVMMemoryBufferRef file;
    LLVMModuleRef libclc;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(CC_LIBCLC, &file, &message))
        cc_die(CC_EXIT_FAILED, "cannot read " CC_LIBCLC ": %s; install libclc-22", message);
    /* Lazily: only the bodies that get linked are parsed. */
    if (LLVMGetBitcodeModuleInContext2(ir_context, file, &libclc))
        cc_die(CC_EXIT_FAILED, CC_LIBCLC " is damaged; install libclc-22 again");
    link_as_needed(module, libclc);
    /* libclc itself calls the shim's functions. */
    link_shim(module);
}
