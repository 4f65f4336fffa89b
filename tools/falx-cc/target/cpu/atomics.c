/* Turns atomic operations on local memory into plain ones. */
#include "target/cpu/kernel.h"

/* A group runs on one thread, so its local memory needs no locked instructions. */
static void unlock_local_atomic(LLVMValueRef atomic)
{
    static const int opcodes[] = {[LLVMAtomicRMWBinOpAdd] = LLVMAdd,
                                  [LLVMAtomicRMWBinOpSub] = LLVMSub,
                                  [LLVMAtomicRMWBinOpAnd] = LLVMAnd,
                                  [LLVMAtomicRMWBinOpOr] = LLVMOr,
                                  [LLVMAtomicRMWBinOpXor] = LLVMXor};
    static const char *const intrinsics[] = {[LLVMAtomicRMWBinOpMax] = "llvm.smax",
                                             [LLVMAtomicRMWBinOpMin] = "llvm.smin",
                                             [LLVMAtomicRMWBinOpUMax] = "llvm.umax",
                                             [LLVMAtomicRMWBinOpUMin] = "llvm.umin"};
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(atomic);
    LLVMValueRef address = ir_address(atomic), value = LLVMGetOperand(atomic, 1);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(address)) != IR_LOCAL_SPACE ||
        kind >= FX_COUNT(intrinsics) || kind == LLVMAtomicRMWBinOpNand)
        return;
    LLVMTypeRef type = LLVMTypeOf(atomic);
    LLVMPositionBuilderBefore(ir_builder, atomic);
    LLVMValueRef old = LLVMBuildLoad2(ir_builder, type, address, "");
    if (intrinsics[kind])
        value = ir_call_intrinsic(intrinsics[kind], &type, 1, (LLVMValueRef[]){old, value}, 2);
    else if (kind != LLVMAtomicRMWBinOpXchg)
        value = LLVMBuildBinOp(ir_builder, (LLVMOpcode)opcodes[kind], old, value, "");
    LLVMBuildStore(ir_builder, value, address);
    ir_replace(atomic, old);
}

void cpu_lower_local_atomics(LLVMModuleRef module)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values all = ir_instructions(at);
        for (size_t i = 0; i < all.count; i++)
            if (LLVMIsAAtomicRMWInst(all.at[i]))
                unlock_local_atomic(all.at[i]);
    }
}
