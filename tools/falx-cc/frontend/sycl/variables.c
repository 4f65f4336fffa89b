/* A device_global is memory that the host allocates, and passes to the kernels that use it. Its key
 * is the same for all files that share it, and is kept as its section, which a link leaves alone.
 */
#include "frontend/sycl/link.h"
#include "frontend/sycl/sycl.h"

#include "support/memory.h"

#include "base/data/sha256.h"

#include <string.h>

#define CLASS "class.sycl::ext::oneapi::experimental::device_global"
#define SECTION "falx.variable."

const char *sycl_variable_key(LLVMValueRef variable)
{
    const char *section = LLVMGetSection(variable);
    return section && strncmp(section, SECTION, strlen(SECTION)) == 0 ? section + strlen(SECTION)
                                                                      : NULL;
}

static bool is_device_global(LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    return name && strncmp(name, CLASS, strlen(CLASS)) == 0 && strchr(".", name[strlen(CLASS)]);
}

void sycl_mark_variables(LLVMModuleRef module, const void *bitcode, size_t size)
{
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at)) {
        if (!is_device_global(at) || sycl_variable_key(at))
            continue;
        const char *of_file = LLVMGetLinkage(at) == LLVMInternalLinkage
                                  ? CC_FORMAT("#%.16s", fx_sha256(bitcode, size).hex)
                                  : "";
        LLVMSetSection(at, CC_FORMAT(SECTION "%s%s", ir_name(at), of_file));
    }
}

void sycl_list_variables(LLVMModuleRef module, fx_buffer *listing)
{
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        if (sycl_variable_key(at))
            fx_buffer_format(listing, "variable %s\n", sycl_variable_key(at));
}
