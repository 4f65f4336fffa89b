/* The process-wide table of what falx has allocated. */
#ifndef FX_ALLOCATIONS_H
#define FX_ALLOCATIONS_H

#include "core/context/device_context.h"

typedef struct fx_allocation {
    void *start;
    size_t bytes;
    falx_memory_kind kind;
    falx_context *context; /* NULL while it lies in a pool, or in quarantine */
    fx_device_context *device_context;
    void *native;                /* what the back end allocated, which may begin before `start` */
    struct fx_block *block;      /* if it is a pool's */
    size_t spare_bytes;          /* at the end of such a one, which were not asked for */
    bool is_exported, is_opened; /* to and from another process */
} fx_allocation;

falx_status fx_allocations_add(const fx_allocation *allocation);
/* The allocation that `address` lies in. */
bool fx_allocations_find(const void *address, fx_allocation *found);
/* Takes the allocation of `context` that starts at `start` from its user, or says why not. Only a
 * pool's stays in the table; `needs_pool` refuses any other. */
falx_status fx_allocations_take(const falx_context *context, const void *start, bool needs_pool,
                                fx_allocation *taken);

/* Gives a pool's to a user. */
void fx_allocations_lend(const void *start, falx_context *context, size_t bytes);
void fx_allocations_mark_exported(const void *start);
void fx_allocations_forget(const void *start);

#endif
