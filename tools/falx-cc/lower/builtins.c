/* Links the built-in functions that a program uses: the extensions', the shim's, falx's maths,
 * then libclc's. */
#include "lower/lower.h"

#include "builtins/embedded.h"
#include "ir/ir.h"
#include "support/errors.h"
#include "support/memory.h"

#include <llvm-c/BitReader.h>
#include <stdlib.h>
#include <string.h>

CC_EMBED(shim, "shim.bc");
CC_EMBED(groups, "groups.bc");
CC_EMBED(atomics, "atomics.bc");
CC_EMBED(halves, "halves.bc");
CC_EMBED(dot_products, "dot_products.bc");
CC_EMBED(saturation, "saturation.bc");
CC_EMBED(libclc_fixes, "libclc_fixes.bc");
CC_EMBED(cpu_maths, "cpu_maths.bc");
CC_EMBED(ptx_maths, "ptx_maths.bc");
CC_EMBED(libclc, "libclc.bc");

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
    link_as_needed(module, ir_read_bitcode(shim_start, CC_EMBEDDED_SIZE(shim), "the shim"));
}

/* Only the bodies that get linked are parsed. */
static LLVMModuleRef open_library(const char *bitcode, size_t size)
{
    LLVMModuleRef library;
    if (LLVMGetBitcodeModuleInContext2(
            ir_context, LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "", false), &library))
        cc_die(CC_EXIT_FAILED, "internal: the built-in functions are damaged");
    return library;
}

/* Turns _Z4sinhd into _Z9falx_sinhd for the prefix falx_, and so on, where the bitcode has that. */
static void link_replacements(LLVMModuleRef module, const char *prefix, const char *bitcode,
                              size_t size)
{
    LLVMModuleRef library = open_library(bitcode, size);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        char *name;
        if (!LLVMIsDeclaration(at) || strncmp(ir_name(at), "_Z", 2) != 0)
            continue;
        size_t length = strtoul(ir_name(at) + 2, &name, 10);
        const char *replacement = CC_FORMAT("_Z%zu%s%s", length + strlen(prefix), prefix, name);
        if (LLVMGetNamedFunction(library, replacement))
            ir_rename(at, replacement);
    }
    link_as_needed(module, library);
}

/* Built-in functions are overloaded, so their names are mangled. */
static bool lacks_builtin(LLVMModuleRef module, const char *part_of_name)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (LLVMIsDeclaration(at) && strncmp(ir_name(at), "_Z", 2) == 0 &&
            strstr(ir_name(at), part_of_name))
            return true;
    return false;
}

/* Even a library's list of names takes time to read, so each is opened only for a name that may be
 * its own. */
static void link_small_libraries(LLVMModuleRef module)
{
    const struct {
        const char *bitcode;
        size_t size;
        const char *parts_of_names[5];
    } libraries[] = {
        {groups_start,
         CC_EMBEDDED_SIZE(groups),
         {"sub_group", "work_group_", "linear_id", "enqueued"}},
        {atomics_start, CC_EMBEDDED_SIZE(atomics), {"_Atomic", "work_item_fence"}},
        {halves_start, CC_EMBEDDED_SIZE(halves), {"Dh", "convert_half", "_Z3nan"}},
        {dot_products_start, CC_EMBEDDED_SIZE(dot_products), {"dot_", "dotDv4_c", "dotDv4_h"}},
        {saturation_start, CC_EMBEDDED_SIZE(saturation), {"_sat"}}};
    for (size_t i = 0; i < FX_COUNT(libraries); i++) {
        const char *const *part = libraries[i].parts_of_names;
        while (*part && !lacks_builtin(module, *part))
            part++;
        if (*part)
            link_replacements(module, "falx_", libraries[i].bitcode, libraries[i].size);
    }
}

void cc_link_builtins(LLVMModuleRef module, cc_maths own_maths)
{
    link_small_libraries(module);
    link_shim(module);
    if (!lacks_builtin(module, ""))
        return;

    if (own_maths == CC_MATHS_CPU)
        link_replacements(module, "own_", cpu_maths_start, CC_EMBEDDED_SIZE(cpu_maths));
    if (own_maths == CC_MATHS_PTX)
        link_replacements(module, "own_", ptx_maths_start, CC_EMBEDDED_SIZE(ptx_maths));
    link_replacements(module, "falx_", libclc_fixes_start, CC_EMBEDDED_SIZE(libclc_fixes));
    link_as_needed(module, open_library(libclc_start, CC_EMBEDDED_SIZE(libclc)));
    /* libclc itself calls the shim's functions. */
    link_shim(module);
}
