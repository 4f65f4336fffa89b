/* Runs kernels that were compiled with checks; see image/cpu_checks.h. */
#ifndef FX_CPU_CHECKS_RUN_H
#define FX_CPU_CHECKS_RUN_H

#include "base/data/buffer.h"
#include "image/cpu_checks.h"

/* ---- run.c ---- */

/* What a thread needs for a launch, after the kernel's own scratch memory. */
size_t fx_check_scratch_bytes(const fx_check_table *table, const fx_cpu_grid *grid);

/* The entry point, and what a thread would call it with. */
typedef struct fx_check_call {
    fx_cpu_entry *entry;
    const fx_check_table *table;
    const fx_cpu_grid *grid;
    const void *args;
    size_t check_args_at;
    char *scratch;
    size_t scratch_bytes; /* with the checks' own */
    size_t begin, end;
} fx_check_call;

/* After a finding it appends a message and returns false. */
bool fx_check_run(const fx_check_call *call, fx_buffer *message);

/* ---- findings.c: each appends a message ---- */

typedef struct fx_check_scene {
    const fx_check_table *table;
    const fx_cpu_grid *grid;
    const fx_check_args *args;
    size_t group;
} fx_check_scene;

void fx_check_describe(const fx_check_scene *scene, const fx_finding *finding, fx_buffer *text);
/* For work-items that have not all reached the same barrier. */
void fx_check_describe_barriers(const fx_check_scene *scene, const uint32_t *reached,
                                fx_buffer *text);

static inline size_t fx_check_item_of(const fx_check_table *table, uint64_t shadow)
{
    return shadow >> table->item_shift & ((1U << FX_SHADOW_ITEM_BITS) - 1);
}

static inline size_t fx_check_group_size(const fx_cpu_grid *grid)
{
    return grid->local[0] * grid->local[1] * grid->local[2];
}

#endif
