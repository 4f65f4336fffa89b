/* Growing bytes or text. A zeroed buffer is empty. Running out of memory sets `failed` and makes
 * later appends do nothing, so one check at the end is enough. */
#ifndef FX_BUFFER_H
#define FX_BUFFER_H

#include "base/support/common.h"

typedef struct fx_buffer {
    char *data; /* followed by a NUL */
    size_t size, capacity;
    bool failed;
} fx_buffer;

void fx_buffer_append(fx_buffer *buffer, const void *bytes, size_t size);
void fx_buffer_format(fx_buffer *buffer, const char *format, ...) FX_PRINTF(2);
/* Appends to a list like "a, b, c". */
void fx_buffer_list(fx_buffer *buffer, const char *item);
void fx_buffer_trim_end(fx_buffer *buffer);
void fx_buffer_free(fx_buffer *buffer);

static inline const char *fx_buffer_text(const fx_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

#endif
