/* A channel stands in for the current signal of an event that processes share. This process's own
 * signals stay what they are, and another's enters as a manual one. */
#ifndef FX_CHANNEL_H
#define FX_CHANNEL_H

#include "base/system/shared_file.h"
#include "core/signal/signal.h"

typedef struct fx_channel fx_channel;

/* A reference. A NULL name makes a new one. */
falx_status fx_channel_open(const fx_shared_name *name, fx_channel **channel);
void fx_channel_release(fx_channel *channel);
fx_shared_name fx_channel_name(const fx_channel *channel);

/* As for an event. Neither fails: without memory, waits for the signal do. */
fx_signal *fx_channel_get_signal(fx_channel *channel);
fx_signal *fx_channel_exchange(fx_channel *channel, fx_signal *signal);

extern _Atomic(fx_channel *) fx_channels;
void fx_channels_tell_now(void);

/* After a wait. A watcher tells the other processes of a completion, but too late for a program
 * that goes on to tell them itself. */
static inline void fx_channels_tell(void)
{
    if (atomic_load_explicit(&fx_channels, memory_order_relaxed))
        fx_channels_tell_now();
}

#endif
