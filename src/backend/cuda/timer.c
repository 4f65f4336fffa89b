/* A context's timer, and whether launches may rely on it. */
#include "backend/cuda/timing.h"

#include "base/support/log.h"
#include "base/threads/host_clock.h"

#include <stdlib.h>

falx_status fx_cuda_timer_open(fx_native_context *context)
{
    if (atomic_load(&context->timer))
        return FALX_OK;
    if (!fx_cuda.cuStreamCreateWithPriority)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "the driver's streams have no priorities");
    uint64_t items;
    FX_TRY(fx_cuda_query(context->device, FALX_FACT_MAX_UNIT_WORK_ITEMS, &items));
    fx_cuda_timer *timer = malloc(sizeof *timer);
    if (!timer)
        return FX_NO_MEMORY("a timer");
    size_t sm_count = context->device->info.num_compute_units;
    *timer = (fx_cuda_timer){context, .cells.rows = sm_count,
                             .most_stamping_warps = sm_count * items / FX_CUDA_WARP,
                             .lock = FX_MUTEX(TIMER)};
    falx_status status = fx_cuda_probes_load(timer->context, &timer->probes, sm_count);
    if (status == FALX_OK &&
        atomic_compare_exchange_strong(&context->timer, &(fx_cuda_timer *){NULL}, timer))
        return FALX_OK;
    fx_cuda_probes_unload(&timer->probes);
    free(timer);
    return status;
}

/* Anchors carry the tie along while launches are timed. Across a long pause they cannot. */
static bool is_recent(fx_cuda_timer *timer, uint64_t now)
{
    uint64_t used = atomic_load_explicit(&timer->used_ns, memory_order_acquire);
    return used != 0 && now < used + FX_CUDA_TIE_IDLE_NS;
}

static void renew_tie(fx_cuda_timer *timer)
{
    const fx_native_context *context = timer->context;
    uint64_t began = fx_now();
    fx_message saved;
    fx_error_save(&saved);
    fx_cuda_scope scope;
    falx_status status = fx_cuda_enter_relaxed(context->handle, &scope);
    if (status == FALX_OK)
        status = fx_cuda_leave(&scope, fx_cuda_tie(timer));
    uint64_t now = fx_now();
    if (status == FALX_OK)
        timer->used_ns = timer->tied_ns = now;
    else
        fx_log("cuda:%zu: the timer cannot be tied to events, as %s",
               context->device->info.native_index,
               status == FALX_ERROR_TIMEOUT ? "the device is too busy" : falx_last_error());
    /* A profiler can make one try take seconds. */
    timer->retry_at = status == FALX_ERROR_FEATURE_NOT_SUPPORTED ? FX_FOREVER
                      : status == FALX_OK ? now + FX_CUDA_TIE_PAUSE_NS
                                          : now + FX_CUDA_TIE_RETRY_FACTOR * (now - began);
    fx_error_restore(&saved, FALX_OK);
}

bool fx_cuda_timer_is_ready(fx_cuda_timer *timer)
{
    uint64_t now = fx_now();
    bool wants_tie =
        !is_recent(timer, now) || timer->is_doubted || now > timer->tied_ns + FX_CUDA_TIE_LIFE_NS;
    if (wants_tie && now >= timer->retry_at) {
        fx_lock(&timer->lock);
        if (now >= timer->retry_at)
            renew_tie(timer);
        fx_unlock(&timer->lock);
    }
    if (!is_recent(timer, now))
        return false;
    atomic_store_explicit(&timer->used_ns, now, memory_order_release);
    return true;
}
