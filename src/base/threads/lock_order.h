/* The order of the library's locks. A thread takes a lock only if all those that it holds stand
 * higher in this list, so never two of one level. Each lock's own comment says what it guards.
 * Builds with assertions check every acquisition; others keep nothing of this. */
#ifndef FX_LOCK_ORDER_H
#define FX_LOCK_ORDER_H

#include "base/support/common.h"

typedef enum fx_lock_level {
    /* The core's, which are held across calls of a back end. */
    FX_LOCK_INVENTORY,
    FX_LOCK_PARTITIONS,
    FX_LOCK_DEVICE, /* its contexts; leaving one settles its signals and ends its clock */
    FX_LOCK_EMBEDDED,
    FX_LOCK_GRAPH,
    FX_LOCK_QUEUE,
    FX_LOCK_POOLS,
    FX_LOCK_SHARES,
    FX_LOCK_TRACE,
    FX_LOCK_CHANNELS,
    FX_LOCK_VISIT,
    FX_LOCK_CLOCK,
    FX_LOCK_WATCH,

    /* The back ends', which never call the core. */
    FX_LOCK_DRIVER, /* one that takes one call at a time */
    FX_LOCK_STREAM_LIST,
    FX_LOCK_STREAM,
    FX_LOCK_FUNCTION,
    FX_LOCK_SVM_LISTING,
    FX_LOCK_MODULE,
    FX_LOCK_TIMER,

    /* Any other mutex, and then every spinlock. */
    FX_LOCK_LEAF,
    FX_LOCK_SPIN,
    FX_LOCK_LEVELS
} fx_lock_level;

#ifdef NDEBUG
#define fx_lock_order_add(lock, level) ((void)0)
#define fx_lock_order_remove(lock) ((void)0)
#else
/* Around the holding of a lock. */
void fx_lock_order_add(const void *lock, fx_lock_level level);
void fx_lock_order_remove(const void *lock);

/* For assertions about the calling thread. The second is of `level` and all that follow it. */
bool fx_holds(const void *lock);
bool fx_holds_none_from(fx_lock_level level);

static inline bool fx_holds_no_lock(void)
{
    return fx_holds_none_from((fx_lock_level)0);
}
#endif

#endif
