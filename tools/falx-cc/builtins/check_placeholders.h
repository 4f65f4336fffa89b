/* Calls that the checks make, and that the CPU target supplies. Read by builtins/ and by C. */
#ifndef CC_BUILTINS_CHECK_PLACEHOLDERS_H
#define CC_BUILTINS_CHECK_PLACEHOLDERS_H

/* const fx_check_frame *frame(void) */
#define CHECK_FRAME "falx.check.frame"
/* ulong item(void): the linear local id */
#define CHECK_ITEM "falx.check.item"
/* ulong local_bytes(ulong offset): of the `local` argument at that offset in the block */
#define CHECK_LOCAL_BYTES "falx.check.local_bytes"
/* void report(frame, the fields of an fx_finding...); the first does not return */
#define CHECK_STOP "falx.check.stop"
#define CHECK_NOTE "falx.check.note"
/* ulong find(frame, ulong address, ulong field): a field of the fx_bounds around the address */
#define CHECK_FIND "falx.check.find"

/* What builtins/checks.cl is to do about an access of local memory. */
enum check_flag {
    CHECK_MEETS_WRITES = 1 << 0, /* others may write between the same barriers */
    CHECK_MEETS_READS = 1 << 1,
    CHECK_ALL_WRITTEN = 1 << 2,
    CHECK_ANY_WRITTEN = 1 << 3 /* for a read that may include padding */
};

#endif
