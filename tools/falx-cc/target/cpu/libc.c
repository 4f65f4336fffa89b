/* Binds the calls that the C library serves: printf, and maths for rare arguments. */
#include "target/cpu/kernel.h"

#include "ir/placeholders.h"
#include "support/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Without a C toolchain there are no unversioned names, so the loader is asked for the file. */
static void add_library(cc_words *argv, const char *soname)
{
    struct link_map *map;
    void *library = dlopen(soname, RTLD_LAZY);
    if (library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        cc_words_add(argv, map->l_name);
}

/* For what LLVM emits calls to: memcpy, fmaf without FMA, conversions of half. */
cc_words cpu_list_libraries(void)
{
    cc_words libraries = {0};
    add_library(&libraries, "libm.so.6");
    add_library(&libraries, "libc.so.6");
    add_library(&libraries, "libgcc_s.so.1");
    return libraries;
}

/* As OpenCL requires, the text is out once the kernel has completed. */
void cpu_lower_print(LLVMModuleRef module)
{
    LLVMValueRef print = LLVMGetNamedFunction(module, CC_PRINT);
    if (!print)
        return;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(ir_context, 0);
    LLVMValueRef output = LLVMAddGlobal(module, pointer, "stdout");
    ir_values calls = ir_users(print);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(calls.at[i]));
        LLVMValueRef file = LLVMBuildLoad2(ir_builder, pointer, output, "");
        ir_call_named("fflush", ir_i32, &file, 1);
    }
    ir_rename(print, "printf");
}

void cpu_name_libm_functions(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        if (strncmp(ir_name(at), CC_LIBM, strlen(CC_LIBM)) != 0)
            continue;
        const char *name = CC_FORMAT("%s", ir_name(at) + strlen(CC_LIBM));
        LLVMValueRef declared = LLVMGetNamedFunction(module, name);
        if (declared)
            LLVMReplaceAllUsesWith(at, declared);
        else
            ir_rename(at, name);
    }
}
