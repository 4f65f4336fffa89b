/* The library's three kinds of lock. lock_order.h says which may be taken inside which. */
#ifndef FX_LOCK_H
#define FX_LOCK_H

#include "base/threads/lock_order.h"
#include "base/threads/sync.h"

#include <pthread.h>

/* FX_AT_LEVEL ends a lock's initialiser. */
#ifdef NDEBUG
#define FX_LEVEL_MEMBER
#define FX_AT_LEVEL(name)
#else
#define FX_LEVEL_MEMBER fx_lock_level level;
#define FX_AT_LEVEL(name) .level = FX_LOCK_##name
#endif

/* The one to use unless a launch passes it. */
typedef struct fx_mutex {
    pthread_mutex_t handle;
    FX_LEVEL_MEMBER
} fx_mutex;

#define FX_MUTEX(level) {PTHREAD_MUTEX_INITIALIZER, FX_AT_LEVEL(level)}

static inline void fx_lock(fx_mutex *mutex)
{
    fx_lock_order_add(mutex, mutex->level);
    pthread_mutex_lock(&mutex->handle);
}

static inline bool fx_try_lock(fx_mutex *mutex)
{
    if (pthread_mutex_trylock(&mutex->handle) != 0)
        return false;
    fx_lock_order_add(mutex, mutex->level);
    return true;
}

static inline void fx_unlock(fx_mutex *mutex)
{
    fx_lock_order_remove(mutex);
    pthread_mutex_unlock(&mutex->handle);
}

/* Costs one atomic operation where a mutex costs two. Its holder must call nothing that blocks. */
typedef atomic_bool fx_spinlock;

void fx_spin_lock_contended(fx_spinlock *lock);

static inline void fx_spin_lock(fx_spinlock *lock)
{
    if (atomic_exchange_explicit(lock, true, memory_order_acquire))
        fx_spin_lock_contended(lock);
    fx_lock_order_add((const void *)lock, FX_LOCK_SPIN);
}

static inline void fx_spin_unlock(fx_spinlock *lock)
{
    fx_lock_order_remove((const void *)lock);
    atomic_store_explicit(lock, false, memory_order_release);
}

/* As cheap as a spinlock, for a holder that may block. Its next holder may free it.
 *
 * Unlocking by a plain store could miss a thread that is just falling asleep. So waiters poll until
 * one of them, as the holder, has set `allows_sleep`; from then on unlocking is an exchange. */
typedef struct fx_light_mutex {
    atomic_uint state;
    atomic_bool allows_sleep;
    FX_LEVEL_MEMBER
} fx_light_mutex;

enum {
    FX_LIGHT_FREE,
    FX_LIGHT_HELD,
    FX_LIGHT_AWAITED /* held, and a thread may be asleep on it */
};

#define FX_LIGHT_MUTEX(level) {FX_LIGHT_FREE, false, FX_AT_LEVEL(level)}

void fx_light_lock_contended(fx_light_mutex *mutex);
void fx_wake_one_locker(fx_light_mutex *mutex);

static inline bool fx_light_take(fx_light_mutex *mutex)
{
    unsigned state = FX_LIGHT_FREE;
    return atomic_compare_exchange_strong_explicit(&mutex->state, &state, FX_LIGHT_HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline void fx_light_lock(fx_light_mutex *mutex)
{
    fx_lock_order_add(mutex, mutex->level);
    if (!fx_light_take(mutex))
        fx_light_lock_contended(mutex);
}

static inline void fx_light_unlock(fx_light_mutex *mutex)
{
    fx_lock_order_remove(mutex);
    if (!atomic_load_explicit(&mutex->allows_sleep, memory_order_relaxed))
        atomic_store_explicit(&mutex->state, FX_LIGHT_FREE, memory_order_release);
    else if (atomic_exchange_explicit(&mutex->state, FX_LIGHT_FREE, memory_order_release) ==
             FX_LIGHT_AWAITED)
        fx_wake_one_locker(mutex);
}

#endif
