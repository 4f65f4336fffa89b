/* The times of timed signals. */
#ifndef FX_STAMPS_H
#define FX_STAMPS_H

#include "core/signal/signal.h"

/* Of a signal that has completed. */
falx_status fx_signal_read_times(fx_signal *signal, falx_times *times);

/* Places those of its stamps that the device has made. True if one is still to come. */
bool fx_signal_stamp_so_far(fx_signal *signal);

/* Reads its stamps if that takes no waiting. The caller needs no reference to it. Only for a back
 * end with `elapsed_polls`. */
void fx_signal_stamp_in_passing(fx_signal *signal);

#endif
