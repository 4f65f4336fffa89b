/* Reference counts and futexes. */
#ifndef FX_SYNC_H
#define FX_SYNC_H

#include "base/support/common.h"

#include <stdatomic.h>

static inline void fx_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    /* `yield` takes no time on cores with one thread each. */
    __asm__ volatile("isb");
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

/* For one who holds no reference, but knows that the count is still there. False if it is 0. */
static inline bool fx_refs_try_add(fx_refs *refs)
{
    size_t count = atomic_load(refs);
    while (count > 0 && !atomic_compare_exchange_weak(refs, &count, count + 1))
        continue;
    return count > 0;
}

/* Sleeps while *word is `value`, and may wake early. False once the deadline has passed. */
bool fx_futex_wait(atomic_uint *word, unsigned value, uint64_t deadline);
/* Wakes all sleepers. Only the address is used, so the word may be gone by now. */
void fx_futex_wake(atomic_uint *word);
/* The same for a word that processes share. */
bool fx_shared_futex_wait(atomic_uint *word, unsigned value, uint64_t deadline);
void fx_shared_futex_wake(atomic_uint *word);

#endif
