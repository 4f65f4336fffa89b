#include "backend/native_cpu/pool.h"

#include "base/threads/host_clock.h"

typedef struct fx_cpu_sleeper {
    struct fx_cpu_sleeper *next;
    atomic_uint woken;
} sleeper;

void fx_cpu_pool_init(fx_cpu_pool *pool, const fx_core_set *cores, size_t size, bool is_part)
{
    *pool = (fx_cpu_pool){.cores = *cores,
                          .size = size,
                          .is_part = is_part,
                          .start_lock = FX_MUTEX(LEAF),
                          .lock = {PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, FX_AT_LEVEL(LEAF)},
                          .offers_end = &pool->offers};
}

static void lock(fx_cpu_pool *pool)
{
    fx_lock(&pool->lock);
}

static void update(atomic_bool *copy, bool value)
{
    if (atomic_load_explicit(copy, memory_order_relaxed) != value)
        atomic_store_explicit(copy, value, memory_order_relaxed);
}

/* Wakes two workers at most. Each of them does the same, so many wake as a tree. */
static void unlock(fx_cpu_pool *pool)
{
    atomic_uint *wake[2];
    size_t count = 0;
    while (count < FX_COUNT(wake) && pool->sleepers && pool->searching < pool->open_seats) {
        wake[count] = &pool->sleepers->woken;
        pool->sleepers = pool->sleepers->next;
        pool->searching++;
        atomic_store(wake[count++], 1);
    }
    update(&pool->has_offers, pool->offers != NULL);
    update(&pool->starved, pool->ownerless > 0 && pool->searching == 0);
    fx_unlock(&pool->lock);
    for (size_t i = 0; i < count; i++)
        fx_futex_wake(wake[i]);
}

static void add_offer(fx_stream *stream, size_t seats)
{
    fx_cpu_pool *pool = stream->pool;
    assert(fx_holds(&pool->lock) && stream->open_seats == 0 && atomic_load(&stream->active));
    stream->open_seats = seats;
    stream->next_offer = NULL;
    stream->offer_link = pool->offers_end;
    *pool->offers_end = stream;
    pool->offers_end = &stream->next_offer;
    pool->open_seats += seats;
    pool->ownerless += !stream->sharing;
    update(&stream->on_offer, true);
}

static void close_seats(fx_stream *stream, size_t seats)
{
    fx_cpu_pool *pool = stream->pool;
    assert(fx_holds(&pool->lock) && seats <= stream->open_seats);
    pool->open_seats -= seats;
    stream->open_seats -= seats;
    if (stream->open_seats > 0)
        return;
    *stream->offer_link = stream->next_offer;
    *(stream->next_offer ? &stream->next_offer->offer_link : &pool->offers_end) =
        stream->offer_link;
    pool->ownerless -= !stream->sharing;
    update(&stream->on_offer, false);
}

static fx_cpu_seat take_seat(fx_stream *stream)
{
    close_seats(stream, 1);
    if (!stream->sharing)
        return (fx_cpu_seat){.stream = stream};
    stream->present++;
    return (fx_cpu_seat){stream, true, stream->taken_seats++};
}

void fx_cpu_pool_offer(fx_stream *stream)
{
    fx_cpu_pool *pool = stream->pool;
    lock(pool);
    add_offer(stream, 1);
    unlock(pool);
}

void fx_cpu_pool_share(fx_stream *stream, size_t guests)
{
    fx_cpu_pool *pool = stream->pool;
    lock(pool);
    stream->sharing = true;
    stream->present = stream->taken_seats = 1;
    add_offer(stream, guests);
    unlock(pool);
}

bool fx_cpu_pool_leave(fx_stream *stream)
{
    fx_cpu_pool *pool = stream->pool;
    lock(pool);
    if (stream->open_seats > 0)
        close_seats(stream, stream->open_seats);
    bool is_last = --stream->present == 0;
    if (is_last)
        stream->sharing = false;
    unlock(pool);
    return is_last;
}

static void spin_for_offers(fx_cpu_pool *pool, uint64_t now, uint64_t until)
{
    unlock(pool);
    do {
        for (uint64_t next_look = now + FX_CPU_LOOK_NS; now < next_look; now = fx_now())
            fx_cpu_relax();
    } while (!atomic_load_explicit(&pool->has_offers, memory_order_relaxed) && now < until);
    lock(pool);
}

