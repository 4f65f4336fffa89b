/* Environment variables that turn something on. */
#ifndef FX_SWITCHES_H
#define FX_SWITCHES_H

#include "base/support/common.h"

/* It is, unless it is unset, empty, 0, false, no or off. */
bool fx_switch_is_on(const char *name);

static inline bool fx_checks_are_on(void)
{
    return fx_switch_is_on("FALX_CHECK");
}

#endif
