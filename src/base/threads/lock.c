#include "base/threads/lock.h"

#include "base/threads/host_clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void fx_spin_lock_contended(fx_spinlock *lock)
{
    /* The back-off ends in sleeps, so a preempted holder runs whatever its priority. */
    fx_backoff backoff = fx_backoff_begin(FX_FOREVER);
    while (atomic_load_explicit(lock, memory_order_relaxed) ||
           atomic_exchange_explicit(lock, true, memory_order_acquire))
        fx_backoff_pause(&backoff);
}

void fx_light_lock_contended(fx_light_mutex *mutex)
{
    for (int i = 0; i < FX_LOCK_SPINS; i++) {
        fx_cpu_relax();
        if (atomic_load_explicit(&mutex->state, memory_order_relaxed) == FX_LIGHT_FREE &&
            fx_light_take(mutex))
            return;
    }
    for (fx_backoff backoff = fx_backoff_begin(FX_FOREVER); !atomic_load(&mutex->allows_sleep);
         fx_backoff_pause(&backoff)) {
        if (fx_light_take(mutex)) {
            atomic_store(&mutex->allows_sleep, true);
            return;
        }
    }
    while (atomic_exchange_explicit(&mutex->state, FX_LIGHT_AWAITED, memory_order_acquire) !=
           FX_LIGHT_FREE)
        fx_futex_wait(&mutex->state, FX_LIGHT_AWAITED, FX_FOREVER);
}

void fx_wake_one_locker(fx_light_mutex *mutex)
{
    syscall(SYS_futex, &mutex->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
