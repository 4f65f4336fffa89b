/* Signals that no command stands behind. Their maker ends them, from any thread. */
#ifndef FX_MANUAL_H
#define FX_MANUAL_H

#include "core/signal/signal.h"

/* A HELD signal with one reference. */
falx_status fx_signal_create_manual(fx_signal **signal);
/* A failure takes this thread's last error along. Also drops the maker's reference. */
void fx_signal_end_manual(fx_signal *signal, falx_status outcome);

#endif
