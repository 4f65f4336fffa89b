/* The CPU target turns a kernel into loops over vectors of its work-items.
 *
 * The kernel becomes a *step* function, which runs one work-item from the start or from a barrier
 * (a *region*), and notes the number of the barrier that it reached, or 0 at the end. Each region
 * gets up to three versions, and the entry point a loop nest that picks among them.
 *
 * A region with shuffles, ballots or barriers of the sub-group is *collective*. Its vectors are
 * exactly one sub-group, and it has no version for a single work-item.
 */
#ifndef CC_TARGET_CPU_KERNEL_H
#define CC_TARGET_CPU_KERNEL_H

#include "target/cpu/cpu.h"
#include "target/cpu/passes/passes.h"
#include "vectorise/widen/widen.h"

/* The step's parameters, in the order in which entry.c passes them. */
enum {
    CPU_ARGS,
    CPU_GRID,
    CPU_LOCAL_MEMORY, /* where the `local` arguments start; the kernel's own arrays end here */
    CPU_PRIVATE_MEMORY,
    /* Two copies of what the whole group keeps across a barrier, as a region's later work-items
     * need the old values. They start with the barrier's number, if all reach the same. */
    CPU_KEPT_BEFORE,
    CPU_KEPT_AFTER,
    CPU_BARRIERS_REACHED, /* otherwise: an i32 for each work-item */
    CPU_REGION,
    CPU_ITEM, /* its linear local id */
    CPU_ITEM_SLOTS,
    CPU_LANE,
    CPU_LOCAL_ID,
    CPU_GROUP_ID = CPU_LOCAL_ID + 3,
    CPU_STEP_PARAMS = CPU_GROUP_ID + 3
};

enum {
    CPU_MAX_LANES = 64
};

/* The lanes of a region's vector versions; 0 where it has none. */
typedef struct cpu_widths {
    unsigned quick;  /* all lanes are active, and it may give up */
    unsigned masked; /* for the rest */
    bool is_collective;
    bool has_tiles; /* groups whose rows are 16 wide get a loop of their own */
} cpu_widths;

/* What a kernel gets of the file's budget for compile time. */
typedef enum cpu_effort {
    CPU_THOROUGH,
    CPU_LEAN, /* only masked vectors, and few passes */
    CPU_BARE  /* neither vectors nor optimisation */
} cpu_effort;

typedef struct cpu_kernel {
    fx_signature *signature;
    size_t index;
    bool is_sycl;
    cc_debugging debugging;
    const char *symbol; /* of its entry point */
    LLVMValueRef step;
    cpu_effort effort;
    size_t region_count;
    bool *can_end_at; /* [region * region_count + the barrier reached] */
    cpu_widths *widths;
    /* It cannot tell where in a row one work-group ends and the next begins. */
    bool ignores_groups;
    bool is_transposed; /* the step and its loops have dimensions 0 and 1 swapped */
    bool has_rows;      /* it asks about dimension 1 */
    bool scatters;      /* then a group of several rows is kinder to the caches than a longer row */
    /* Work-items take turns with one copy of some array, so they cannot be lanes of a vector. */
    bool shares_private_memory;
    /* An array's address may come from an earlier region, unseen by LLVM. */
    bool keeps_private_addresses;
    bool stays_together; /* a group's work-items always reach the same barrier */
    size_t kept_bytes;
    unsigned sub_group_width;
    /* A collective region has no vectors. The offset is in the lanes' memory. */
    bool takes_turns;
    size_t exchange_offset;
    /* Only of a twin; see strides.c. */
    const struct cpu_kernel *original;
    const struct cpu_strides *strides;
} cpu_kernel;

typedef struct cpu_target {
    LLVMTargetMachineRef machine;
    LLVMTargetMachineRef plain_machine; /* one for which LLVM makes no masked accesses */
    widen_target vectors;
    cc_cpu_options options;
    bool fuses; /* products and sums */
} cpu_target;

/* machines.c: also sets the module's triple. */
cpu_target cpu_describe_target(LLVMModuleRef module, const fx_image *image, cc_cpu_options options);

