/* LLVM takes `restrict` to mean that no other work-item writes there during a barrier. So it goes
 * from the functions that reach one. */
#include "lower/lower.h"

#include "ir/ir.h"

static void add_callers(LLVMValueRef function, ir_values *list)
{
    ir_values calls = ir_users(function);
    for (size_t i = 0; i < calls.count; i++) {
        if (!LLVMIsACallInst(calls.at[i]))
            continue;
        /* What is left of the promise of a function that has been inlined. */
        LLVMSetMetadata(calls.at[i], ir_metadata_kind("noalias"), NULL);
        LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(calls.at[i]));
        size_t at = 0;
        while (at < list->count && list->at[at] != caller)
            at++;
        if (at == list->count)
            ir_values_add(list, caller);
    }
}

void cc_lower_restrict(LLVMModuleRef module)
{
    static const char *const barriers[] = {CC_BARRIER, CC_SUB_GROUP_BARRIER, CC_ORDERED_FENCE};
    ir_values reaching = {0};
    for (size_t i = 0; i < FX_COUNT(barriers); i++)
        if (LLVMGetNamedFunction(module, barriers[i]))
            add_callers(LLVMGetNamedFunction(module, barriers[i]), &reaching);
    for (size_t i = 0; i < reaching.count; i++) {
        add_callers(reaching.at[i], &reaching);
        for (unsigned param = 0; param < LLVMCountParams(reaching.at[i]); param++)
            ir_remove_attribute(reaching.at[i], param + 1, "noalias");
    }
}
