/* Turns short copies and fills, as C++ makes for structs, into loads and stores, which have vector
 * forms. */
#include "target/cpu/kernel.h"

#include "support/memory.h"

enum {
    MAX_PIECES = 32,
    /* More would need too many shuffles. */
    MAX_COMPONENTS = 8
};

static bool is_private(LLVMValueRef address)
{
    return LLVMIsAAllocaInst(flow_base_pointer(address));
}

/* The size of the elements that an array was declared with, or of a word. */
static size_t element_bytes(LLVMModuleRef module, LLVMValueRef address)
{
    if (!is_private(address))
        return sizeof(uint32_t);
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

static LLVMValueRef filled(LLVMTypeRef type, LLVMValueRef byte)
{
    size_t count = ir_component_count(type) * ir_bits(ir_component_type(type)) / 8;
    LLVMValueRef *bytes = CC_NEW(count, LLVMValueRef);
    for (size_t i = 0; i < count; i++)
        bytes[i] = byte;
    return LLVMBuildBitCast(ir_builder, LLVMConstVector(bytes, (unsigned)count), type, "");
}

static void expand(LLVMModuleRef module, LLVMValueRef call)
{
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    bool is_fill = LLVMIsAMemSetInst(call);
    size_t bytes = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    size_t element = element_bytes(module, is_fill || is_private(to) ? to : from);
    while (bytes % element != 0)
        element /= 2;
    /* A private array is interleaved only if all its accesses have one size. */
    size_t count = bytes / element;
    bool is_whole = count > 1 && count <= MAX_COMPONENTS && !is_private(to) && !is_private(from);
    LLVMTypeRef type = LLVMIntTypeInContext(ir_context, 8 * (unsigned)element);
    if (is_whole) {
        type = LLVMVectorType(type, (unsigned)count);
        count = 1;
    }
    if (count > MAX_PIECES || (is_fill && !LLVMIsConstant(from)))
        return;

    /* All loads come first, as the two may overlap. */
    LLVMValueRef pieces[MAX_PIECES];
    LLVMPositionBuilderBefore(ir_builder, call);
    for (size_t i = 0; i < count; i++) {
        pieces[i] = is_fill ? filled(type, from)
                            : LLVMBuildLoad2(ir_builder, type,
                                             ir_offset(from, ir_int(ir_i64, i * element)), "");
        if (!is_fill)
            LLVMSetAlignment(pieces[i],
                             (unsigned)fx_min(ir_alignment_of_operand(call, 1), element));
    }
    for (size_t i = 0; i < count; i++)
        LLVMSetAlignment(
            LLVMBuildStore(ir_builder, pieces[i], ir_offset(to, ir_int(ir_i64, i * element))),
            (unsigned)fx_min(ir_alignment_of_operand(call, 0), element));
    LLVMInstructionEraseFromParent(call);
}

void cpu_expand_copies(LLVMValueRef function)
{
    ir_values all = ir_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAMemIntrinsic(all.at[i]) && LLVMIsAConstantInt(LLVMGetOperand(all.at[i], 2)) &&
            LLVMIsNull(LLVMGetOperand(all.at[i], 3)))
            expand(LLVMGetGlobalParent(function), all.at[i]);
}
