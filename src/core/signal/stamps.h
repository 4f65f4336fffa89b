/* The times of timed signals. */
#ifndef FX_STAMPS_H
#define FX_STAMPS_H

#include "core/signal/signal.h"

/* Of a signal that has completed. A device that is too busy for its clock's first anchor is waited
 * for by the first; the second gives FALX_ERROR_TIMEOUT, with no message. */
falx_status fx_signal_read_times(fx_signal *signal, falx_times *times);
falx_status fx_signal_try_read_times(fx_signal *signal, falx_times *times);

/* Of a signal whose times have been read. */
falx_timing fx_signal_timing(const fx_signal *signal);

/* Places those of its stamps that the device has made. True if one is still to come. */
bool fx_signal_stamp_so_far(fx_signal *signal);

/* Reads its stamps if that takes no waiting. The caller needs no reference to it. Only for a back
 * end with `elapsed_polls`. */
void fx_signal_stamp_in_passing(fx_signal *signal);

/* Where the back end allows it, asks for a short while for its stamps. That also tells of its end,
 * and sooner than a wait would. */
void fx_signal_spin_for_stamps(fx_signal *signal);

/* For when no anchor can be waited for. Places the pool's traced signals that are DONE, with the
 * intervals that the device measured, as early as their submissions allow. That is too rough for an
 * event, so those that may still be read are left out. */
void fx_signal_pool_estimate_stamps(fx_signal_pool *pool, bool may_be_read);

/* A host task is stamped by the host's clock, on which a device's stamps lie some microseconds off.
 * This keeps the two kinds of an in-order queue from crossing. It belongs to whoever may use the
 * queue's stream. Zeros are a new one. */
typedef struct fx_stamp_order {
    fx_signal *newest_on_device; /* a reference, or NULL */
    uint64_t task_end_ns;
} fx_stamp_order;

/* For each signal that shows its times, before its state says that it has them. */
void fx_stamp_order_add_marker(fx_stamp_order *order, fx_signal *signal);
void fx_stamp_order_add_task(fx_stamp_order *order, fx_signal *signal);

#endif
