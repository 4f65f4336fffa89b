/* SYCL_EXTERNAL functions across files. */
#include "frontend/sycl/link.h"

#include "frontend/sycl/sycl.h"
#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/Comdat.h>
#include <unistd.h>

static bool is_import(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && !sycl_is_maths(function);
}

void sycl_list_external_functions(LLVMModuleRef module, fx_buffer *listing)
{
    ir_values functions = sycl_external_functions(module);
    for (size_t i = 0; i < functions.count; i++)
        if (is_import(functions.at[i]) || !LLVMIsDeclaration(functions.at[i]))
            fx_buffer_format(listing, "%s %s\n", is_import(functions.at[i]) ? "import" : "export",
                             ir_name(functions.at[i]));
}

static void set_linkage(LLVMValueRef value, const ir_values *kept)
{
    if (LLVMIsDeclaration(value) || LLVMGetLinkage(value) == LLVMAppendingLinkage)
        return;
    LLVMSetComdat(value, NULL);
    LLVMSetLinkage(value, ir_values_have(kept, value) ? LLVMWeakODRLinkage : LLVMInternalLinkage);
}

/* Drops all that those functions do not need. Of several definitions, a link takes the first. */
static void keep_only(LLVMModuleRef module, ir_values kept)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        set_linkage(at, &kept);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        set_linkage(at, &kept);
    ir_run_passes(module, NULL, "globaldce");
}

void sycl_link(LLVMModuleRef module, LLVMModuleRef other)
{
    keep_only(other, sycl_external_functions(other));
    ir_link(module, other);
}

void sycl_keep_only_kernels(LLVMModuleRef module)
{
    sycl_drop_annotations(module);
    keep_only(module, sycl_list_kernels(module));
}

/* Those that kernels reach, in a copy of the module. */
static ir_values find_imports(LLVMModuleRef module)
{
    ir_values external = sycl_external_functions(module), reached = {0};
    cc_words names = {0};
    for (size_t i = 0; i < external.count; i++)
        if (is_import(external.at[i]))
            cc_words_add(&names, ir_name(external.at[i]));
    if (names.count == 0)
        return reached;
    LLVMModuleRef copy = LLVMCloneModule(module);
    sycl_keep_only_kernels(copy);
    for (size_t i = 0; i < names.count; i++)
        if (LLVMGetNamedFunction(copy, names.words[i]))
            ir_values_add(&reached, LLVMGetNamedFunction(copy, names.words[i]));
    return reached;
}

bool sycl_needs_link(LLVMModuleRef module)
{
    return find_imports(module).count > 0;
}

/* With empty bodies for the imports, the file's own faults show when it is compiled. */
void sycl_check_unlinked(LLVMModuleRef module)
{
    ir_values imports = find_imports(module);
    for (size_t i = 0; i < imports.count; i++) {
        LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(imports.at[i]));
        ir_start_block(imports.at[i]);
        LLVMBuildRet(ir_builder, result == ir_void ? NULL : LLVMConstNull(result));
    }
    sycl_import(LLVMGetGlobalParent(imports.at[0]), (cc_debugging){0});
}

void sycl_check_linked(LLVMModuleRef module)
{
    ir_values imports = find_imports(module);
    for (size_t i = 0; i < imports.count; i++) {
        const char *message = CC_FORMAT(
            "a kernel calls '%s', but no file of the link defines it for the device; declare it "
            "SYCL_EXTERNAL where it is defined too, and compile that file with falx-c++",
            sycl_demangle(ir_name(imports.at[i])));
        ir_values users = ir_users(imports.at[i]);
        size_t call = 0;
        while (call < users.count && !LLVMIsAInstruction(users.at[call]))
            call++;
        sycl_report(call < users.count ? users.at[call] : NULL, message);
    }
    if (imports.count > 0)
        _exit(CC_EXIT_BAD_INPUT);
}
