/* How the runtime calls a kernel that falx-cc compiled for the CPU. Part of the bundle format. */
#ifndef FX_CPU_ABI_H
#define FX_CPU_ABI_H

#include "image/image.h"

/* All fields are 64 bits wide. Dimensions past `dims` hold 1. */
typedef struct fx_cpu_grid {
    uint64_t groups[3], local[3], dims;
    uint64_t private_offset; /* where private memory starts in `scratch` */
} fx_cpu_grid;

/* Runs the work-groups [begin, end), numbered with dimension 0 fastest; begin < end.
 *
 * `args` is the argument block, aligned to 16 bytes. `scratch` is this thread's alone and aligned
 * to FX_MAX_ALIGNMENT, as is each of its parts:
 *   - the kernel's own local arrays: the signature's `local_bytes`;
 *   - the launch's `local` arguments;
 *   - at `private_offset`, private arrays that work-items use in turn: `shared_private_bytes`;
 *   - what work-items keep across barriers: `item_bytes` times fx_cpu_item_slots(). */
typedef void fx_cpu_entry(const void *args, const fx_cpu_grid *grid, void *scratch, uint64_t begin,
                          uint64_t end);

/* Each kept value is an array with this many slots, so that arrays start on vector boundaries. */
#define FX_CPU_ITEM_ROUNDING 16

static inline size_t fx_cpu_item_slots(size_t group_size)
{
    return fx_align_up(group_size, FX_CPU_ITEM_ROUNDING);
}

#endif
