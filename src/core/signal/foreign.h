/* Signals can outlive the last user of a foreign native context, in a trace or as the dependencies
 * of other queues. Its owner may destroy the context from then on, so they are first given a final
 * state, which is read without the driver. */
#ifndef FX_FOREIGN_H
#define FX_FOREIGN_H

#include "core/signal/signal.h"

/* fx_signal_wait without a time limit, for an ISSUED signal and a caller who has no reference to
 * its context. A failure is kept in the signal. */
falx_status fx_signal_outwait(fx_signal *signal);

/* For a pool without users. It does not wait for the device. False if a held command still needs a
 * pending signal that the back end cannot relay, whose marker then stays; the call is to be
 * repeated. */
bool fx_signal_pool_settle(fx_signal_pool *pool);

#endif
