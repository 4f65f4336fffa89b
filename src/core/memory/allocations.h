/* The process-wide table of what falx_malloc has handed out. */
#ifndef FX_ALLOCATIONS_H
#define FX_ALLOCATIONS_H

#include "core/context/device_context.h"

typedef struct fx_allocation {
    void *start;
    size_t bytes;
    falx_memory_kind kind;
    falx_context *context;
    fx_device_context *device_context;
    void *native; /* what the back end allocated, which may begin before `start` */
} fx_allocation;

falx_status fx_allocations_add(const fx_allocation *allocation);
/* The allocation that `address` lies in. */
bool fx_allocations_find(const void *address, fx_allocation *found);
/* Only if an allocation of `context` starts at `start`. */
bool fx_allocations_remove(const falx_context *context, const void *start, fx_allocation *removed);

#endif
