/* What this folder's files share while they widen a function. */
#ifndef CC_VECTORISE_WIDEN_WIDENER_H
#define CC_VECTORISE_WIDEN_WIDENER_H

#include "vectorise/widen/widen.h"

typedef enum widen_part {
    PART_BASE,  /* of a linear or likely value */
    PART_HOLDS, /* of a likely one: the result of its check */
    /* Of a varying value, or a guessed one. Of a likely phi, the lanes' distances from its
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
    bool unrolls;
    size_t block;      /* the one being widened */
    LLVMValueRef mask; /* its active lanes */
    bool can_give_up;  /* at this instruction */
} widener;

/* values.c */
LLVMBasicBlockRef widen_new_block(const widener *in);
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

/* linear.c: sets the parts of an instruction that is not varying. */
void widen_linear(const widener *in, LLVMValueRef instruction);
/* Whether it asks which of two such values is the less. */
bool widen_compares_linear(const widener *in, LLVMValueRef condition);
/* Builds a scalar test that implies this result of such a comparison in all lanes. */
LLVMValueRef widen_surely_gives(const widener *in, LLVMValueRef comparison, bool result);

/* operations.c */
bool widen_has_vector_form(LLVMValueRef instruction);
LLVMValueRef widen_operation(const widener *in, LLVMValueRef instruction);
/* The same operation on other operands, without the promises that only active lanes keep. */
LLVMValueRef widen_rebuild(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type);

/* memory.c */
typedef enum access_kind {
    ACCESS_ADJACENT, /* each lane right after the one before */
    ACCESS_NEARBY,   /* all within a few vectors */
    ACCESS_SHARED,   /* a store to one place, where the last lane's value stays */
    ACCESS_STRIDED,
    ACCESS_SCATTERED,
    ACCESS_EACH_LANE
} access_kind;

access_kind widen_access_kind(const uniformity *of, LLVMValueRef access);
/* Whether the code stays short enough with a scalar access for each lane that lies apart. */
bool widen_can_unroll(const uniformity *of);
/* Work-items that share out an array step through it by the size of their group or of the range,
 * which is often too far for the processor to see a pattern. */
bool widen_strides_through_array(const uniformity *of, LLVMValueRef access, size_t block);
void widen_branch_expecting(LLVMValueRef condition, LLVMBasicBlockRef usual,
                            LLVMBasicBlockRef rare);
void widen_give_up_unless(const widener *in, LLVMValueRef condition);
/* Gives a load's lanes. */
LLVMValueRef widen_access(const widener *in, LLVMValueRef access);

/* atomics.c */
bool widen_combines_atomic(const uniformity *of, LLVMValueRef instruction);
LLVMValueRef widen_atomic(const widener *in, LLVMValueRef atomic);

/* cost.c: the C library is only for rare arguments. */
bool widen_calls_libm(LLVMValueRef instruction);

/* collectives.c: sets the call's parts. */
void widen_collective(const widener *in, LLVMValueRef call);

/* each_lane.c: repeats the instruction for the active lanes, in order, and gives their results. */
LLVMValueRef widen_each_lane(const widener *in, LLVMValueRef instruction);

#endif
