/* Keeps the names that the checked mode gives arrays, so that a module can do without the debug
 * information on types, which is many times its size. */
#include "frontend/sycl/sycl.h"

#include "debug/debug.h"
#include "frontend/sycl/layouts.h"
#include "support/memory.h"

#include <string.h>

#define CAPTURES "falx-captures"

static void name_variables(LLVMValueRef function)
{
    for (const debug_declaration *one = debug_list_declarations(function); one->address; one++)
        if (!debug_is_of_library(debug_file_of(LLVMDILocationGetScope(one->location))))
            ir_rename(one->address, debug_text(debug_node(one->variable), DEBUG_NAME_OF_VARIABLE));
}

void sycl_keep_names(LLVMModuleRef module)
{
    ir_run_own_pass(module, name_variables);
    ir_values kernels = sycl_list_kernels(module);
    for (size_t k = 0; k < kernels.count; k++) {
        cc_words names = sycl_name_captures(kernels.at[k]);
        fx_buffer joined = {0};
        for (size_t i = 0; i < names.count; i++)
            fx_buffer_format(&joined, "%s,", names.words[i]);
        ir_add_text_attribute(kernels.at[k], CAPTURES, fx_buffer_text(&joined));
        fx_buffer_free(&joined);
    }
}

cc_words *sycl_kept_captures(LLVMModuleRef module)
{
    ir_values kernels = sycl_list_kernels(module);
    cc_words *captures = CC_NEW(kernels.count, cc_words);
    for (size_t k = 0; k < kernels.count; k++) {
        LLVMAttributeRef kept = LLVMGetStringAttributeAtIndex(
            kernels.at[k], LLVMAttributeFunctionIndex, CAPTURES, strlen(CAPTURES));
        unsigned length = 0;
        const char *text = kept ? LLVMGetStringAttributeValue(kept, &length) : "";
        for (char *rest = CC_FORMAT("%.*s", (int)length, text); rest;)
            cc_words_add(&captures[k], strsep(&rest, ","));
    }
    return captures;
}
