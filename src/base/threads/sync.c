#include "base/threads/sync.h"

#include "base/threads/host_clock.h"
#include "base/threads/lock_order.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool sleep_on(int operation, atomic_uint *word, unsigned value, uint64_t deadline)
{
    if (deadline == FX_NO_WAIT)
        return false;
    assert(fx_holds_none_from(FX_LOCK_SPIN));
    struct timespec until = fx_timespec(deadline);
    long result = syscall(SYS_futex, word, operation, value, deadline == FX_FOREVER ? NULL : &until,
                          NULL, FUTEX_BITSET_MATCH_ANY);
    return result == 0 || errno != ETIMEDOUT;
}

bool fx_futex_wait(atomic_uint *word, unsigned value, uint64_t deadline)
{
    return sleep_on(FUTEX_WAIT_BITSET_PRIVATE, word, value, deadline);
}

bool fx_shared_futex_wait(atomic_uint *word, unsigned value, uint64_t deadline)
{
    return sleep_on(FUTEX_WAIT_BITSET, word, value, deadline);
}

void fx_shared_futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void fx_futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
