/* The life of pools, and giving their memory back. */
#include "core/memory/pool.h"

#include "base/threads/host_clock.h"
#include "core/memory/native.h"

#include <stdlib.h>

fx_mutex fx_pools_lock = FX_MUTEX(POOLS);
static LIST_HEAD(, falx_pool) pools = LIST_HEAD_INITIALIZER(pools);

/* A block that has left its pool, which may end meanwhile. */
typedef struct leaver {
    fx_block *block;
    fx_device_context *device_context;
    falx_memory_kind kind;
} leaver;

static bool has_got_to(fx_signal *signal, fx_signal_state state)
{
    return !signal || fx_signal_get_state(signal) >= state ||
           (fx_signal_get_state(signal) == FX_SIGNAL_ISSUED && fx_signal_poll(signal) == FALX_OK);
}

/* The largest first, as the fewest calls then reach the driver. */
static leaver detach(falx_pool *pool, size_t keep_bytes, fx_signal_state state)
{
    assert(fx_holds(&fx_pools_lock));
    for (size_t size = FX_POOL_SIZES; pool->reserved_bytes > keep_bytes && size-- > 0;) {
        for (fx_block *block = TAILQ_FIRST(&pool->idle[size]); block;
             block = TAILQ_NEXT(block, link)) {
            if (!has_got_to(block->freed, state))
                continue;
            TAILQ_REMOVE(&pool->idle[size], block, link);
            pool->reserved_bytes -= block->bytes;
            return (leaver){block, pool->device_context, pool->kind};
        }
    }
    return (leaver){0};
}

/* False if there is no block. One that the driver will not take is lost with its device. */
static bool give_back(leaver leaving)
{
    fx_block *block = leaving.block;
    if (!block)
        return false;
    fx_message saved;
    fx_error_save(&saved);
    if (block->freed)
        fx_signal_wait(block->freed, FX_FOREVER);
    fx_signal_release(block->freed);
    fx_allocations_forget(block->start);
    leaving.device_context->backend->free(leaving.device_context->native, leaving.kind,
                                          block->start);
    fx_error_restore(&saved, FALX_OK);
    free(block);
    return true;
}

void fx_pool_shrink(falx_pool *pool, size_t bytes, fx_signal_state state)
{
    leaver leaving;
    do {
        fx_lock(&fx_pools_lock);
        leaving = detach(pool, bytes, state);
        fx_unlock(&fx_pools_lock);
    } while (give_back(leaving));
}

/* Back ends may share a device or the host's memory, so all pools count. But a foreign context that
 * the caller does not use may be gone at any time. */
bool fx_pools_make_room(const fx_device_context *needy)
{
    for (bool has_given = false;; has_given = true) {
        leaver leaving = {0};
        fx_lock(&fx_pools_lock);
        for (falx_pool *pool = LIST_FIRST(&pools); pool && !leaving.block;
             pool = LIST_NEXT(pool, link))
            if (pool->device_context == needy || !pool->device_context->signals.is_foreign)
                leaving = detach(pool, 0, FX_SIGNAL_ISSUED);
        fx_unlock(&fx_pools_lock);
        if (!give_back(leaving))
            return has_given;
    }
}

static void end(falx_pool *pool)
{
    fx_pool_shrink(pool, 0, FX_SIGNAL_HELD);
    fx_lock(&fx_pools_lock);
    LIST_REMOVE(pool, link);
    fx_unlock(&fx_pools_lock);
    falx_context_release(pool->context);
    free(pool);
}

static void end_on_worker(fx_job *job)
{
    end(FX_CONTAINER(job, falx_pool, ending));
}

static falx_status create(fx_device_context *device_context, falx_memory_kind kind,
                          falx_pool **created)
{
    FX_TRY(fx_native_check_request(device_context->device, kind, 0));
    falx_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return FX_NO_MEMORY("a pool");
    *pool = (falx_pool){1, NULL, device_context, kind, .ending = {end_on_worker, FX_JOB_WAIT}};
    for (size_t size = 0; size < FX_POOL_SIZES; size++)
        TAILQ_INIT(&pool->idle[size]);
    fx_lock(&fx_pools_lock);
    LIST_INSERT_HEAD(&pools, pool, link);
    fx_unlock(&fx_pools_lock);
    *created = pool;
    return FALX_OK;
}

