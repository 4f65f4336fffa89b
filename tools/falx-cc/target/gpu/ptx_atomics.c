/* Orders and scopes of atomics in PTX. LLVM keeps them for loads, stores and comparisons, but drops
 * them from every other operation. */
#include "target/gpu/ptx.h"

#include "lower/lower.h"
#include "support/memory.h"

#include <string.h>

static unsigned scope_id(enum cc_scope scope)
{
    const char *name = scope <= CC_SCOPE_WORK_GROUP ? "block"
                       : scope == CC_SCOPE_DEVICE   ? "device"
                                                    : "";
    return LLVMGetSyncScopeID(ir_context, name, strlen(name));
}

static void fence_around(LLVMValueRef change, enum cc_scope scope)
{
    LLVMAtomicOrdering order = LLVMGetOrdering(change);
    if (order == LLVMAtomicOrderingMonotonic)
        return;
    LLVMSetOrdering(change, LLVMAtomicOrderingMonotonic);
    LLVMPositionBuilderBefore(ir_builder, change);
    if (order != LLVMAtomicOrderingAcquire)
        LLVMBuildFenceSyncScope(ir_builder,
                                order == LLVMAtomicOrderingSequentiallyConsistent
                                    ? order
                                    : LLVMAtomicOrderingAcquireRelease,
                                scope_id(scope), "");
    LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(change));
    if (order != LLVMAtomicOrderingRelease)
        LLVMBuildFenceSyncScope(ir_builder, LLVMAtomicOrderingAcquireRelease, scope_id(scope), "");
}

/* What PTX has no instruction for becomes a loop of comparisons, which keep the scope. */
static void widen_to_system(LLVMValueRef change)
{
    static const char *const operations[] = {
        [LLVMAtomicRMWBinOpXchg] = "exch.b", [LLVMAtomicRMWBinOpAdd] = "add.u",
        [LLVMAtomicRMWBinOpSub] = "add.u",   [LLVMAtomicRMWBinOpAnd] = "and.b",
        [LLVMAtomicRMWBinOpOr] = "or.b",     [LLVMAtomicRMWBinOpXor] = "xor.b",
        [LLVMAtomicRMWBinOpMax] = "max.s",   [LLVMAtomicRMWBinOpMin] = "min.s",
        [LLVMAtomicRMWBinOpUMax] = "max.u",  [LLVMAtomicRMWBinOpUMin] = "min.u",
        [LLVMAtomicRMWBinOpFAdd] = "add.f"};
    LLVMAtomicRMWBinOp kind = LLVMGetAtomicRMWBinOp(change);
    LLVMTypeRef type = LLVMTypeOf(change);
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(change)));
    size_t bits = 8 * ir_size_of(module, type);
    if (kind >= FX_COUNT(operations) || !operations[kind] || bits < 32 ||
        ir_is_local_pointer(LLVMTypeOf(ir_address(change))))
        return;
    LLVMPositionBuilderBefore(ir_builder, change);
    LLVMTypeRef integer = LLVMIntTypeInContext(ir_context, (unsigned)bits);
    LLVMTypeRef types[] = {LLVMPointerTypeInContext(ir_context, 0), integer};
    LLVMValueRef value = LLVMGetOperand(change, 1);
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    LLVMValueRef args[] = {
        LLVMBuildPointerCast(ir_builder, ir_address(change), types[0], ""),
        LLVMBuildCast(ir_builder, is_pointer ? LLVMPtrToInt : LLVMBitCast, value, integer, "")};
    if (kind == LLVMAtomicRMWBinOpSub)
        args[1] = LLVMBuildNeg(ir_builder, args[1], "");
    const char *text = CC_FORMAT("atom.sys.%s%zu $0, [$1], $2;", operations[kind], bits);
    const char *constraints = bits == 32 ? "=r,l,r,~{memory}" : "=l,l,l,~{memory}";
    LLVMTypeRef signature = LLVMFunctionType(integer, types, FX_COUNT(types), false);
    LLVMValueRef code =
        LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints), true,
                         false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef old = LLVMBuildCall2(ir_builder, signature, code, args, FX_COUNT(args), "");
    ir_replace(change,
               LLVMBuildCast(ir_builder, is_pointer ? LLVMIntToPtr : LLVMBitCast, old, type, ""));
}

/* Gives true if the result needs Volta. Older GPUs have no orders, and their threads cannot wait
 * for others of their warp, as those with an exchange may do. */
static bool lower(LLVMValueRef atomic, enum cc_scope scope)
{
    LLVMSetAtomicSyncScopeID(atomic, scope_id(scope));
    if (!LLVMIsAAtomicRMWInst(atomic))
        return true;
    bool needs_volta = LLVMGetOrdering(atomic) != LLVMAtomicOrderingMonotonic ||
                       LLVMGetAtomicRMWBinOp(atomic) == LLVMAtomicRMWBinOpXchg ||
                       LLVMGetTypeKind(ir_component_type(LLVMTypeOf(atomic))) == LLVMHalfTypeKind;
    fence_around(atomic, scope);
    if (scope == CC_SCOPE_SYSTEM)
        widen_to_system(atomic);
    return needs_volta;
}

bool ptx_lower_atomics(LLVMModuleRef module, bool is_sycl)
{
    bool needs_volta = false;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at)) {
        ir_values all = ir_instructions(at);
        for (size_t i = 0; i < all.count; i++) {
            enum cc_scope scope;
            if (!LLVMIsAtomic(all.at[i]))
                continue;
            /* In C++ an atomic operation is the system's; OpenCL C 1.2's order nothing. */
            if (cc_find_scope(all.at[i], &scope))
                needs_volta |= lower(all.at[i], scope);
            else if (is_sycl)
                needs_volta |= lower(all.at[i], CC_SCOPE_SYSTEM);
        }
    }
    return needs_volta;
}
