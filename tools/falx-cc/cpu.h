/* The CPU target turns a kernel into loops over its work-items, which LLVM then vectorises.
 *
 * The kernel becomes a *step* function, which runs one work-item from the start or from a barrier
 * (a *region*) and returns the number of the barrier that it reached, or 0 at the end. The entry
 * point has one loop nest for each region, into which the step is inlined with that region fixed.
 */
#ifndef CC_CPU_H
#define CC_CPU_H

#include "ir.h"

/* The step's parameters, in the order in which cpu_entry.c passes them. */
enum {
    CPU_ARGS,
    CPU_GRID,
    CPU_LOCAL_MEMORY, /* where the `local` arguments start; the kernel's own arrays end here */
    CPU_PRIVATE_MEMORY,
    CPU_REGION,
    CPU_ITEM, /* its linear local id */
    CPU_ITEM_SLOTS,
    CPU_LOCAL_ID,
    CPU_GROUP_ID = CPU_LOCAL_ID + 3,
    CPU_STEP_PARAMS = CPU_GROUP_ID + 3
};

typedef struct cpu_kernel {
    fx_signature *signature;
    LLVMValueRef step;
    size_t region_count;
    bool *can_end_at; /* [region * region_count + what the step returns] */
    /* It cannot tell where in a row one work-group ends and the next begins. */
    bool ignores_groups;
    /* Work-items take turns with one copy of some array, so they cannot be lanes of a vector. */
    bool shares_private_memory;
} cpu_kernel;

/* cpu_step.c */
void cpu_create_step(cpu_kernel *kernel, LLVMValueRef body, size_t index);
/* Once the body is inlined. */
void cpu_bind_step(cpu_kernel *kernel);
/* Drops what LLVM inferred from the step before it was split. */
void cpu_clear_step_attributes(const cpu_kernel *kernel);

/* cpu_memory.c */
void cpu_place_local_arrays(cpu_kernel *kernel);
/* Addresses are built at the end of `prologue`. */
void cpu_place_private_arrays(cpu_kernel *kernel, LLVMBasicBlockRef prologue);
/* Builds the address of a new per-work-item variable. */
LLVMValueRef cpu_reserve_item_memory(cpu_kernel *kernel, size_t bytes, size_t alignment);

/* cpu_regions.c */
void cpu_split_at_barriers(cpu_kernel *kernel);

/* cpu_entry.c: appends the kernel's entry point as LLVM text, and what all of them share. */
void cpu_write_entry(const cpu_kernel *kernel, size_t index, fx_buffer *text);
void cpu_write_shared_text(fx_buffer *text);

#endif