falx_status falx_pool_create(falx_context *context, falx_device *device, falx_memory_kind kind,
                             uint32_t flags, size_t max_bytes, falx_pool **pool)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(pool);
    if (flags & ~(uint32_t)FALX_POOL_ZEROED)
        return FX_INVALID("pool flags 0x%x are unknown; use 0 or FALX_POOL_ZEROED", flags);
    fx_device_context *device_context;
    FX_TRY(fx_context_open(&context, device, &device_context));
    FX_TRY(fx_workers_start());
    FX_TRY(create(device_context, kind, pool));
    falx_context_retain((*pool)->context = context);
    (*pool)->is_zeroed = flags & FALX_POOL_ZEROED;
    (*pool)->max_bytes = max_bytes;
    return FALX_OK;
}

static void trim_defaults(fx_device_context *device_context)
{
    for (size_t kind = 0; kind < FX_COUNT(device_context->default_pools); kind++)
        if (device_context->default_pools[kind])
            fx_pool_shrink(device_context->default_pools[kind], 0, FX_SIGNAL_ISSUED);
}

falx_status fx_pool_default(fx_device_context *device_context, falx_memory_kind kind,
                            falx_pool **pool)
{
    _Atomic(falx_pool *) *slot = &device_context->default_pools[kind];
    falx_pool *known = atomic_load(slot), *made;
    if (!known) {
        FX_TRY(create(device_context, kind, &made));
        device_context->trim_pools = trim_defaults;
        if (atomic_compare_exchange_strong(slot, &known, made))
            known = made;
        else
            end(made);
    }
    *pool = known;
    return FALX_OK;
}

falx_status falx_context_default_pool(falx_context *context, falx_device *device,
                                      falx_memory_kind kind, falx_pool **pool)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(pool);
    fx_device_context *device_context;
    FX_TRY(fx_native_check_request(device, kind, 0));
    FX_TRY(fx_context_open(&context, device, &device_context));
    return fx_pool_default(device_context, kind, pool);
}

falx_status falx_pool_trim(falx_pool *pool, size_t keep_bytes)
{
    FX_ENTER();
    FX_REQUIRE(pool);
    fx_pool_shrink(pool, keep_bytes, FX_SIGNAL_ISSUED);
    return FALX_OK;
}

falx_status falx_pool_set_threshold(falx_pool *pool, size_t bytes)
{
    FX_ENTER();
    FX_REQUIRE(pool);
    fx_lock(&fx_pools_lock);
    pool->threshold_bytes = bytes;
    fx_unlock(&fx_pools_lock);
    return FALX_OK;
}

falx_status falx_pool_query(falx_pool *pool, falx_pool_fact fact, size_t *value)
{
    FX_ENTER();
    FX_REQUIRE(pool);
    FX_REQUIRE(value);
    const size_t *facts[] = {[FALX_POOL_USED_BYTES] = &pool->used_bytes,
                             [FALX_POOL_RESERVED_BYTES] = &pool->reserved_bytes,
                             [FALX_POOL_THRESHOLD_BYTES] = &pool->threshold_bytes};
    if ((size_t)fact >= FX_COUNT(facts))
        return FX_INVALID("%d is not a falx_pool_fact", (int)fact);
    fx_lock(&fx_pools_lock);
    *value = *facts[fact];
    fx_unlock(&fx_pools_lock);
    return FALX_OK;
}

void falx_pool_retain(falx_pool *pool)
{
    if (pool && pool->context)
        fx_refs_add(&pool->refs);
}

/* Freeing may wait for the device, so a worker does it. A foreign context's owner cannot know when
 * that has been. */
void falx_pool_release(falx_pool *pool)
{
    if (!pool || fx_forked || !pool->context || !fx_refs_drop(&pool->refs))
        return;
    if (pool->context->foreign)
        fx_pool_shrink(pool, 0, FX_SIGNAL_ISSUED);
    fx_lock(&fx_pools_lock);
    bool is_empty = pool->reserved_bytes == 0;
    fx_unlock(&fx_pools_lock);
    if (is_empty)
        end(pool);
    else
        fx_workers_post(&pool->ending);
}
