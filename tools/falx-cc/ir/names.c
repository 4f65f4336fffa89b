#include "ir/names.h"

#include "ir/ir.h"
#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE_PREFIX "source."

static const char *without(const char *prefix, const char *name)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

void cc_set_name_apart(LLVMValueRef symbol)
{
    if (!LLVMIsDeclaration(symbol) && LLVMGetLinkage(symbol) != LLVMAppendingLinkage)
        ir_rename(symbol, CC_FORMAT(SOURCE_PREFIX "%s", ir_name(symbol)));
}

void cc_set_names_apart(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        cc_set_name_apart(at);
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        cc_set_name_apart(at);
}

const char *cc_name_in_source(LLVMValueRef symbol)
{
    const char *name = without(CC_KERNEL_CODE, without(SOURCE_PREFIX, ir_name(symbol)));
    char *stem;
    long length = LLVMIsAFunction(symbol) && strncmp(name, "_Z", 2) == 0
                      ? strtol(name + 2 + (name[2] == 'L'), &stem, 10)
                      : 0;
    return length > 0 ? CC_FORMAT("%.*s", (int)length, stem) : name;
}

const char *cc_kernel_name(LLVMValueRef kernel)
{
    return CC_FORMAT("%s", without(SOURCE_PREFIX, ir_name(kernel)));
}

static bool is_plain(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool may_be_symbol(const char *name)
{
    static const char *const taken[] = {
        /* Words of NVIDIA's assembler, and of LLVM's calls in PTX. */
        "A7", "WARP_SZ", "function_name", "inlined_at", "param0", "param1", "retval0",
        /* What drivers supply to kernels, or their compilers call. */
        "printf", "vprintf", "vfprintf", "malloc", "free", "memcpy", "memmove", "memset", NULL};
    for (const char *at = name; *at; at++)
        if (!is_plain(*at))
            return false;
    /* PTX has this name for another kernel's parameter. */
    for (const char *at = name; (at = strstr(at, "_param_")); at++)
        if (isdigit((unsigned char)at[strlen("_param_")]))
            return false;
    return *name != '_' && !cc_is_listed(name, taken);
}

static bool is_used(const cc_program *program, const char *symbol)
{
    for (size_t k = 0; k < program->kernel_count; k++)
        if (strcmp(symbol, program->kernels[k].name) == 0 ||
            strcmp(symbol, program->kernels[k].symbol) == 0)
            return true;
    return false;
}

void cc_choose_symbols(cc_program *program)
{
    for (size_t k = 0; k < program->kernel_count; k++) {
        if (may_be_symbol(program->kernels[k].name))
            continue;
        char *symbol = CC_FORMAT("falx_%s", program->kernels[k].name);
        for (char *at = symbol; *at; at++)
            if (!is_plain(*at))
                *at = '_';
        for (char *at = symbol; (at = strstr(at, "_param"));)
            *++at = 'P';
        /* A kernel is found by its symbol too, so that may not be another's name. */
        const char *unique = symbol;
        for (size_t number = 2; is_used(program, unique); number++)
            unique = CC_FORMAT("%s_%zu", symbol, number);
        program->kernels[k].symbol = unique;
    }
}
