/* Reference counts, a lock for a few instructions, and futexes. */
#ifndef FX_SYNC_H
#define FX_SYNC_H

#include "base/support/common.h"

#include <stdatomic.h>

static inline void fx_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

typedef atomic_size_t fx_refs;

static inline void fx_refs_add(fx_refs *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* True if that was the last reference. */
static inline bool fx_refs_drop(fx_refs *refs)
{
    return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

/* Costs one atomic operation where a mutex costs two. Its holder must call nothing that blocks. */
typedef atomic_bool fx_spinlock;

void fx_spin_lock_contended(fx_spinlock *lock);

static inline void fx_spin_lock(fx_spinlock *lock)
{
    if (atomic_exchange_explicit(lock, true, memory_order_acquire))
        fx_spin_lock_contended(lock);
}

static inline void fx_spin_unlock(fx_spinlock *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

/* As cheap, for a holder that may block. Unlocking is a plain store, which can miss a thread that
 * is just falling asleep, so sleepers also look again by themselves. */
typedef struct fx_mutex {
    atomic_uint is_held, sleepers;
} fx_mutex;

void fx_lock_contended(fx_mutex *mutex);
void fx_wake_one_locker(fx_mutex *mutex);

static inline void fx_lock(fx_mutex *mutex)
{
    if (atomic_exchange_explicit(&mutex->is_held, 1, memory_order_acquire))
        fx_lock_contended(mutex);
}

static inline void fx_unlock(fx_mutex *mutex)
{
    /* Read first, as the next holder may free the mutex. */
    bool has_sleepers = atomic_load_explicit(&mutex->sleepers, memory_order_relaxed) != 0;
    atomic_store_explicit(&mutex->is_held, 0, memory_order_release);
    if (has_sleepers)
        fx_wake_one_locker(mutex);
}

/* Sleeps while *word is `value`, and may wake early. False once the deadline has passed. */
bool fx_futex_wait(atomic_uint *word, unsigned value, uint64_t deadline);
/* Wakes all sleepers. Only the address is used, so the word may be gone by now. */
void fx_futex_wake(atomic_uint *word);

#endif
