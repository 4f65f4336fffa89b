/* Without mask registers, LLVM packs a mask that leaves its block into the narrowest vector, and
 * unpacks it at each use. This keeps such masks as the signs of words, as comparisons make them. */
#include "target/cpu/passes/passes.h"

#include "support/memory.h"

#include <stdlib.h>

enum {
    MAX_LANES = 32
};

typedef struct mask {
    LLVMValueRef bits, words; /* `words` is NULL until something needs it */
    bool is_rebuilt;          /* in words, from its operands' words */
} mask;

typedef struct masks {
    mask *at; /* sorted by `bits` */
    size_t count;
} masks;

static bool is_mask(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return ir_is_vector(type) && ir_component_type(type) == ir_i1 &&
           ir_component_count(type) <= MAX_LANES;
}

static int by_bits(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const mask *)left)->bits, b = (uintptr_t)((const mask *)right)->bits;
    return (a > b) - (a < b);
}

static mask *find(const masks *all, LLVMValueRef value)
{
    return bsearch(&(mask){value}, all->at, all->count, sizeof(mask), by_bits);
}

static bool is_logic(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return is_mask(instruction) && (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
                                    opcode == LLVMSelect || opcode == LLVMFreeze);
}

static bool comes_as_words(const masks *all, LLVMValueRef value, LLVMValueRef user)
{
    const mask *known = find(all, value);
    return known &&
           (known->is_rebuilt || LLVMGetInstructionParent(value) != LLVMGetInstructionParent(user));
}

static LLVMTypeRef type_of_words(LLVMValueRef value)
{
    return LLVMVectorType(ir_i32, ir_component_count(LLVMTypeOf(value)));
}

/* Moves the builder. */
static LLVMValueRef words_of(const masks *all, LLVMValueRef value)
{
    mask *known = find(all, value);
    if (!known)
        return LLVMBuildSExt(ir_builder, value, type_of_words(value), "");
    if (!known->words) {
        LLVMPositionBuilderBefore(ir_builder, LLVMGetNextInstruction(value));
        known->words = LLVMBuildSExt(ir_builder, value, type_of_words(value), "");
    }
    return known->words;
}

static LLVMValueRef signs_of(LLVMValueRef words)
{
    return LLVMBuildICmp(ir_builder, LLVMIntSLT, words, LLVMConstNull(LLVMTypeOf(words)), "");
}

static LLVMValueRef rebuild_logic(const masks *all, LLVMValueRef logic)
{
    LLVMValueRef of[3] = {0};
    for (unsigned i = 0; i < ir_operand_count(logic); i++) {
        LLVMValueRef operand = LLVMGetOperand(logic, i);
        of[i] = is_mask(operand) ? words_of(all, operand) : operand;
    }
    LLVMPositionBuilderBefore(ir_builder, logic);
    if (LLVMIsAFreezeInst(logic))
        return LLVMBuildFreeze(ir_builder, of[0], "");
    if (!LLVMIsASelectInst(logic))
        return LLVMBuildBinOp(ir_builder, LLVMGetInstructionOpcode(logic), of[0], of[1], "");
    if (!is_mask(LLVMGetOperand(logic, 0)))
        return LLVMBuildSelect(ir_builder, of[0], of[1], of[2], "");
    if (LLVMIsNull(of[2]))
        return LLVMBuildAnd(ir_builder, of[0], LLVMBuildFreeze(ir_builder, of[1], ""), "");
    if (of[1] == LLVMConstAllOnes(LLVMTypeOf(of[1])))
        return LLVMBuildOr(ir_builder, of[0], LLVMBuildFreeze(ir_builder, of[2], ""), "");
    return LLVMBuildSelect(ir_builder, signs_of(of[0]), of[1], of[2], "");
}

