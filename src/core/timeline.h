/* Gives timed points their stamps. Where that needs anchors, a timekeeper job takes them while
 * timed signals are in flight, and places each stamp soon after it is made: so it does not matter
 * how late a stamp is read. */
#ifndef FX_TIMELINE_H
#define FX_TIMELINE_H

#include "core/anchors.h"

#include <pthread.h>

typedef struct fx_timeline {
    atomic_bool used; /* since the timekeeper last looked */
    atomic_bool running;
    fx_job timekeeper;
    size_t ticks;
    pthread_mutex_t tick_lock;
    pthread_mutex_t lock; /* of the anchors and of writing stamps; taken after `tick_lock` */
    fx_anchors anchors;
} fx_timeline;

void fx_timeline_init(fx_timeline *timeline, const fx_backend *backend);
/* Called before a port's first timed point exists, so that later steps cannot fail. */
falx_status fx_timeline_prepare(fx_port *port);
void fx_timeline_wake(fx_timeline *timeline);

/* Called after a timed point has become ISSUED. */
static inline void fx_timeline_note_use(fx_timeline *timeline)
{
    if (!atomic_load(&timeline->used))
        fx_timeline_wake(timeline);
}

/* Of a timed point that is DONE. */
falx_status fx_timeline_read(fx_point *point, falx_times *times);

/* Reads a timed point's stamps if that takes no waiting. The caller needs no reference to it. Only
 * for a back end with `elapsed_polls`. */
void fx_timeline_stamp_in_passing(fx_point *point);

/* For fx_port_leave: waits for the timekeeper's current round, which is then its last. */
void fx_timeline_leave(fx_port *port);

#endif
