/* Atomic operations, fences and barriers. What needs an extension is a loop of exchanges. */
#include "target/spirv/lower.h"

#include "lower/lower.h"

#include <string.h>

#define ALL_MEMORY (SEMANTICS_WORKGROUP_MEMORY | SEMANTICS_CROSS_WORKGROUP_MEMORY)

static LLVMValueRef semantics_of(LLVMAtomicOrdering ordering)
{
    static const unsigned orders[] = {
        [LLVMAtomicOrderingAcquire] = SEMANTICS_ACQUIRE,
        [LLVMAtomicOrderingRelease] = SEMANTICS_RELEASE,
        [LLVMAtomicOrderingAcquireRelease] = SEMANTICS_ACQUIRE_RELEASE,
        [LLVMAtomicOrderingSequentiallyConsistent] = SEMANTICS_SEQUENTIALLY_CONSISTENT};
    return ir_int(ir_i32, orders[ordering] ? orders[ordering] | ALL_MEMORY : 0);
}

/* Not every device has a scope narrower than the work-group. */
static LLVMValueRef scope_of(LLVMValueRef atomic)
{
    enum cc_scope scope;
    if (!cc_find_scope(atomic, &scope) || scope == CC_SCOPE_DEVICE)
        return ir_int(ir_i32, SCOPE_DEVICE);
    return ir_int(ir_i32, scope == CC_SCOPE_SYSTEM ? SCOPE_CROSS_DEVICE : SCOPE_WORKGROUP);
}

static LLVMTypeRef bits_type(LLVMValueRef atomic, LLVMTypeRef type)
{
    size_t bytes = ir_size_of(spirv_module(), type);
    if (bytes != 4 && bytes != 8)
        spirv_refuse(atomic, "an atomic operation on neither 4 nor 8 bytes");
    return bytes == 4 ? ir_i32 : ir_i64;
}

static LLVMValueRef to_bits(LLVMValueRef atomic, LLVMValueRef value)
{
    bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
    return LLVMBuildCast(ir_builder, is_pointer ? LLVMPtrToInt : LLVMBitCast, value,
                         bits_type(atomic, LLVMTypeOf(value)), "");
}

static LLVMValueRef from_bits(LLVMValueRef bits, LLVMTypeRef type)
{
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    return LLVMBuildCast(ir_builder, is_pointer ? LLVMIntToPtr : LLVMBitCast, bits, type, "");
}

/* On the address of `atomic`, and with its scope. `rest` ends with NULL. */
static LLVMValueRef operate(LLVMValueRef atomic, enum spirv_opcode opcode, LLVMTypeRef bits,
                            LLVMAtomicOrdering ordering, const LLVMValueRef *rest)
{
    LLVMValueRef operands[6] = {ir_address(atomic), scope_of(atomic), semantics_of(ordering)};
    size_t count = 3;
    while (*rest)
        operands[count++] = *rest++;
    LLVMValueRef call = spirv_instruction(
        SPIRV_OPERATION, opcode, opcode == OP_ATOMIC_STORE ? ir_void : bits, operands, count);
    spirv_set_pointee(call, 1, bits);
    return call;
}

static LLVMValueRef load(LLVMValueRef atomic, LLVMAtomicOrdering ordering)
{
    return operate(atomic, OP_ATOMIC_LOAD, bits_type(atomic, LLVMTypeOf(atomic)), ordering,
                   (LLVMValueRef[]){NULL});
}

/* With the value that `atomic` stores, or applies. */
static LLVMValueRef write(LLVMValueRef atomic, enum spirv_opcode opcode)
{
    LLVMValueRef bits = to_bits(atomic, LLVMGetOperand(atomic, !LLVMIsAStoreInst(atomic)));
    return operate(atomic, opcode, LLVMTypeOf(bits), LLVMGetOrdering(atomic),
                   (LLVMValueRef[]){bits, NULL});
}

static LLVMValueRef exchange_if(LLVMValueRef atomic, LLVMValueRef expected, LLVMValueRef wanted,
                                LLVMAtomicOrdering success, LLVMAtomicOrdering failure)
{
    /* SPIR-V wants the first to be at least as strong. */
    if (failure > success)
        success = failure;
    else if (failure == LLVMAtomicOrderingAcquire && success == LLVMAtomicOrderingRelease)
        success = LLVMAtomicOrderingAcquireRelease;
    return operate(atomic, OP_ATOMIC_COMPARE_EXCHANGE, LLVMTypeOf(wanted), success,
                   (LLVMValueRef[]){semantics_of(failure), wanted, expected, NULL});
}

