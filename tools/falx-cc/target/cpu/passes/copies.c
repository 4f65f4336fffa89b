/* Turns copies and fills into loads and stores, which have vector forms: short ones, as C++ makes
 * for structs, and any of a private array, which can then be interleaved. */
#include "target/cpu/passes/passes.h"

#include "ir/flow.h"
#include "support/memory.h"

enum {
    MAX_PIECES = 32,
    /* More would need too many shuffles. */
    MAX_COMPONENTS = 8,
    WIDEST_ELEMENT = 64, /* bytes */
    MAX_LENGTH_DEPTH = 6
};

static bool is_private(LLVMValueRef address)
{
    return LLVMIsAAllocaInst(flow_base_pointer(address));
}

/* 0 if there is none. */
static size_t bytes_of_an_access(LLVMModuleRef module, LLVMValueRef array)
{
    ir_values users = ir_users(array);
    for (size_t i = 0; i < users.count; i++) {
        if (ir_is_access(users.at[i]))
            return ir_size_of(module, ir_accessed_type(users.at[i]));
        for (LLVMUseRef use = LLVMGetFirstUse(users.at[i]);
             use && LLVMIsAGetElementPtrInst(users.at[i]); use = LLVMGetNextUse(use))
            ir_values_add(&users, LLVMGetUser(use));
    }
    return 0;
}

/* The size in which a private array is used or else was declared, or that of a word. */
static size_t element_bytes(LLVMModuleRef module, LLVMValueRef address)
{
    if (!is_private(address))
        return sizeof(uint32_t);
    size_t used = bytes_of_an_access(module, flow_base_pointer(address));
    if (fx_is_power_of_two(used) && used <= WIDEST_ELEMENT)
        return used;
    LLVMTypeRef type = LLVMGetAllocatedType(flow_base_pointer(address));
    while (ir_part_count(type) > 0)
        type = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, 0)
                                                           : LLVMGetElementType(type);
    size_t bytes = ir_size_of(module, type);
    /* LLVM declares as bytes what it has cut out of a struct. */
    if (bytes == 1)
        return fx_min(LLVMGetAlignment(flow_base_pointer(address)), sizeof(uint32_t));
    return fx_is_power_of_two(bytes) ? fx_min(bytes, sizeof(uint64_t)) : sizeof(uint32_t);
}

static LLVMTypeRef type_of_size(size_t bytes)
{
    return bytes <= sizeof(uint64_t) ? LLVMIntTypeInContext(ir_context, 8 * (unsigned)bytes)
                                     : LLVMVectorType(ir_i32, (unsigned)(bytes / sizeof(uint32_t)));
}

static LLVMValueRef filled(LLVMTypeRef type, LLVMValueRef byte)
{
    size_t count = ir_component_count(type) * ir_bits(ir_component_type(type)) / 8;
    LLVMValueRef *bytes = CC_NEW(count, LLVMValueRef);
    for (size_t i = 0; i < count; i++)
        bytes[i] = byte;
    return LLVMBuildBitCast(ir_builder, LLVMConstVector(bytes, (unsigned)count), type, "");
}

