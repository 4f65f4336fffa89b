/* Turns an analysed function for one work-item into one for a vector of them.
 *
 * A linear value stays a scalar, its base, and a varying one becomes a vector. One that is a vector
 * already, such as a float4, becomes a longer one with each lane's components together. A block
 * runs only if it has an active lane, so whatever is uniform can be done as it was. */
#ifndef CC_WIDEN_H
#define CC_WIDEN_H

#include "uniformity.h"

/* What the processor does in one instruction, for 32 and 64 bits unless it says otherwise. */
typedef struct widen_target {
    unsigned vector_bits;
    bool masks_words, gathers, gathers_quickly;
    bool has_mask_registers; /* so masks cost nothing, for any size, and it scatters */
} widen_target;

/* The new function has one more parameter, an i32: how many lanes are active, unless the analysis
 * may give up, when all are. It returns false if it gave up, having changed nothing. */
LLVMValueRef widen_function(const uniformity *of, const widen_target *target, const char *name);

/* ---- widen_cost.c ---- */

/* NULL, or why the function must not be widened. */
const char *widen_obstacle(const uniformity *of);

typedef struct widen_estimate {
    double per_item; /* in rough instructions, with loops weighted */
    /* Vector operations: all, and those in the innermost loops. */
    double operations, loop_operations;
    bool scatters; /* it has global accesses whose lanes lie far apart */
} widen_estimate;

double widen_scalar_cost(const flow_order *order, const widen_target *target);
widen_estimate widen_cost(const uniformity *of, const widen_target *target);

/* ---- The rest is shared by widen*.c ---- */

typedef enum widen_part {
    PART_BASE,  /* of a linear or likely value */
    PART_HOLDS, /* of a likely one: the result of its check */
    /* Of a varying value, or a load with a hint. Of a likely phi, the lanes' distances from its
     * base: stepping it leaves those alone, so a loop does not compute them. */
    PART_LANES,
    PART_COUNT
} widen_part;

/* Values pass from block to block through variables, for which LLVM then finds the phis. */
typedef struct wide_value {
    LLVMValueRef parts[PART_COUNT], variables[PART_COUNT];
    LLVMValueRef incoming[PART_COUNT]; /* a phi's variables, which branches set */
    LLVMValueRef vector;               /* as last built, in `vector_block` */
    LLVMBasicBlockRef vector_block;
} wide_value;

typedef struct widener {
    const uniformity *of;
    const widen_target *target;
    unsigned width;
    LLVMValueRef function;
    wide_value *values;
    LLVMBasicBlockRef *tails; /* for each block, the new one in which its instructions end */
    LLVMBasicBlockRef give_up;
    size_t block;      /* the one being widened */
    LLVMValueRef mask; /* its active lanes */
    bool can_give_up;  /* at this instruction */
} widener;

/* widen_values.c */
LLVMTypeRef widen_type(const widener *in, LLVMTypeRef type);
LLVMValueRef widen_variable(const widener *in, LLVMTypeRef type);
wide_value *widen_value(const widener *in, LLVMValueRef value);
LLVMValueRef widen_base(const widener *in, LLVMValueRef value);
LLVMValueRef widen_holds(const widener *in, LLVMValueRef value);
LLVMValueRef widen_vector(const widener *in, LLVMValueRef value);
/* The lanes' distances from the base of a linear or likely value. */
LLVMValueRef widen_distances(const widener *in, LLVMValueRef value);
LLVMValueRef widen_lane(const widener *in, LLVMValueRef value, unsigned lane);
/* One vector of `count` scalars or vectors, which it overwrites. */
LLVMValueRef widen_join(LLVMValueRef *pieces, unsigned count);
LLVMValueRef widen_splat(const widener *in, LLVMValueRef scalar);
/* 0, stride, 2 * stride and so on, for values of this integer or pointer type. */
LLVMValueRef widen_steps(const widener *in, LLVMTypeRef type, int64_t stride);
/* Element i of the result is `first` + `outer` * (i / inner_count) + `inner` * (i % inner_count).
 */
typedef struct widen_pattern {
    unsigned count, inner_count;
    int first, outer, inner;
} widen_pattern;

LLVMValueRef widen_shuffle(LLVMValueRef vector, widen_pattern pattern);
/* The mask with each lane repeated for the components of `type`. */
LLVMValueRef widen_spread(const widener *in, LLVMValueRef mask, LLVMTypeRef type);
LLVMValueRef widen_bits(const widener *in, LLVMValueRef mask);
LLVMValueRef widen_any(const widener *in, LLVMValueRef mask);
LLVMValueRef widen_all(const widener *in, LLVMValueRef mask);

static inline bool widen_is_full(const widener *in)
{
    return in->mask == LLVMConstAllOnes(LLVMTypeOf(in->mask));
}

/* widen_linear.c: sets the parts of an instruction that is not varying. */
void widen_linear(const widener *in, LLVMValueRef instruction);

/* widen_operations.c */
bool widen_has_vector_form(LLVMValueRef instruction);
LLVMValueRef widen_operation(const widener *in, LLVMValueRef instruction);
/* The same operation on other operands, without the promises that only active lanes keep. */
LLVMValueRef widen_rebuild(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type);

/* widen_memory.c */
typedef enum access_kind {
    ACCESS_ADJACENT, /* each lane right after the one before */
    ACCESS_NEARBY,   /* all within a few vectors */
    ACCESS_STRIDED,
    ACCESS_SCATTERED,
    ACCESS_EACH_LANE
} access_kind;

access_kind widen_access_kind(const uniformity *of, LLVMValueRef access);
/* Work-items that share out an array step through it by the size of their group or of the range,
 * which is often too far for the processor to see a pattern. */
bool widen_strides_through_array(const uniformity *of, LLVMValueRef access, size_t block);
/* Gives a load's lanes. */
LLVMValueRef widen_access(const widener *in, LLVMValueRef access);

/* widen_each.c: repeats the instruction for the active lanes, in order, and gives their results. */
LLVMValueRef widen_each_lane(const widener *in, LLVMValueRef instruction);

#endif
