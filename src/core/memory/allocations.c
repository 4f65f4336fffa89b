#include "core/memory/allocations.h"

#include <search.h>
#include <stdlib.h>

static fx_mutex lock = FX_MUTEX(LEAF); /* guards the tree */
static void *tree;

/* Overlapping ranges are equal, so a range of one byte finds the allocation around it. */
static int compare(const void *left, const void *right)
{
    const fx_allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    if (a_start < b_start)
        return b_start - a_start < a->bytes ? 0 : -1;
    return a_start - b_start < b->bytes ? 0 : 1;
}

static fx_allocation *lookup(const void *address, size_t bytes)
{
    assert(fx_holds(&lock));
    fx_allocation key = {.start = (void *)address, .bytes = bytes};
    fx_allocation **node = (fx_allocation **)tfind(&key, &tree, compare);
    return node ? *node : NULL;
}

static void erase(fx_allocation *entry)
{
    tdelete(entry, &tree, compare);
    free(entry);
}

falx_status fx_allocations_add(const fx_allocation *allocation)
{
    fx_allocation *entry = malloc(sizeof *entry);
    if (!entry)
        return FX_NO_MEMORY("the table of allocations");
    *entry = *allocation;
    fx_lock(&lock);
    /* Whatever overlaps new memory was freed behind falx's back. */
    for (fx_allocation *stale; (stale = lookup(entry->start, entry->bytes));)
        erase(stale);
    bool added = tsearch(entry, &tree, compare) != NULL;
    fx_unlock(&lock);
    if (added)
        return FALX_OK;
    free(entry);
    return FX_NO_MEMORY("the table of allocations");
}

bool fx_allocations_find(const void *address, fx_allocation *found)
{
    fx_lock(&lock);
    const fx_allocation *entry = lookup(address, 1);
    if (entry)
        *found = *entry;
    fx_unlock(&lock);
    return entry != NULL;
}

static falx_status check_owner(const fx_allocation *entry, const falx_context *context,
                               const void *pointer, bool needs_pool)
{
    if (!entry || !entry->context)
        return FX_INVALID("cannot free %p: falx_malloc did not return it, or it is already freed",
                          pointer);
    if (entry->context != context)
        return FX_INVALID("cannot free %p here: it was allocated in another context", pointer);
    if (entry->start != pointer)
        return FX_INVALID("cannot free %p: it is inside the allocation that starts at %p", pointer,
                          entry->start);
    if (entry->is_opened)
        return FX_INVALID("cannot free %p, which is another process's; close it", pointer);
    if (needs_pool && !entry->block)
        return FX_INVALID("cannot free %p in a queue's order, as it is from no pool; free it "
                          "plainly once its commands are over",
                          pointer);
    return FALX_OK;
}

falx_status fx_allocations_take(const falx_context *context, const void *start, bool needs_pool,
                                fx_allocation *taken)
{
    fx_lock(&lock);
    fx_allocation *entry = lookup(start, 1);
    falx_status status = check_owner(entry, context, start, needs_pool);
    if (status == FALX_OK) {
        *taken = *entry;
        if (entry->block)
            entry->context = NULL;
        else
            erase(entry);
    }
    fx_unlock(&lock);
    return status;
}

void fx_allocations_lend(const void *start, falx_context *context, size_t bytes)
{
    fx_lock(&lock);
    fx_allocation *entry = lookup(start, 1);
    if (entry) {
        entry->context = context;
        entry->spare_bytes = entry->bytes - bytes;
    }
    fx_unlock(&lock);
}

void fx_allocations_mark_exported(const void *start)
{
    fx_lock(&lock);
    fx_allocation *entry = lookup(start, 1);
    if (entry)
        entry->is_exported = true;
    fx_unlock(&lock);
}

void fx_allocations_forget(const void *start)
{
    fx_lock(&lock);
    fx_allocation *entry = lookup(start, 1);
    if (entry)
        erase(entry);
    fx_unlock(&lock);
}