/* In any order of blocks: logic that is met before its operand is rebuilt takes that as it was. */
static void rebuild_masks(const masks *all, ir_values instructions)
{
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef at = instructions.at[i];
        mask *own = find(all, at);
        if (!own || !LLVMIsAPHINode(at))
            continue;
        LLVMPositionBuilderBefore(ir_builder, at);
        *own = (mask){at, LLVMBuildPhi(ir_builder, type_of_words(at), ""), true};
    }
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef at = instructions.at[i];
        bool needs_words = false;
        for (unsigned o = 0; is_logic(at) && o < ir_operand_count(at); o++)
            needs_words |= comes_as_words(all, LLVMGetOperand(at, o), at);
        if (needs_words)
            *find(all, at) = (mask){at, rebuild_logic(all, at), true};
    }
}

static void connect(const masks *all, LLVMValueRef user)
{
    const mask *own = find(all, user);
    bool is_rebuilt = own && own->is_rebuilt;
    for (unsigned i = 0; i < ir_operand_count(user); i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (is_rebuilt && LLVMIsAPHINode(user)) {
            LLVMValueRef words = words_of(all, operand);
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(user, i);
            LLVMAddIncoming(own->words, &words, &from, 1);
        } else if (!is_rebuilt && comes_as_words(all, operand, user)) {
            LLVMValueRef words = words_of(all, operand);
            LLVMPositionBuilderBefore(ir_builder, user);
            LLVMSetOperand(user, i, signs_of(words));
        }
    }
}

/* That of the numbers which were compared, if they are at hand. */
static LLVMTypeRef natural_type(LLVMValueRef bits)
{
    LLVMValueRef source = bits;
    while (LLVMIsABinaryOperator(source))
        source = LLVMGetOperand(source, 0);
    LLVMTypeRef type = ir_i32;
    if (LLVMIsACmpInst(source)) {
        LLVMModuleRef module =
            LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(source)));
        size_t bytes = ir_size_of(module, ir_component_type(LLVMTypeOf(LLVMGetOperand(source, 0))));
        type = LLVMIntTypeInContext(ir_context, 8 * (unsigned)bytes);
    }
    return LLVMVectorType(type, ir_component_count(LLVMTypeOf(bits)));
}

/* LLVM would move the bits one by one. */
static void shuffle_as_numbers(LLVMValueRef shuffle)
{
    LLVMValueRef first = LLVMGetOperand(shuffle, 0), second = LLVMGetOperand(shuffle, 1);
    LLVMTypeRef type = natural_type(first);
    unsigned count = LLVMGetNumMaskElements(shuffle);
    LLVMValueRef *indices = CC_NEW(count, LLVMValueRef);
    for (unsigned i = 0; i < count; i++) {
        int index = LLVMGetMaskValue(shuffle, i);
        indices[i] = index < 0 ? LLVMGetPoison(ir_i32) : ir_int(ir_i32, (uint64_t)index);
    }
    LLVMPositionBuilderBefore(ir_builder, shuffle);
    first = LLVMBuildSExt(ir_builder, first, type, "");
    second = LLVMBuildSExt(ir_builder, second, type, "");
    ir_replace(shuffle, signs_of(LLVMBuildShuffleVector(ir_builder, first, second,
                                                        LLVMConstVector(indices, count), "")));
}

void cpu_shuffle_masks_as_numbers(LLVMValueRef function)
{
    ir_values instructions = ir_instructions(function);
    for (size_t i = 0; i < instructions.count; i++) {
        LLVMValueRef at = instructions.at[i];
        if (LLVMIsAShuffleVectorInst(at) && ir_component_type(LLVMTypeOf(at)) == ir_i1 &&
            !LLVMIsAInsertElementInst(LLVMGetOperand(at, 0)))
            shuffle_as_numbers(at);
    }
}

void cpu_keep_masks_as_words(LLVMValueRef function)
{
    ir_values instructions = ir_instructions(function);
    masks all = {CC_NEW(instructions.count, mask)};
    for (size_t i = 0; i < instructions.count; i++)
        if (is_mask(instructions.at[i]))
            all.at[all.count++].bits = instructions.at[i];
    if (all.count == 0)
        return;
    qsort(all.at, all.count, sizeof(mask), by_bits);
    rebuild_masks(&all, instructions);
    for (size_t i = 0; i < instructions.count; i++)
        connect(&all, instructions.at[i]);
    ir_run_function_passes(function, NULL, "adce");
}