static LLVMValueRef lower_exchange(LLVMValueRef atomic)
{
    LLVMValueRef expected = to_bits(atomic, LLVMGetOperand(atomic, 1));
    LLVMValueRef seen =
        exchange_if(atomic, expected, to_bits(atomic, LLVMGetOperand(atomic, 2)),
                    LLVMGetCmpXchgSuccessOrdering(atomic), LLVMGetCmpXchgFailureOrdering(atomic));
    LLVMValueRef old = from_bits(seen, LLVMTypeOf(LLVMGetOperand(atomic, 1)));
    LLVMValueRef pair =
        LLVMBuildInsertValue(ir_builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
    return LLVMBuildInsertValue(ir_builder, pair, spirv_compare(LLVMIntEQ, seen, expected), 1, "");
}

static LLVMValueRef apply(LLVMValueRef atomic, LLVMValueRef old)
{
    LLVMValueRef operand = LLVMGetOperand(atomic, 1), both[] = {old, operand};
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpFAdd: return spirv_binary(LLVMFAdd, old, operand);
    case LLVMAtomicRMWBinOpFSub: return spirv_binary(LLVMFSub, old, operand);
    case LLVMAtomicRMWBinOpFMin: return spirv_maths("fmin", LLVMTypeOf(old), both, 2);
    case LLVMAtomicRMWBinOpFMax: return spirv_maths("fmax", LLVMTypeOf(old), both, 2);
    case LLVMAtomicRMWBinOpNand:
        return LLVMBuildNot(ir_builder, spirv_binary(LLVMAnd, old, operand), "");
    case LLVMAtomicRMWBinOpUIncWrap:
        return spirv_select(spirv_compare(LLVMIntUGE, old, operand), LLVMConstNull(LLVMTypeOf(old)),
                            spirv_binary_by(LLVMAdd, old, 1));
    case LLVMAtomicRMWBinOpUDecWrap:
        old = spirv_binary_by(LLVMSub, old, 1);
        return spirv_select(spirv_compare(LLVMIntUGE, old, operand), operand, old);
    default: spirv_refuse(atomic, "an unusual atomic operation");
    }
}

static LLVMValueRef update_in_loop(LLVMValueRef atomic)
{
    LLVMValueRef expected = spirv_open_loop(atomic, load(atomic, LLVMAtomicOrderingMonotonic));
    LLVMBasicBlockRef loop = LLVMGetInsertBlock(ir_builder);
    LLVMValueRef old = from_bits(expected, LLVMTypeOf(atomic));
    LLVMValueRef seen = exchange_if(atomic, expected, to_bits(atomic, apply(atomic, old)),
                                    LLVMGetOrdering(atomic), LLVMAtomicOrderingMonotonic);
    LLVMAddIncoming(expected, &seen, &loop, 1);
    LLVMBuildCondBr(ir_builder, spirv_compare(LLVMIntEQ, seen, expected),
                    LLVMGetInstructionParent(atomic), loop);
    return old;
}

static LLVMValueRef lower_update(LLVMValueRef atomic)
{
    static const enum spirv_opcode opcodes[] = {
        [LLVMAtomicRMWBinOpXchg] = OP_ATOMIC_EXCHANGE, [LLVMAtomicRMWBinOpAdd] = OP_ATOMIC_I_ADD,
        [LLVMAtomicRMWBinOpSub] = OP_ATOMIC_I_SUB,     [LLVMAtomicRMWBinOpAnd] = OP_ATOMIC_AND,
        [LLVMAtomicRMWBinOpOr] = OP_ATOMIC_OR,         [LLVMAtomicRMWBinOpXor] = OP_ATOMIC_XOR,
        [LLVMAtomicRMWBinOpMax] = OP_ATOMIC_S_MAX,     [LLVMAtomicRMWBinOpMin] = OP_ATOMIC_S_MIN,
        [LLVMAtomicRMWBinOpUMax] = OP_ATOMIC_U_MAX,    [LLVMAtomicRMWBinOpUMin] = OP_ATOMIC_U_MIN};
    size_t operation = LLVMGetAtomicRMWBinOp(atomic);
    if (operation >= FX_COUNT(opcodes) || opcodes[operation] == 0)
        return update_in_loop(atomic);
    return from_bits(write(atomic, opcodes[operation]), LLVMTypeOf(atomic));
}

static void build_fence(LLVMValueRef scope, LLVMAtomicOrdering ordering)
{
    SPIRV_INSTRUCTION(SPIRV_OPERATION, OP_MEMORY_BARRIER, ir_void, scope, semantics_of(ordering));
}

void spirv_build_barrier(enum spirv_scope scope, unsigned memory)
{
    SPIRV_INSTRUCTION(SPIRV_OPERATION, OP_CONTROL_BARRIER, ir_void, ir_int(ir_i32, scope),
                      ir_int(ir_i32, scope),
                      ir_int(ir_i32, SEMANTICS_SEQUENTIALLY_CONSISTENT | memory));
}

static bool build_without_result(LLVMValueRef instruction)
{
    const char *callee = ir_callee_name(instruction);
    if (strcmp(callee, CC_BARRIER) == 0)
        spirv_build_barrier(SCOPE_WORKGROUP, ALL_MEMORY);
    else if (strcmp(callee, CC_SUB_GROUP_BARRIER) == 0)
        spirv_build_barrier(SCOPE_SUBGROUP, ALL_MEMORY);
    else if (strcmp(callee, CC_FENCE) == 0)
        build_fence(ir_int(ir_i32, SCOPE_DEVICE), LLVMAtomicOrderingAcquireRelease);
    else if (LLVMIsAFenceInst(instruction))
        build_fence(scope_of(instruction), LLVMGetOrdering(instruction));
    else if (LLVMIsAStoreInst(instruction) && LLVMIsAtomic(instruction))
        write(instruction, OP_ATOMIC_STORE);
    else
        return false;
    return true;
}

bool spirv_lower_synchronisation(LLVMValueRef instruction)
{
    if (build_without_result(instruction))
        LLVMInstructionEraseFromParent(instruction);
    else if (LLVMIsAAtomicRMWInst(instruction))
        ir_replace(instruction, lower_update(instruction));
    else if (LLVMIsAAtomicCmpXchgInst(instruction))
        ir_replace(instruction, lower_exchange(instruction));
    else if (LLVMIsAtomic(instruction))
        ir_replace(instruction, from_bits(load(instruction, LLVMGetOrdering(instruction)),
                                          LLVMTypeOf(instruction)));
    else
        return false;
    return true;
}
