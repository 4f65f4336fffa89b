/* Calls that stand for what each target supplies in its own way. Read by builtins/ and by C. */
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