static void sleep_until_wanted(fx_cpu_pool *pool)
{
    sleeper self = {.next = pool->sleepers};
    pool->sleepers = &self;
    pool->searching--;
    unlock(pool);
    while (!atomic_load(&self.woken))
        fx_futex_wait(&self.woken, 0, FX_FOREVER);
    lock(pool);
}

fx_cpu_seat fx_cpu_pool_next_seat(fx_cpu_pool *pool)
{
    lock(pool);
    pool->searching++;
    uint64_t until = 0;
    while (!pool->offers) {
        uint64_t now = fx_now();
        if (until == 0)
            until = now + FX_SPIN_NS;
        /* One core is left to the thread that submits. */
        if (now < until && pool->searching < pool->size) {
            spin_for_offers(pool, now, until);
        } else {
            sleep_until_wanted(pool);
            until = 0;
        }
    }
    pool->searching--;
    fx_cpu_seat seat = take_seat(pool->offers);
    unlock(pool);
    return seat;
}

bool fx_cpu_pool_help(fx_cpu_milestone milestone, fx_cpu_seat *seat)
{
    fx_cpu_pool *pool = milestone.stream->pool;
    if (!atomic_load_explicit(&milestone.stream->on_offer, memory_order_relaxed))
        return false;
    lock(pool);
    bool helps = milestone.stream->open_seats > 0 && !fx_cpu_reached(milestone);
    if (helps)
        *seat = take_seat(milestone.stream);
    unlock(pool);
    return helps;
}

bool fx_cpu_pool_is_starved(fx_cpu_pool *pool)
{
    return atomic_load_explicit(&pool->starved, memory_order_relaxed);
}

static void unlink_waiter(fx_stream *stream, const fx_cpu_waiter *waiter)
{
    for (fx_cpu_waiter **link = &stream->waiters; *link; link = &(*link)->next) {
        if (*link == waiter) {
            *link = waiter->next;
            return;
        }
    }
}

bool fx_cpu_pool_add_waiter(fx_cpu_milestone milestone, fx_cpu_waiter *waiter)
{
    fx_cpu_pool *pool = milestone.stream->pool;
    fx_stream *stream = milestone.stream;
    lock(pool);
    /* The owner stores `completed` and then reads `first_awaited`; this does the reverse, so at
     * least one of the two sees the other. */
    if (milestone.position < atomic_load(&stream->first_awaited))
        atomic_store(&stream->first_awaited, milestone.position);
    bool waits = !fx_cpu_reached(milestone);
    if (waits) {
        waiter->position = milestone.position;
        waiter->next = stream->waiters;
        stream->waiters = waiter;
    }
    unlock(pool);
    return waits;
}

void fx_cpu_pool_remove_waiter(fx_stream *stream, fx_cpu_waiter *waiter)
{
    fx_cpu_pool *pool = stream->pool;
    lock(pool);
    unlink_waiter(stream, waiter);
    unlock(pool);
}

void fx_cpu_pool_release_waiters(fx_stream *stream)
{
    fx_cpu_pool *pool = stream->pool;
    lock(pool);
    uint64_t completed = atomic_load(&stream->completed), first_awaited = UINT64_MAX;
    for (fx_cpu_waiter **link = &stream->waiters; *link;) {
        fx_cpu_waiter *waiter = *link;
        if (waiter->position > completed) {
            first_awaited = fx_min(first_awaited, waiter->position);
            link = &waiter->next;
            continue;
        }
        *link = waiter->next;
        if (waiter->blocked) {
            add_offer(waiter->blocked, 1);
        } else {
            atomic_store(&waiter->woken, 1);
            fx_futex_wake(&waiter->woken);
        }
    }
    atomic_store(&stream->first_awaited, first_awaited);
    unlock(pool);
}

bool fx_cpu_pool_begin_resident(fx_stream *stream)
{
    fx_cpu_pool *pool = stream->pool;
    lock(pool);
    fx_stream **link = &pool->residents;
    while (*link && *link != stream)
        link = &(*link)->next_resident;
    if (!*link) {
        stream->next_resident = NULL;
        *link = stream;
    }
    bool has_turn = pool->residents == stream;
    unlock(pool);
    return has_turn;
}

void fx_cpu_pool_end_resident(fx_cpu_pool *pool)
{
    lock(pool);
    pool->residents = pool->residents->next_resident;
    if (pool->residents)
        add_offer(pool->residents, 1);
    unlock(pool);
}