/* step.c */
void cpu_create_step(cpu_kernel *kernel, LLVMValueRef body);
/* Once the body is inlined. */
void cpu_bind_step(cpu_kernel *kernel, const cpu_target *target);
/* As invariant, so that they are repeated after a barrier. Optimising makes new ones. */
void cpu_mark_argument_loads(LLVMValueRef step);
/* Drops what LLVM inferred from the step before it was split. */
void cpu_clear_step_attributes(const cpu_kernel *kernel);
/* Of the step's parameters: in a vector of work-items, or across a whole group. */
void cpu_shape_params(bool across_group, shape params[CPU_STEP_PARAMS]);
/* Builds it, in the step or in a version. */
LLVMValueRef cpu_local_size(LLVMValueRef function, unsigned dimension);

/* sub_groups.c */
/* Returns whether the kernel can tell where its sub-groups begin. */
bool cpu_bind_sub_groups(cpu_kernel *kernel);
ir_values cpu_collectives(LLVMValueRef function);
/* As if each work-item were a sub-group. */
void cpu_lower_collectives_alone(LLVMValueRef function);
/* Makes a version work out its local ids from the linear one, so that it may span rows. */
void cpu_derive_local_ids(const cpu_kernel *kernel, LLVMValueRef version);

/* transpose.c: for a kernel that cannot tell its groups apart in dimension 1. */
void cpu_choose_direction(cpu_kernel *kernel, const cpu_target *target);

/* strides.c, once the steps are simplified */
/* False if the kernel needs none. */
bool cpu_make_twin(cpu_kernel *kernel, const cpu_target *target, size_t index, cpu_kernel *twin);
/* After the entry points of both, appends the kernel's own as LLVM text. */
void cpu_write_choice(const cpu_kernel *twin, fx_buffer *text);

/* checks.c */
void cpu_bind_checks(const cpu_kernel *kernel);
/* Appends the functions through which they call the runtime, as LLVM text. */
void cpu_write_check_calls(fx_buffer *text);

/* symbols.c: for debuggers and profilers, after the last optimisation. */
void cpu_describe_code(const cpu_kernel *kernels, const cc_program *program);

/* turns.c: makes the single version of a collective region run one turn of a work-item. */
void cpu_make_turns(cpu_kernel *kernel, LLVMValueRef version);

/* arrays.c */
void cpu_lay_out_local_arrays(cpu_kernel *kernel);
/* Addresses are built at the end of `prologue`. */
void cpu_lay_out_private_arrays(cpu_kernel *kernel, LLVMBasicBlockRef prologue);
/* Builds the address of `bytes` more for each slot. */
LLVMValueRef cpu_reserve_item_array(cpu_kernel *kernel, size_t bytes, size_t alignment);
/* Builds the address of a new per-work-item variable. */
LLVMValueRef cpu_reserve_item_memory(cpu_kernel *kernel, size_t bytes, size_t alignment);

/* lane_arrays.c */
/* For an array that lives across barriers. False if it must have a piece for each work-item. */
bool cpu_interleave_item_array(cpu_kernel *kernel, LLVMValueRef variable, size_t bytes);
/* Builds the address of the `shared_private_bytes`, which follow what work-items keep. */
LLVMValueRef cpu_lane_memory(const cpu_kernel *kernel, LLVMValueRef function);
/* Gives each of `width` lanes its own copy of the function's private arrays, at the end of that
 * memory. Returns the size that it then needs. */
size_t cpu_lay_out_lane_arrays(const cpu_kernel *kernel, LLVMValueRef function, unsigned width);

/* barriers.c */
void cpu_split_at_barriers(cpu_kernel *kernel, const cpu_target *target);

/* versions.c */
void cpu_make_versions(cpu_kernel *kernel, const cpu_target *target);
/* `kind` is single, masked or quick. */
const char *cpu_version_name(const cpu_kernel *kernel, size_t region, const char *kind);

/* growth.c */
/* Before the steps are split, so that few values cross barriers. It sets the efforts. */
void cpu_simplify_steps(cpu_kernel *kernels, size_t count, const cpu_target *target,
                        LLVMModuleRef module);

/* finish.c */
/* After the last optimisation. */
void cpu_divide_long_blocks(LLVMValueRef function);
/* Once the entry points are in the module. */
void cpu_optimise_entries(const cpu_kernel *kernels, size_t count, const cpu_target *target,
                          LLVMModuleRef module);

/* neighbours.c: true if the function must be analysed again. */
bool cpu_join_neighbours(const uniformity *of, const cpu_target *target);

/* entry.c: appends the kernel's entry point as LLVM text, and what all of them share. */
void cpu_write_entry(const cpu_kernel *kernel, fx_buffer *text);
void cpu_write_shared_text(fx_buffer *text);

#endif