/* A power of two that is sure to divide it. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by the depth.
static uint64_t known_factor(LLVMValueRef length, int depth)
{
    if (LLVMIsAConstantInt(length))
        return UINT64_C(1) << __builtin_ctzll(LLVMConstIntGetZExtValue(length) | WIDEST_ELEMENT);
    if (!LLVMIsAInstruction(length) || depth == MAX_LENGTH_DEPTH)
        return 1;
    LLVMValueRef left = LLVMGetOperand(length, 0);
    if (LLVMIsAZExtInst(length) || LLVMIsASExtInst(length))
        return known_factor(left, depth + 1);
    if (!LLVMIsABinaryOperator(length))
        return 1;
    LLVMValueRef right = LLVMGetOperand(length, 1);
    uint64_t a = known_factor(left, depth + 1), b = known_factor(right, depth + 1);
    switch (LLVMGetInstructionOpcode(length)) {
    case LLVMShl:
        return LLVMIsAConstantInt(right) ? a << fx_min(LLVMConstIntGetZExtValue(right), 6) : a;
    case LLVMMul:
    case LLVMAnd: return fx_max(a, b);
    case LLVMAdd:
    case LLVMSub: return fx_min(a, b);
    default: return 1;
    }
}

static LLVMValueRef load_piece(LLVMValueRef call, LLVMTypeRef type, size_t element,
                               LLVMValueRef offset)
{
    LLVMValueRef from = LLVMGetOperand(call, 1);
    if (LLVMIsAMemSetInst(call))
        return filled(type, from);
    LLVMValueRef piece = LLVMBuildLoad2(ir_builder, type, ir_offset(from, offset), "");
    LLVMSetAlignment(piece, (unsigned)fx_min(ir_alignment_of_operand(call, 1), element));
    return piece;
}

static void store_piece(LLVMValueRef call, LLVMValueRef piece, size_t element, LLVMValueRef offset)
{
    LLVMSetAlignment(LLVMBuildStore(ir_builder, piece, ir_offset(LLVMGetOperand(call, 0), offset)),
                     (unsigned)fx_min(ir_alignment_of_operand(call, 0), element));
}

static void expand_as_loop(LLVMValueRef call, size_t element)
{
    LLVMBasicBlockRef after = LLVMGetInstructionParent(call), from[2] = {flow_split_before(call)};
    LLVMBasicBlockRef test = LLVMInsertBasicBlockInContext(ir_context, after, "");
    from[1] = LLVMInsertBasicBlockInContext(ir_context, after, "");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(from[0]), 0, test);
    LLVMPositionBuilderBefore(ir_builder, call);
    LLVMPositionBuilderAtEnd(ir_builder, test);
    LLVMValueRef length = LLVMGetOperand(call, 2);
    LLVMValueRef offset = LLVMBuildPhi(ir_builder, LLVMTypeOf(length), "");
    LLVMBuildCondBr(ir_builder, LLVMBuildICmp(ir_builder, LLVMIntULT, offset, length, ""), from[1],
                    after);
    LLVMPositionBuilderAtEnd(ir_builder, from[1]);
    LLVMTypeRef type = type_of_size(element);
    store_piece(call, load_piece(call, type, element, offset), element, offset);
    LLVMValueRef offsets[] = {LLVMConstNull(LLVMTypeOf(length)),
                              ir_add(offset, ir_int(LLVMTypeOf(length), element))};
    LLVMAddIncoming(offset, offsets, from, 2);
    LLVMBuildBr(ir_builder, test);
    LLVMInstructionEraseFromParent(call);
}

static void expand(LLVMModuleRef module, LLVMValueRef call)
{
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    bool is_fill = LLVMIsAMemSetInst(call);
    LLVMValueRef length = LLVMGetOperand(call, 2);
    size_t element = fx_min(element_bytes(module, is_fill || is_private(to) ? to : from),
                            known_factor(length, 0));
    size_t bytes = LLVMIsAConstantInt(length) ? LLVMConstIntGetZExtValue(length) : SIZE_MAX;
    if (is_fill && !LLVMIsConstant(from))
        return;
    if (bytes / element > MAX_PIECES) {
        if (!LLVMIsAMemMoveInst(call) && (is_private(to) || is_private(from)))
            expand_as_loop(call, element);
        return;
    }
    /* A private array is interleaved only if all its accesses have one size. */
    size_t count = bytes / element;
    bool is_whole = count > 1 && count <= MAX_COMPONENTS && !is_private(to) && !is_private(from);
    LLVMTypeRef type = type_of_size(element);
    if (is_whole) {
        type = LLVMVectorType(type, (unsigned)count);
        count = 1;
    }

    /* All loads come first, as the two may overlap. */
    LLVMValueRef pieces[MAX_PIECES];
    LLVMPositionBuilderBefore(ir_builder, call);
    for (size_t i = 0; i < count; i++)
        pieces[i] = load_piece(call, type, element, ir_int(ir_i64, i * element));
    for (size_t i = 0; i < count; i++)
        store_piece(call, pieces[i], element, ir_int(ir_i64, i * element));
    LLVMInstructionEraseFromParent(call);
}

void cpu_expand_copies(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAMemIntrinsic(all.at[i]) && LLVMIsNull(LLVMGetOperand(all.at[i], 3)))
            expand(LLVMGetGlobalParent(function), all.at[i]);
}
