/* Turns an analysed function for one work-item into one for a vector of them.
 *
 * A linear value stays a scalar, its base, and a varying one becomes a vector. One that is a vector
 * already, such as a float4, becomes a longer one with each lane's components together. A block
 * runs only if it has an active lane, so whatever is uniform can be done as it was. */
#ifndef CC_VECTORISE_WIDEN_H
#define CC_VECTORISE_WIDEN_H

#include "vectorise/uniformity/uniformity.h"

/* What the processor does in one instruction, for 32 and 64 bits unless it says otherwise. */
typedef struct widen_target {
    unsigned vector_bits;
    bool masks_words, gathers, gathers_quickly;
    bool has_mask_registers; /* so masks cost nothing, for any size, and it scatters */
} widen_target;

/* The new function has one more parameter, an i64: how many lanes are active, or for a sub-group a
 * bit for each that is. If the analysis may give up, all are. The function returns false if it gave
 * up, having changed nothing. */
LLVMValueRef widen_function(const uniformity *of, const widen_target *target, const char *name);

/* obstacles.c: NULL, or why the function must not be widened. */
const char *widen_obstacle(const uniformity *of);

/* selects.c: removes short divergent branches. True if the function must be analysed again. */
bool widen_make_selects(const uniformity *of);

/* ---- cost.c ---- */

typedef struct widen_estimate {
    double per_item; /* in rough instructions, with loops weighted */
    /* Vector operations: all, and those in the innermost loops. */
    double operations, loop_operations;
    bool scatters; /* it has global accesses whose lanes lie far apart */
} widen_estimate;

double widen_scalar_cost(const flow_order *order, const widen_target *target);
widen_estimate widen_cost(const uniformity *of, const widen_target *target);

#endif
