#include "backend/common/fill.h"

#include <string.h>

void fx_fill_on_host(const fx_fill *fill, size_t offset, size_t bytes)
{
    char *to = (char *)fill->to + offset;
    if (fill->pattern_size == 1) {
        memset(to, fill->pattern[0], bytes);
        return;
    }
    /* A copy, which the compiler knows that the loop does not overwrite. */
    uint8_t pattern[sizeof fill->pattern];
    memcpy(pattern, fill->pattern, sizeof pattern);
    size_t whole = bytes - bytes % sizeof pattern;
    for (size_t at = 0; at < whole; at += sizeof pattern)
        memcpy(to + at, pattern, sizeof pattern);
    memcpy(to + whole, pattern, bytes - whole);
}
