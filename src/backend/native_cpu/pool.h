/* Matches threads with the streams that want them.
 *
 * An *offer* is a stream with open seats: one seat for an owner, or several to share its current
 * task. Idle workers look for offers for a moment, then sleep until one wakes them. */
#ifndef FX_CPU_POOL_H
#define FX_CPU_POOL_H

#include "backend/native_cpu/native_cpu.h"
#include "base/system/cores.h"
#include "base/threads/lock.h"

/* The workers of one device or sub-device. */
struct fx_native_context {
    fx_core_set cores;
    size_t size;
    bool is_part; /* then threads that wait do not help, as they are on other cores */

    fx_mutex start_lock; /* guards `started` */
    size_t started;
    fx_spinlock closed_lock; /* guards `closed_streams` */
    fx_stream *closed_streams;
    _Atomic(fx_stream *) streams; /* all that it ever had */

    /* The rest is pool.c's. The lock guards it, and its streams' seats and waiters. */
    alignas(FX_CACHE_LINE) fx_mutex lock;
    fx_stream *offers; /* oldest first */
    fx_stream **offers_end;
    size_t open_seats, ownerless;
    size_t searching; /* workers that are awake and will look at the offers */
    struct fx_cpu_sleeper *sleepers;
    fx_stream *residents; /* the first has its turn */
    /* Copies for threads that do not hold the lock. */
    alignas(FX_CACHE_LINE) atomic_bool has_offers;
    alignas(FX_CACHE_LINE) atomic_bool starved;
};

void fx_cpu_pool_init(fx_cpu_pool *pool, const fx_core_set *cores, size_t size, bool is_part);

typedef struct fx_cpu_seat {
    fx_stream *stream;
    bool shares;   /* otherwise the thread now owns the stream */
    size_t number; /* among those who share; the owner who opened the task has 0 */
} fx_cpu_seat;

/* The caller gives up the stream to another owner. */
void fx_cpu_pool_offer(fx_stream *stream);
/* The owner invites `guests` more threads to its current task, and stays as one of them. */
void fx_cpu_pool_share(fx_stream *stream, size_t guests);
/* Called when the shared task has no units left. The last to leave, told by true, is the owner. */
bool fx_cpu_pool_leave(fx_stream *stream);

/* A worker's wait for its next seat. */
fx_cpu_seat fx_cpu_pool_next_seat(fx_cpu_pool *pool);
/* Takes a seat on the stream, if it has one open and has not reached the milestone. */
bool fx_cpu_pool_help(fx_cpu_milestone milestone, fx_cpu_seat *seat);
/* True if a stream lacks an owner and no worker is free. */
bool fx_cpu_pool_is_starved(fx_cpu_pool *pool);

/* Adds a waiter to the milestone's stream. False if the milestone has been reached. */
bool fx_cpu_pool_add_waiter(fx_cpu_milestone milestone, fx_cpu_waiter *waiter);
void fx_cpu_pool_remove_waiter(fx_stream *stream, fx_cpu_waiter *waiter);
/* Wakes the threads, and offers the streams, whose position the stream has reached. */
void fx_cpu_pool_release_waiters(fx_stream *stream);

/* Two resident launches could each take half of the workers and wait for the rest, so they take
 * turns. If it returns false the caller has lost the stream, which is offered at its turn. */
bool fx_cpu_pool_begin_resident(fx_stream *stream);
void fx_cpu_pool_end_resident(fx_cpu_pool *pool);

#endif
