/* Gives atomic operations and fences the scopes and orders that placeholders state. */
#include "lower/lower.h"

#include "ir/ir.h"

#include <string.h>

static unsigned scope_id(enum cc_scope scope)
{
    static const char *const names[] = {"falx.work_item", "falx.sub_group", "falx.work_group",
                                        "falx.device", "falx.system"};
    return LLVMGetSyncScopeID(ir_context, names[scope], strlen(names[scope]));
}

static unsigned at_most(LLVMValueRef number, unsigned strongest)
{
    return LLVMIsAConstantInt(number)
               ? (unsigned)fx_min(LLVMConstIntGetZExtValue(number), strongest)
               : strongest;
}

static void lower_scoped(LLVMValueRef call)
{
    unsigned scope = scope_id(at_most(LLVMGetOperand(call, 1), CC_SCOPE_SYSTEM));
    ir_values users = ir_users(call);
    for (size_t i = 0; i < users.count; i++)
        if (LLVMIsAtomic(users.at[i]))
            LLVMSetAtomicSyncScopeID(users.at[i], scope);
    ir_replace(call, LLVMGetOperand(call, 0));
}

static void lower_fence(LLVMValueRef call)
{
    static const LLVMAtomicOrdering orderings[] = {
        [__ATOMIC_CONSUME] = LLVMAtomicOrderingAcquire,
        [__ATOMIC_ACQUIRE] = LLVMAtomicOrderingAcquire,
        [__ATOMIC_RELEASE] = LLVMAtomicOrderingRelease,
        [__ATOMIC_ACQ_REL] = LLVMAtomicOrderingAcquireRelease,
        [__ATOMIC_SEQ_CST] = LLVMAtomicOrderingSequentiallyConsistent};
    unsigned order = at_most(LLVMGetOperand(call, 0), __ATOMIC_SEQ_CST);
    LLVMPositionBuilderBefore(ir_builder, call);
    if (order != __ATOMIC_RELAXED)
        LLVMBuildFenceSyncScope(ir_builder, orderings[order],
                                scope_id(at_most(LLVMGetOperand(call, 1), CC_SCOPE_SYSTEM)), "");
    LLVMInstructionEraseFromParent(call);
}

/* libclc writes atomic_inc and atomic_dec so, which most processors can do only in a loop. */
static void lower_wrapping(LLVMValueRef update)
{
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(update);
    LLVMTypeRef type = LLVMTypeOf(update);
    if ((kind != LLVMAtomicRMWBinOpUIncWrap && kind != LLVMAtomicRMWBinOpUDecWrap) ||
        LLVMGetOperand(update, 1) != LLVMConstAllOnes(type))
        return;
    LLVMSetAtomicRMWBinOp(update, kind == LLVMAtomicRMWBinOpUIncWrap ? LLVMAtomicRMWBinOpAdd
                                                                     : LLVMAtomicRMWBinOpSub);
    LLVMSetOperand(update, 1, ir_int(type, 1));
}

void cc_lower_atomics(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        const char *callee = ir_callee_name(all.at[i]);
        if (strcmp(callee, CC_SCOPED) == 0)
            lower_scoped(all.at[i]);
        else if (strcmp(callee, CC_ORDERED_FENCE) == 0)
            lower_fence(all.at[i]);
        else if (LLVMIsAAtomicRMWInst(all.at[i]))
            lower_wrapping(all.at[i]);
    }
}

bool cc_find_scope(LLVMValueRef atomic, enum cc_scope *scope)
{
    for (*scope = CC_SCOPE_WORK_ITEM; *scope <= CC_SCOPE_SYSTEM; ++*scope)
        if (LLVMGetAtomicSyncScopeID(atomic) == scope_id(*scope))
            return true;
    return false;
}
