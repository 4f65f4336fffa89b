/* Calls that stand for what each target supplies in its own way. Read by builtins/ and by C; the
 * SYCL headers' kernel/device/builtins.hpp spells the same names and numbers. */
#ifndef CC_IR_PLACEHOLDERS_H
#define CC_IR_PLACEHOLDERS_H

/* ulong query(kind, dimension), both constant */
#define CC_QUERY "falx.query"
#define CC_BARRIER "falx.barrier"
#define CC_FENCE "falx.fence"
/* int print(format, ...), as in C */
#define CC_PRINT "falx.print"
/* Followed by the name of a function of the C library, which LLVM must not recognise: it would
 * call it for every lane ahead of the branch that makes it rare. */
#define CC_LIBM "falx.libm."

/* void *bounded(void *pointer, ulong offset, ulong bytes), from SYCL's accessors: the pointer,
 * which lies at that offset in an array of that size. It reaches only check/. */
#define CC_BOUNDED "falx.bounded"
/* void has_parts(void), for check/ too: the kernel uses groups that are parts of a sub-group. */
#define CC_HAS_PARTS "falx.has_parts"

/* Sub-groups are runs of linear local ids, of which only a work-group's last can be short. All of
 * a sub-group's work-items make these calls together, but for those that have ended. */

/* uint sub_group_query(kind), constant */
#define CC_SUB_GROUP_QUERY "falx.sub_group_query"
#define CC_SUB_GROUP_BARRIER "falx.sub_group_barrier"
/* uint shuffle(uint value, uint operand, mode), with a constant mode */
#define CC_SHUFFLE "falx.shuffle"
/* ulong ballot(int predicate): a bit for each work-item, by its id in the sub-group */
#define CC_BALLOT "falx.ballot"

/* lower/atomics.c turns these two into LLVM's own atomics and fences. Orders are __ATOMIC_RELAXED
 * and so on. An order or a scope that is not constant counts as the strongest. */

/* void *scoped(void *address, scope): the atomic operations on the result have that scope */
#define CC_SCOPED "falx.scoped"
/* void ordered_fence(order, scope) */
#define CC_ORDERED_FENCE "falx.ordered_fence"

enum cc_scope {
    CC_SCOPE_WORK_ITEM,
    CC_SCOPE_SUB_GROUP,
    CC_SCOPE_WORK_GROUP,
    CC_SCOPE_DEVICE,
    CC_SCOPE_SYSTEM
};

enum cc_sub_group_query_kind {
    CC_SUB_GROUP_WIDTH, /* the size of a full one */
    CC_SUB_GROUP_SIZE,
    CC_SUB_GROUP_LOCAL_ID,
    CC_SUB_GROUP_ID,
    CC_SUB_GROUP_COUNT
};

/* As in CUDA, an index or a mask counts modulo the width, and a shift that leaves the width gives
 * the caller's own value. */
enum cc_shuffle_mode {
    CC_SHUFFLE_INDEX,
    CC_SHUFFLE_DOWN, /* from the id `operand` higher */
    CC_SHUFFLE_UP,
    CC_SHUFFLE_XOR
};

enum cc_query_kind {
    CC_LOCAL_ID,
    CC_GROUP_ID,
    CC_LOCAL_SIZE,
    CC_GROUP_COUNT,
    CC_WORK_DIM,
    /* Made from the others. */
    CC_GLOBAL_ID,
    CC_GLOBAL_SIZE
};

#endif
