/* Shuffles and ballots, where the lanes are one sub-group. Barriers need nothing, as the lanes are
 * always in step. */
#include "vectorise/widen/widener.h"

#include "support/memory.h"

/* 0 in inactive lanes, which is what a shuffle reads from them. */
static LLVMValueRef offered(const widener *in, LLVMValueRef call)
{
    LLVMValueRef all = widen_vector(in, LLVMGetOperand(call, 0));
    return LLVMBuildSelect(ir_builder, in->mask, LLVMBuildFreeze(ir_builder, all, ""),
                           LLVMConstNull(LLVMTypeOf(all)), "");
}

static LLVMValueRef slice(LLVMValueRef vector, unsigned first, unsigned count)
{
    return widen_shuffle(vector, (widen_pattern){count, 1, .first = (int)first, .outer = 1});
}

/* One register of the result: each of the values' is permuted, and the sources' high bits choose.
 */
static LLVMValueRef permute_registers(const widener *in, LLVMValueRef values, LLVMValueRef sources)
{
    unsigned count = ir_component_count(LLVMTypeOf(sources));
    const char *name = count == 16 ? "llvm.x86.avx512.permvar.si.512" : "llvm.x86.avx2.permd";
    LLVMValueRef result = NULL;
    for (unsigned first = 0; first < in->width; first += count) {
        LLVMValueRef moved = ir_call_intrinsic(
            name, NULL, 0, (LLVMValueRef[]){slice(values, first, count), sources}, 2);
        LLVMValueRef least = slice(widen_splat(in, ir_int(ir_i32, first)), 0, count);
        LLVMValueRef is_here = LLVMBuildICmp(ir_builder, LLVMIntSGE, sources, least, "");
        result = result ? LLVMBuildSelect(ir_builder, is_here, moved, result, "") : moved;
    }
    return result;
}

static LLVMValueRef permute(const widener *in, LLVMValueRef values, LLVMValueRef sources)
{
    if (LLVMIsConstant(sources))
        return LLVMBuildShuffleVector(ir_builder, values, LLVMGetPoison(LLVMTypeOf(values)),
                                      sources, "");
    unsigned count = (unsigned)fx_min(in->target->vector_bits / 32, in->width);
    bool has_instruction = count >= 8;
    unsigned piece_count = has_instruction ? in->width / count : in->width;
    LLVMValueRef *pieces = CC_NEW(piece_count, LLVMValueRef);
    for (unsigned i = 0; i < piece_count; i++)
        pieces[i] =
            has_instruction
                ? permute_registers(in, values, slice(sources, i * count, count))
                : LLVMBuildExtractElement(
                      ir_builder, values,
                      LLVMBuildExtractElement(ir_builder, sources, ir_int(ir_i32, i), ""), "");
    return widen_join(pieces, piece_count);
}

/* An inactive lane's operand may be poison. */
static LLVMValueRef frozen(LLVMValueRef operand)
{
    return LLVMIsConstant(operand) && !LLVMIsUndef(operand)
               ? operand
               : LLVMBuildFreeze(ir_builder, operand, "");
}

static void widen_sub_group_shuffle(const widener *in, LLVMValueRef call, LLVMValueRef *parts)
{
    LLVMValueRef values = offered(in, call), operand = LLVMGetOperand(call, 1);
    LLVMValueRef last = ir_int(ir_i32, in->width - 1);
    if (shape_is_uniform(uniformity_shape(in->of, call))) {
        LLVMValueRef source = collective_source(call, NULL, frozen(widen_base(in, operand)), last);
        parts[PART_BASE] = LLVMBuildExtractElement(ir_builder, values, source, "");
        return;
    }
    parts[PART_LANES] =
        permute(in, values,
                collective_source(call, widen_steps(in, ir_i32, 1),
                                  frozen(widen_vector(in, operand)), widen_splat(in, last)));
}

void widen_collective(const widener *in, LLVMValueRef call)
{
    LLVMValueRef *parts = widen_value(in, call)->parts;
    if (collective_of(call) == COLLECTIVE_SHUFFLE) {
        widen_sub_group_shuffle(in, call, parts);
    } else if (collective_of(call) == COLLECTIVE_BALLOT) {
        LLVMValueRef votes = widen_bits(in, LLVMBuildIsNotNull(ir_builder, offered(in, call), ""));
        parts[PART_BASE] = LLVMBuildZExtOrBitCast(ir_builder, votes, ir_i64, "");
    }
}
