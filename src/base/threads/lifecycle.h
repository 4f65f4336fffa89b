/* What fork, exit and dlclose mean for the library. */
#ifndef FX_LIFECYCLE_H
#define FX_LIFECYCLE_H

#include "base/support/error.h"

/* Set only in a forked child, where the library's threads are gone and its locks may be held. */
extern bool fx_forked;

/* Opens every public function that can fail. */
#define FX_ENTER()                                                                                 \
    do {                                                                                           \
        if (fx_forked)                                                                             \
            return FX_INVALID("%s: falx was in use before this process was forked; call exec in "  \
                              "the child, or fork before the first falx call",                     \
                              __func__);                                                           \
    } while (0)

/* Called before the library first has state. Starts watching for forks, and pins the library. */
falx_status fx_lifecycle_begin(void);

/* Called once a driver is initialised. From then on exit first locks library threads out of the
 * drivers, and only then runs the driver's own exit handlers. */
void fx_guard_driver_at_exit(void);
/* Has exit call this once, while every driver still works. There is room for one. */
void fx_before_drivers_end(void (*act)(void));
/* Bracket a driver call. Entering fails only on a library thread of an exiting process. */
falx_status fx_driver_enter(void);
void fx_driver_leave(void);
bool fx_exiting(void);

#endif
