/* Pools keep freed memory for later allocations. A block is one allocation of the back end's, of
 * one of a few sizes. Freed in a queue's order, it carries the signal of that command. */
#ifndef FX_POOL_H
#define FX_POOL_H

#include "base/support/tuning.h"
#include "core/memory/allocations.h"

#include <sys/queue.h>

enum {
    FX_POOL_SIZES = 64 * FX_POOL_SIZES_PER_DOUBLING
};

typedef struct fx_block {
    falx_pool *pool;
    void *start;
    size_t bytes;

    /* While it is allocated. Its user holds a reference, and so does a graph that uses it. */
    fx_refs refs;
    falx_context *context;
    size_t asked_bytes;
    bool is_new;

    /* What its next use must follow, or NULL; and the first stream of that signal's queue. */
    fx_signal *freed;
    uint64_t freed_on;
    TAILQ_ENTRY(fx_block) link;
} fx_block;

struct falx_pool {
    fx_refs refs;          /* also one for each allocated block */
    falx_context *context; /* NULL for a default one */
    fx_device_context *device_context;
    falx_memory_kind kind;
    bool is_zeroed;
    size_t max_bytes;
    fx_job ending;

    /* Under the lock of all pools. */
    size_t used_bytes, most_used_bytes, reserved_bytes, threshold_bytes;
    TAILQ_HEAD(fx_blocks, fx_block) idle[FX_POOL_SIZES]; /* each the oldest first */
    LIST_ENTRY(falx_pool) link;
};

extern fx_mutex fx_pools_lock;

/* ---- pool.c ---- */

falx_status fx_pool_default(fx_device_context *device_context, falx_memory_kind kind,
                            falx_pool **pool);
/* Gives back idle blocks until the pool holds no more than `bytes`, of those whose signals have got
 * to `state`. It waits for these signals. */
void fx_pool_shrink(falx_pool *pool, size_t bytes, fx_signal_state state);
/* Empties the pools that could be what fills the device. False if they had nothing to give. */
bool fx_pools_make_room(const fx_device_context *needy);

/* ---- blocks.c ---- */

/* Who asks for memory. */
typedef struct fx_request {
    falx_context *context;
    size_t bytes;
    /* NULL if only memory that nothing uses will do. Otherwise it says whether the user would
     * follow a block's signal anyway. When memory is short, it may get any block. */
    bool (*follows)(const struct fx_request *request, const fx_block *block);
} fx_request;

/* The user must follow the block's `freed`. */
falx_status fx_pool_allocate(falx_pool *pool, const fx_request *request, fx_block **block);
/* Drops a reference to an fx_block, which the table no longer lends. */
void fx_block_release(void *block);

#endif
