#include "base/threads/lock_order.h"

#ifndef NDEBUG
static _Thread_local const void *held[FX_LOCK_LEVELS];

/* FX_LOCK_LEVELS if this thread does not hold the lock. */
static size_t level_of(const void *lock)
{
    size_t level = 0;
    while (level < FX_LOCK_LEVELS && held[level] != lock)
        level++;
    return level;
}

bool fx_holds(const void *lock)
{
    return level_of(lock) < FX_LOCK_LEVELS;
}

bool fx_holds_none_from(fx_lock_level level)
{
    for (size_t later = level; later < FX_LOCK_LEVELS; later++)
        if (held[later])
            return false;
    return true;
}

void fx_lock_order_add(const void *lock, fx_lock_level level)
{
    assert(level < FX_LOCK_LEVELS && fx_holds_none_from(level));
    held[level] = lock;
}

void fx_lock_order_remove(const void *lock)
{
    size_t level = level_of(lock);
    assert(level < FX_LOCK_LEVELS);
    held[level] = NULL;
}
#endif
