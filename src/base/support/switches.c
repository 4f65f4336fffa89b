#include "base/support/switches.h"

#include <stdlib.h>
#include <strings.h>

bool fx_switch_is_on(const char *name)
{
    static const char *const refusals[] = {"", "0", "false", "no", "off"};
    const char *value = secure_getenv(name);
    for (size_t i = 0; value && i < FX_COUNT(refusals); i++)
        if (strcasecmp(value, refusals[i]) == 0)
            return false;
    return value != NULL;
}
