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
    for (int i = 0; i < FX_LOCK_SPINS && atomic_load(&mutex->is_held); i++)
        fx_cpu_relax();
    while (atomic_exchange_explicit(&mutex->is_held, 1, memory_order_acquire)) {
        atomic_fetch_add(&mutex->sleepers, 1);
        fx_futex_wait(&mutex->is_held, 1, fx_deadline(FX_LOCK_LOOK_NS));
        atomic_fetch_sub(&mutex->sleepers, 1);
    }
}

void fx_wake_one_locker(fx_light_mutex *mutex)
{
    syscall(SYS_futex, &mutex->is_held, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
