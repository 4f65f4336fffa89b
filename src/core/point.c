#include "core/point.h"

#include "base/threads/host_clock.h"
#include "core/port.h"

#include <stdlib.h>

static falx_status create(fx_port *port, bool timed, fx_point **created)
{
    if (timed)
        FX_TRY(fx_timeline_prepare(port));
    fx_point *point = malloc(sizeof *point);
    if (!point)
        return FX_NO_MEMORY("an event");
    *point = (fx_point){.port = port, .timed = timed};
    falx_status status = port->backend->marker_create(port->native, timed, &point->end);
    if (status != FALX_OK) {
        free(point);
        return status;
    }
    if (timed) {
        point->next_timed = atomic_load(&port->points.timed);
        while (!atomic_compare_exchange_weak(&port->points.timed, &point->next_timed, point))
            continue;
    }
    *created = point;
    return FALX_OK;
}

static fx_point *take_from_pool(fx_point_pool *pool, bool timed)
{
    fx_spin_lock(&pool->lock);
    fx_point *point = pool->free[timed];
    if (point)
        pool->free[timed] = point->next_free;
    fx_spin_unlock(&pool->lock);
    return point;
}

falx_status fx_point_acquire(fx_port *port, fx_spare_points *spares, bool timed, bool with_start,
                             fx_point **acquired)
{
    fx_point *point = spares->of[timed] ? spares->of[timed] : take_from_pool(&port->points, timed);
    spares->of[timed] = NULL;
    if (!point)
        FX_TRY(create(port, timed, &point));

    point->has_start = timed && with_start;
    if (point->has_start && !point->start) {
        falx_status status = port->backend->marker_create(port->native, true, &point->start);
        if (status != FALX_OK) {
            fx_point_recycle(point);
            return status;
        }
    }
    point->behind = NULL;
    point->lane = 0;
    point->watched = false;
    atomic_store_explicit(&point->state, FX_POINT_HELD, memory_order_relaxed);
    atomic_store_explicit(&point->has_sleepers, false, memory_order_relaxed);
    atomic_store_explicit(&point->start_ns, 0, memory_order_relaxed);
    atomic_store_explicit(&point->end_ns, 0, memory_order_relaxed);
    atomic_store_explicit(&point->refs, 1, memory_order_release);
    *acquired = point;
    return FALX_OK;
}

void fx_point_recycle(fx_point *point)
{
    if (point->failure.status != FALX_OK)
        fx_failure_clear(&point->failure);
    fx_point_pool *pool = &point->port->points;
    fx_spin_lock(&pool->lock);
    point->next_free = pool->free[point->timed];
    pool->free[point->timed] = point;
    fx_spin_unlock(&pool->lock);
}

void fx_point_release_to(fx_point *point, const fx_port *port, fx_spare_points *spares)
{
    /* Only a timed point can gain a reference from one who holds none. */
    bool is_last = !point->timed && atomic_load_explicit(&point->refs, memory_order_acquire) == 1;
    if (!is_last && !fx_refs_drop(&point->refs))
        return;
    if (point->port == port && !spares->of[point->timed] && point->failure.status == FALX_OK)
        spares->of[point->timed] = point;
    else
        fx_point_recycle(point);
}

void fx_point_return_spares(fx_spare_points *spares)
{
    for (size_t timed = 0; timed < FX_COUNT(spares->of); timed++)
        if (spares->of[timed])
            fx_point_recycle(spares->of[timed]);
}

void fx_point_pool_clear(fx_port *port)
{
    fx_point_pool *pool = &port->points;
    for (size_t timed = 0; timed < FX_COUNT(pool->free); timed++) {
        fx_spin_lock(&pool->lock);
        fx_point *idle = pool->free[timed];
        pool->free[timed] = NULL;
        fx_spin_unlock(&pool->lock);
        for (fx_point *next; idle; idle = next) {
            next = idle->next_free;
            port->backend->marker_clear(idle->end);
            if (idle->start)
                port->backend->marker_clear(idle->start);
            fx_point_recycle(idle);
        }
    }
}

bool fx_point_try_retain(fx_point *point)
{
    size_t refs = atomic_load(&point->refs);
    while (refs > 0 && !atomic_compare_exchange_weak(&point->refs, &refs, refs + 1))
        continue;
    return refs > 0;
}

static bool wait_until_issued(fx_point *point, uint64_t deadline)
{
    uint64_t spin_until = 0;
    for (fx_point_state state; (state = fx_point_get_state(point)) < FX_POINT_ISSUED;) {
        uint64_t now = fx_now();
        if (now >= deadline)
            return false;
        if (spin_until == 0)
            spin_until = now + FX_SPIN_NS;
        if (now < spin_until) {
            fx_cpu_relax();
        } else {
            atomic_store(&point->has_sleepers, true);
            fx_futex_wait(&point->state, state, deadline);
        }
    }
    return true;
}

void fx_point_infer_done(fx_point *point, const fx_point *done)
{
    unsigned state = FX_POINT_ISSUED;
    if (fx_point_get_state(point) == FX_POINT_ISSUED && point->lane == done->lane &&
        point->position <= done->position)
        atomic_compare_exchange_strong(&point->state, &state, FX_POINT_DONE);
}

falx_status fx_point_wait(fx_point *point, uint64_t deadline)
{
    if (!wait_until_issued(point, deadline))
        return FALX_ERROR_TIMEOUT;
    unsigned state = fx_point_get_state(point);
    if (state != FX_POINT_ISSUED)
        return state == FX_POINT_DONE ? FALX_OK : fx_failure_raise(&point->failure);
    /* A failure is not stored: a lost device reports it again to whoever asks. */
    FX_TRY(point->port->backend->marker_sync(point->end, deadline));
    atomic_compare_exchange_strong(&point->state, &state, FX_POINT_DONE);
    return FALX_OK;
}
