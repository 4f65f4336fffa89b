/* Chooses the likely values on which a function bets: it gives up if their check fails, and so they
 * are linear for all that follows. */
#include "vectorise/uniformity/uniformity.h"

#include "support/memory.h"

static bool is_likely(const uniformity *of, LLVMValueRef value)
{
    return uniformity_shape(of, value).kind == SHAPE_LIKELY;
}

/* Of a likely value's own check. */
static bool fails_only_by_overflow(const uniformity *of, LLVMValueRef instruction)
{
    if (LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction))
        return ir_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))) >= 32;
    if (!LLVMIsABinaryOperator(instruction) || LLVMTypeOf(instruction) != ir_i64 ||
        !LLVMIsAConstantInt(LLVMGetOperand(instruction, 1)) ||
        uniformity_shape(of, instruction).stride == 0)
        return false;
    /* LLVM's other spellings of a conversion to 32 bits and back. */
    uint64_t constant = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMAShr || (opcode == LLVMAnd && constant >= INT32_MAX);
}

typedef struct chooser {
    const uniformity *of;
    bool *matters; /* for each value */
    ir_values found;
} chooser;

static void note(chooser *in, LLVMValueRef value)
{
    if (!is_likely(in->of, value) || in->matters[uniformity_index(in->of, value)])
        return;
    in->matters[uniformity_index(in->of, value)] = true;
    ir_values_add(&in->found, value);
}

/* A bet pays for an address, and for a comparison that it makes uniform. */
static bool *find_what_matters(const uniformity *of)
{
    chooser in = {of, CC_NEW(of->value_count, bool)};
    for (size_t i = 0; i < of->value_count; i++) {
        LLVMValueRef at = of->values[i];
        if (ir_is_access(at) || LLVMIsAAtomicRMWInst(at))
            note(&in, ir_address(at));
        for (unsigned side = 0; LLVMIsAICmpInst(at) && side < 2; side++) {
            shape own = uniformity_shape(of, LLVMGetOperand(at, side));
            shape other = uniformity_shape(of, LLVMGetOperand(at, !side));
            if (own.stride == 0 && other.stride == 0 && other.kind != SHAPE_VARYING)
                note(&in, LLVMGetOperand(at, side));
        }
        /* The lane's number, so that shuffles by it are constant. */
        if (collective_of(at) == COLLECTIVE_SHUFFLE)
            note(&in, LLVMGetOperand(at, 1));
    }
    for (size_t next = 0; next < in.found.count; next++)
        for (unsigned i = 0; i < ir_operand_count(in.found.at[next]); i++)
            note(&in, LLVMGetOperand(in.found.at[next], i));
    return in.matters;
}

bool *uniformity_choose_bets(const uniformity *of)
{
    const bool *matters = find_what_matters(of);
    bool *bets = CC_NEW(of->value_count, bool), any = false;
    for (size_t block = 0; block < of->order.count && uniformity_precedes_effects(of, block);
         block++) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(of->order.blocks[block]);
             at && !uniformity_has_effect(at); at = LLVMGetNextInstruction(at)) {
            size_t index = uniformity_index(of, at);
            bets[index] =
                matters[index] && (of->lanes.may_give_up || fails_only_by_overflow(of, at));
            any |= bets[index];
        }
    }
    return any ? bets : NULL;
}

bool uniformity_may_bet_on(const uniformity *of, LLVMValueRef instruction)
{
    return of->bets && of->bets[uniformity_index(of, instruction)];
}
