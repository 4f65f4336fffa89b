/* The uniformity analysis: what a function's values and branches have in common when several
 * work-items run it in step, as the lanes of a vector.
 *
 * The lanes go through the blocks in flow_order's order. Where they part, those whose block comes
 * first go on, and the others *wait* at theirs. The analysis finds the blocks at which lanes may be
 * waiting while a block runs. A phi varies if some lanes may arrive while others wait there, which
 * covers both joins and loops that lanes leave at different times. */
#ifndef CC_VECTORISE_UNIFORMITY_H
#define CC_VECTORISE_UNIFORMITY_H

#include "ir/flow.h"
#include "vectorise/uniformity/collectives.h"

/* The passes that give a function the form that the analysis needs. */
#define UNIFORMITY_PREPARATION "lower-switch,loop-simplify,lcssa"

/* The analysis only moves a value down this list. */
typedef enum shape_kind {
    SHAPE_UNSEEN,
    SHAPE_LINEAR, /* each active lane holds base + stride * lane, wrapping as its type does */
    SHAPE_LIKELY, /* the same if a check passes when it runs, as that a sum does not wrap */
    SHAPE_VARYING
} shape_kind;

typedef struct shape {
    shape_kind kind;
    int64_t stride; /* in bytes for a pointer */
    unsigned chain; /* how many likely values lead to this one, from the last phi or load */
} shape;

#define SHAPE_OF_UNIFORM ((shape){SHAPE_LINEAR, 0, 0})
#define SHAPE_OF_VARYING ((shape){SHAPE_VARYING, 0, 0})

static inline bool shape_is_uniform(shape of)
{
    return of.kind == SHAPE_LINEAR && of.stride == 0;
}

/* What makes an instruction's result linear, or likely so. */
typedef enum shape_rule {
    RULE_OPERANDS, /* it is if its operands are */
    RULE_SAME,     /* its operands are the same in all lanes */
    RULE_ENDS,     /* its first and last lane lie as far apart as they should */
    RULE_CHOICE,   /* a select: the chosen operand is */
    RULE_ELSE,     /* a select: it takes its last operand, and that is */
    RULE_HINT      /* a hint or a guess: every lane is compared */
} shape_rule;

typedef struct uniformity_lanes {
    unsigned width;
    /* The code may give up before its first effect, and so bets on how guards and checks go. */
    bool may_give_up;
    /* Otherwise it may still give up where an index overflows. */
    bool may_give_up_rarely;
    bool avoids_checks;    /* no value is likely, so that the code is short */
    bool avoids_unrolling; /* lanes that lie apart are accessed in a loop, for the same end */
    bool is_sub_group;     /* the lanes are exactly one */
} uniformity_lanes;

typedef struct uniformity {
    LLVMValueRef function;
    uniformity_lanes lanes;

    flow_order order;
    LLVMValueRef *values; /* parameters and instructions, sorted by address */
    size_t value_count;
    shape *shapes;
    uint64_t *waiting; /* for each block, a set of positions; `order.count` is the function's end */
    size_t set_words;
    size_t first_loop;
    bool *bets;          /* for each value, or NULL */
    size_t first_effect; /* no block before this position has or follows an effect */
} uniformity;

/* ---- analyse.c ---- */

/* `params` has a shape for each parameter. False if the function is too large or too tangled. */
bool uniformity_analyse(uniformity *of, LLVMValueRef function, const shape *params,
                        uniformity_lanes lanes);

#define UNIFORMITY_NOWHERE SIZE_MAX

/* No effect can come before the block's start, in any round. */
bool uniformity_precedes_effects(const uniformity *of, size_t block);
/* Made of comparisons of linear values, so the lanes disagree only here and there in a row. */
bool uniformity_is_bounds_test(const uniformity *of, LLVMValueRef condition);
/* The earliest block at which lanes may be waiting while `block` runs. */
size_t uniformity_first_waiting(const uniformity *of, size_t block);
bool uniformity_may_wait_at(const uniformity *of, size_t block, size_t at);
/* Lanes do not wait at such a block, but go there at once: the others no longer matter. */
bool uniformity_is_dead_end(const uniformity *of, size_t block);
/* Whether lanes may leave the block's innermost loop in different rounds. */
bool uniformity_in_divergent_loop(const uniformity *of, size_t block);

typedef enum branch_kind {
    BRANCH_ALWAYS,
    BRANCH_UNIFORM,
    BRANCH_BET,   /* the code gives up if the lanes disagree */
    BRANCH_CHECK, /* one way is a dead end */
    BRANCH_DIVERGENT
} branch_kind;

typedef struct uniformity_branch {
    branch_kind kind;
    LLVMValueRef condition;
    size_t successors[2]; /* if it holds, and if not */
} uniformity_branch;

uniformity_branch uniformity_branch_of(const uniformity *of, size_t block);

/* ---- shapes.c ---- */

/* Starts the analysis: the parameters get their shapes, and every instruction is unseen. */
void uniformity_list_values(uniformity *of, const shape *params);
/* Of a parameter or an instruction. */
size_t uniformity_index(const uniformity *of, LLVMValueRef value);
/* An instruction that was made after the analysis is varying. */
shape uniformity_shape(const uniformity *of, LLVMValueRef value);
/* For anything but a phi. */
shape uniformity_derive(const uniformity *of, LLVMValueRef instruction, shape_rule *rule);
/* With that stride it cannot go right round, so a check need only compare its first and last lane.
 */
bool uniformity_stays_in_range(const uniformity *of, LLVMValueRef value, int64_t stride);
/* Tells later analyses that what the load reads is likely to be linear. */
void uniformity_add_hint(LLVMValueRef load, int64_t stride);
/* Each work-item must do it for itself, even with the same operands. */
bool uniformity_must_repeat(LLVMValueRef instruction);
bool uniformity_has_effect(LLVMValueRef instruction);

/* ---- bets.c ---- */

/* After an analysis without bets. NULL if there are none. */
bool *uniformity_choose_bets(const uniformity *of);
/* It becomes a bet if its operands need no check. */
bool uniformity_may_bet_on(const uniformity *of, LLVMValueRef instruction);

/* ---- indices.c: each changes the function, which must then be analysed again ---- */

/* Extends the terms of a likely index, in place of their sum. */
void uniformity_extend_early(const uniformity *of);
/* Moves what needs a check to the function's start, where it can become a bet. */
void uniformity_check_early(const uniformity *of);

#endif
