/* The loops around a kernel's versions are written as LLVM text, in which they can be read. */
#ifndef CC_TARGET_CPU_TEXT_H
#define CC_TARGET_CPU_TEXT_H

#include "target/cpu/kernel.h"

// clang-format off

/* What the loops know about the work-group, as parameters and as arguments. `width` is the length
 * of a row of work-items. `states` says for each work-item at which barrier it stands. */
#define CPU_GROUP_TEXT                                                                             \
    "ptr noalias %args, ptr noalias %grid, ptr addrspace(3) %local, ptr $P %private, "             \
    "ptr %before, ptr %after, ptr %states, i64 %slots, i64 %width, i64 %height, i64 %depth, "      \
    "i64 %gx, i64 %gy, i64 %gz"
/* The step's parameters or arguments. */
#define CPU_STEP_TEXT(region, item, lane) CPU_STEP_TEXT_AT(region, item, lane, "%x", "%y", "%z")
#define CPU_STEP_TEXT_AT(region, item, lane, x, y, z)                                              \
    "ptr %args, ptr %grid, ptr addrspace(3) %local, ptr %private, ptr %before, ptr %after, "       \
    "ptr %states, i32 " region ", i64 " item ", i64 %slots, i64 " lane ", "                        \
    "i64 " x ", i64 " y ", i64 " z ", i64 %gx, i64 %gy, i64 %gz"

// clang-format on

/* text.c: appends the pattern with its $ letters filled in. */
void cpu_expand(const char *pattern, const cpu_kernel *kernel, size_t region, fx_buffer *text);

/* region_loops.c: falx.region.K.R for each region, and falx.apart.K unless all stay together. */
void cpu_write_region_loops(const cpu_kernel *kernel, fx_buffer *text);

/* turns.c: the masked version of a region whose sub-groups take turns. */
void cpu_write_turns(const cpu_kernel *kernel, size_t region, fx_buffer *text);

#endif
