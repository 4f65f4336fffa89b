/* Chooses a block for a request, and takes it back. */
#include "core/memory/native.h"
#include "core/memory/pool.h"

#include <stdlib.h>

/* Sizes lie evenly between two powers of two. Gives the number of the least that holds the bytes.
 */
static size_t size_for(size_t bytes, size_t *rounded)
{
    size_t last = fx_max(bytes, FX_POOL_LEAST_BYTES) - 1;
    size_t doubling = 63 - (size_t)__builtin_clzl(last);
    size_t step = ((size_t)1 << doubling) / FX_POOL_SIZES_PER_DOUBLING;
    *rounded = (last / step + 1) * step;
    return (doubling - 1) * FX_POOL_SIZES_PER_DOUBLING + last / step;
}

static struct fx_blocks *list_for(falx_pool *pool, size_t bytes)
{
    size_t unused;
    return &pool->idle[size_for(bytes, &unused)];
}

/* A failed command is over too, and its failure is none of the next user's. */
static bool is_unused(fx_block *block, bool asks_driver)
{
    fx_signal *signal = block->freed;
    if (signal && (fx_signal_get_state(signal) >= FX_SIGNAL_DONE ||
                   (asks_driver && fx_signal_poll(signal) == FALX_OK))) {
        fx_signal_release(signal);
        block->freed = NULL;
    }
    return !block->freed;
}

static fx_block *find_among(struct fx_blocks *list, const fx_request *request, bool is_short)
{
    fx_block *block;
    size_t looks = 0, polls = 0;
    for (block = TAILQ_LAST(list, fx_blocks); block && looks++ < FX_POOL_LOOKS;
         block = TAILQ_PREV(block, fx_blocks, link))
        if (block->bytes >= request->bytes &&
            (is_unused(block, false) || (request->follows && request->follows(request, block))))
            return block;
    for (block = TAILQ_FIRST(list); block && polls++ < FX_POOL_POLLS;
         block = TAILQ_NEXT(block, link))
        if (block->bytes >= request->bytes &&
            (is_unused(block, true) || (is_short && request->follows)))
            return block;
    return NULL;
}

static fx_block *take_idle(falx_pool *pool, const fx_request *request, bool is_short)
{
    assert(fx_holds(&fx_pools_lock));
    struct fx_blocks *list = list_for(pool, request->bytes);
    for (size_t i = 0; i <= FX_POOL_LARGER_SIZES; i++) {
        fx_block *block = find_among(&list[i], request, is_short);
        if (block) {
            TAILQ_REMOVE(&list[i], block, link);
            block->is_new = false;
            return block;
        }
    }
    return NULL;
}

static falx_status make_block(falx_pool *pool, size_t bytes, fx_block **made)
{
    fx_block *block = malloc(sizeof *block);
    if (!block)
        return FX_NO_MEMORY("a pool's block");
    fx_allocation allocation = {NULL,          bytes, pool->kind, NULL, pool->device_context,
                                .block = block};
    falx_status status = fx_native_allocate(&allocation, 0);
    if (status != FALX_OK) {
        free(block);
        return status;
    }
    *block = (fx_block){pool, allocation.start, bytes, .is_new = true};
    fx_lock(&fx_pools_lock);
    pool->reserved_bytes += bytes;
    fx_unlock(&fx_pools_lock);
    *made = block;
    return FALX_OK;
}

/* `room` is what the pool may hold in all before it gives anything back. */
static falx_status grow(falx_pool *pool, const fx_request *request, size_t room, fx_block **block)
{
    size_t rounded;
    size_for(request->bytes, &rounded);
    fx_pool_shrink(pool, room - fx_min(rounded, room), FX_SIGNAL_DONE);
    falx_status status = make_block(pool, rounded, block);
    if (status != FALX_ERROR_OUT_OF_MEMORY)
        return status;
    fx_lock(&fx_pools_lock);
    *block = take_idle(pool, request, true);
    fx_unlock(&fx_pools_lock);
    if (*block)
        return FALX_OK;
    fx_pools_make_room(pool->device_context);
    return make_block(pool, request->bytes, block);
}

/* Drivers and Linux overcommit, so a submitter that is far ahead could otherwise take it all. */
static size_t bound_of(const falx_pool *pool)
{
    size_t half = pool->device_context->device->info.global_mem_size / 2;
    return pool->max_bytes ? fx_min(pool->max_bytes, half) : half;
}

static falx_status reserve(falx_pool *pool, const fx_request *request, fx_block **block,
                           size_t *room)
{
    assert(fx_holds(&fx_pools_lock));
    size_t bytes = request->bytes, bound = bound_of(pool);
    if (pool->max_bytes && bytes > pool->max_bytes - pool->used_bytes)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY,
                       "cannot allocate %zu bytes from a pool of at most %zu, of which %zu are in "
                       "use",
                       bytes, pool->max_bytes, pool->used_bytes);
    pool->used_bytes += bytes;
    *block = take_idle(pool, request, false);
    if (!*block && pool->reserved_bytes + bytes > bound)
        *block = take_idle(pool, request, true);
    size_t usual =
        fx_max(2 * fx_max(pool->most_used_bytes, pool->used_bytes), FX_POOL_LEAST_THRESHOLD);
    *room = fx_max(pool->threshold_bytes, fx_min(usual, bound));
    if (*block)
        pool->most_used_bytes = fx_max(pool->most_used_bytes, pool->used_bytes);
    return FALX_OK;
}

falx_status fx_pool_allocate(falx_pool *pool, const fx_request *request, fx_block **block)
{
    if (request->bytes > PTRDIFF_MAX / 2)
        return FX_FAIL(FALX_ERROR_OUT_OF_MEMORY, "no memory has %zu bytes", request->bytes);
    FX_TRY(fx_native_check_request(pool->device_context->device, pool->kind, request->bytes));
    size_t room;
    fx_lock(&fx_pools_lock);
    falx_status status = reserve(pool, request, block, &room);
    fx_unlock(&fx_pools_lock);
    FX_TRY(status);
    if (!*block) {
        fx_message saved;
        fx_error_save(&saved);
        status = fx_error_restore(&saved, grow(pool, request, room, block));
        fx_lock(&fx_pools_lock);
        if (status != FALX_OK)
            pool->used_bytes -= request->bytes;
        pool->most_used_bytes = fx_max(pool->most_used_bytes, pool->used_bytes);
        fx_unlock(&fx_pools_lock);
        FX_TRY(status);
    }
    atomic_store_explicit(&(*block)->refs, 1, memory_order_relaxed);
    (*block)->asked_bytes = request->bytes;
    falx_context_retain((*block)->context = request->context);
    falx_pool_retain(pool);
    return FALX_OK;
}

void fx_block_release(void *block)
{
    fx_block *own = block;
    if (!fx_refs_drop(&own->refs))
        return;
    falx_pool *pool = own->pool;
    falx_context *context = own->context;
    fx_lock(&fx_pools_lock);
    pool->used_bytes -= own->asked_bytes;
    struct fx_blocks *list = list_for(pool, own->bytes);
    TAILQ_INSERT_TAIL(list, own, link);
    fx_unlock(&fx_pools_lock);
    falx_pool_release(pool);
    falx_context_release(context);
}
