/* Tells host memory from a driver's addresses, whichever driver that is. */
#ifndef FX_HOST_MEMORY_H
#define FX_HOST_MEMORY_H

#include "base/support/common.h"

/* False only if reading there would fault. A page that was once readable may stay so for this. */
bool fx_host_can_read(const void *address);

#endif
