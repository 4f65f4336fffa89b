/* Calls that cc_flatten answers itself, so that unlike placeholders they reach no target. Read by
 * builtins/ and by C. */
#ifndef CC_BUILTINS_REQUESTS_H
#define CC_BUILTINS_REQUESTS_H

/* int is_ptx(void) */
#define CC_IS_PTX "falx.is_ptx"
/* int fuses(void), on the CPU: whether fma is one instruction */
#define CC_FUSES "falx.fuses"
/* local ulong *group_scratch(void): a slot for each sub-group, the same in the whole kernel */
#define CC_GROUP_SCRATCH "falx.group_scratch"
/* enum cc_space space_of(generic void *) */
#define CC_SPACE_OF "falx.space_of"

enum cc_space {
    CC_SPACE_PRIVATE,
    CC_SPACE_GLOBAL,
    CC_SPACE_LOCAL
};

#endif
