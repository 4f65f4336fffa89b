/* A work-group runs on one thread. So atomic operations on its local memory, and those whose scope
 * does not reach beyond it, become plain ones, and such fences only restrain the compiler. */
#include "target/cpu/passes/passes.h"

#include "ir/flow.h"
#include "lower/lower.h"

bool cpu_is_volatile_local(LLVMValueRef instruction)
{
    return ir_is_access(instruction) && LLVMGetVolatile(instruction) &&
           !LLVMIsAtomic(instruction) &&
           ir_is_local_pointer(LLVMTypeOf(flow_base_pointer(ir_address(instruction))));
}

void cpu_drop_volatile_local(LLVMValueRef model)
{
    ir_values all = ir_instructions(model);
    for (size_t i = 0; i < all.count; i++)
        if (cpu_is_volatile_local(all.at[i]))
            LLVMSetVolatile(all.at[i], false);
}

static bool stays_in_group(LLVMValueRef atomic)
{
    enum cc_scope scope;
    return (cc_find_scope(atomic, &scope) && scope <= CC_SCOPE_WORK_GROUP) ||
           (!LLVMIsAFenceInst(atomic) && ir_is_local_pointer(LLVMTypeOf(ir_address(atomic))));
}

/* NULL for the kinds that no source has. */
static LLVMValueRef build_new_value(LLVMAtomicRMWBinOp kind, LLVMValueRef old, LLVMValueRef operand)
{
    static const struct {
        int opcode;
        const char *intrinsic;
    } forms[] = {[LLVMAtomicRMWBinOpAdd] = {LLVMAdd},
                 [LLVMAtomicRMWBinOpSub] = {LLVMSub},
                 [LLVMAtomicRMWBinOpAnd] = {LLVMAnd},
                 [LLVMAtomicRMWBinOpOr] = {LLVMOr},
                 [LLVMAtomicRMWBinOpXor] = {LLVMXor},
                 [LLVMAtomicRMWBinOpFAdd] = {LLVMFAdd},
                 [LLVMAtomicRMWBinOpFSub] = {LLVMFSub},
                 [LLVMAtomicRMWBinOpMax] = {.intrinsic = "llvm.smax"},
                 [LLVMAtomicRMWBinOpMin] = {.intrinsic = "llvm.smin"},
                 [LLVMAtomicRMWBinOpUMax] = {.intrinsic = "llvm.umax"},
                 [LLVMAtomicRMWBinOpUMin] = {.intrinsic = "llvm.umin"},
                 [LLVMAtomicRMWBinOpFMax] = {.intrinsic = "llvm.maxnum"},
                 [LLVMAtomicRMWBinOpFMin] = {.intrinsic = "llvm.minnum"}};
    LLVMTypeRef type = LLVMTypeOf(old);
    if (kind == LLVMAtomicRMWBinOpXchg)
        return operand;
    if (kind >= FX_COUNT(forms) || kind == LLVMAtomicRMWBinOpNand)
        return NULL;
    return forms[kind].intrinsic
               ? ir_call_intrinsic(forms[kind].intrinsic, &type, 1, (LLVMValueRef[]){old, operand},
                                   2)
               : LLVMBuildBinOp(ir_builder, (LLVMOpcode)forms[kind].opcode, old, operand, "");
}

static void unlock_update(LLVMValueRef atomic)
{
    LLVMValueRef address = ir_address(atomic), operand = LLVMGetOperand(atomic, 1), value;
    LLVMPositionBuilderBefore(ir_builder, atomic);
    LLVMValueRef old = LLVMBuildLoad2(ir_builder, LLVMTypeOf(operand), address, ""), result = old;
    if (LLVMIsAAtomicRMWInst(atomic)) {
        value = build_new_value(LLVMGetAtomicRMWBinOp(atomic), old, operand);
    } else {
        LLVMValueRef matches = LLVMBuildICmp(ir_builder, LLVMIntEQ, old, operand, "");
        value = LLVMBuildSelect(ir_builder, matches, LLVMGetOperand(atomic, 2), old, "");
        result = LLVMBuildInsertValue(ir_builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
        result = LLVMBuildInsertValue(ir_builder, result, matches, 1, "");
    }
    if (value) {
        LLVMBuildStore(ir_builder, value, address);
        ir_replace(atomic, result);
    }
}

static bool seldom_changes(LLVMValueRef atomic)
{
    if (!LLVMIsAAtomicRMWInst(atomic) || LLVMGetOrdering(atomic) != LLVMAtomicOrderingMonotonic)
        return false;
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(atomic);
    return kind == LLVMAtomicRMWBinOpAnd || kind == LLVMAtomicRMWBinOpOr ||
           (kind >= LLVMAtomicRMWBinOpMax && kind <= LLVMAtomicRMWBinOpUMin) ||
           kind == LLVMAtomicRMWBinOpFMax || kind == LLVMAtomicRMWBinOpFMin;
}

/* A relaxed update that would change nothing is only a read, and cores can share what they read. */
static void look_first(LLVMValueRef atomic)
{
    LLVMValueRef operand = LLVMGetOperand(atomic, 1);
    LLVMTypeRef type = LLVMTypeOf(atomic);
    LLVMBasicBlockRef after = LLVMGetInstructionParent(atomic);
    LLVMBasicBlockRef from[] = {flow_split_before(atomic),
                                LLVMInsertBasicBlockInContext(ir_context, after, "")};
    LLVMTypeRef bits = LLVMIntTypeInContext(
        ir_context,
        8 * (unsigned)ir_size_of(LLVMGetGlobalParent(LLVMGetBasicBlockParent(after)), type));
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(from[0]));
    LLVMPositionBuilderBefore(ir_builder, atomic);
    LLVMValueRef result = LLVMBuildPhi(ir_builder, type, "");
    LLVMReplaceAllUsesWith(atomic, result);

    LLVMPositionBuilderAtEnd(ir_builder, from[0]);
    LLVMValueRef seen = LLVMBuildLoad2(ir_builder, bits, ir_address(atomic), "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMValueRef old = LLVMBuildBitCast(ir_builder, seen, type, "");
    LLVMValueRef next = LLVMBuildBitCast(
        ir_builder, build_new_value(LLVMGetAtomicRMWBinOp(atomic), old, operand), bits, "");
    LLVMBuildCondBr(ir_builder, LLVMBuildICmp(ir_builder, LLVMIntEQ, next, seen, ""), after,
                    from[1]);
    LLVMPositionBuilderAtEnd(ir_builder, from[1]);
    LLVMInstructionRemoveFromParent(atomic);
    LLVMInsertIntoBuilder(ir_builder, atomic);
    LLVMBuildBr(ir_builder, after);
    LLVMAddIncoming(result, (LLVMValueRef[]){old, atomic}, from, 2);
}

void cpu_lower_atomics(LLVMValueRef function)
{
    const unsigned whole_system = LLVMGetSyncScopeID(ir_context, "", 0);
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef at = all.at[i];
        if (!LLVMIsAtomic(at))
            continue;
        bool is_plain = stays_in_group(at);
        LLVMSetAtomicSyncScopeID(at, whole_system);
        if (is_plain && LLVMIsAFenceInst(at))
            LLVMSetAtomicSingleThread(at, true);
        else if (is_plain && ir_is_access(at))
            LLVMSetOrdering(at, LLVMAtomicOrderingNotAtomic);
        else if (is_plain)
            unlock_update(at);
        else if (seldom_changes(at))
            look_first(at);
    }
}
