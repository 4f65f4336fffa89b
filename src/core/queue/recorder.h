/* The hook through which commands go into a graph, and not to the device. */
#ifndef FX_RECORDER_H
#define FX_RECORDER_H

#include "core/queue/queue.h"

/* Its functions are called with no lock held. */
struct fx_recorder {
    fx_counted counted;
    /* The order is sound and not NULL. The queue may not have recorded so far. */
    falx_status (*take)(fx_recorder *recorder, falx_queue *queue, const fx_command *command,
                        const falx_order *order);
    /* Like `take`, and on success calls `release` once the last replay is over. A capture
     * has none, as falx does not learn of that. */
    falx_status (*take_holding)(fx_recorder *recorder, falx_queue *queue, const fx_command *command,
                                const falx_order *order, void (*release)(void *data), void *data);
};

/* A reference to the queue's recorder, or to that of an event in the order, or NULL. */
falx_status fx_recorder_find(falx_queue *queue, const falx_order *order, fx_recorder **recorder);
/* Takes over the reference. */
falx_status fx_recorder_submit(fx_recorder *recorder, falx_queue *queue, const fx_command *command,
                               const falx_order *order);

/* ---- capture.c: the graph is the driver's, and the stream's other user makes it ---- */

extern fx_recorder fx_capture;

/* Has the queue's stream join the captures in which the order's events were signalled. */
falx_status fx_capture_join(falx_queue *queue, const falx_order *order);
/* `deed` is what falx cannot do, such as "wait for it". */
falx_status fx_capture_refuse(const char *deed);

#endif
