#include "base/data/buffer.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns where `size` more bytes go, or NULL. */
static char *extend(fx_buffer *buffer, size_t size)
{
    if (buffer->failed)
        return NULL;
    if (size >= buffer->capacity - buffer->size) {
        size_t capacity = fx_max(2 * buffer->capacity, buffer->size + size + 64);
        char *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    char *added = buffer->data + buffer->size;
    buffer->size += size;
    added[size] = '\0';
    return added;
}

void fx_buffer_append(fx_buffer *buffer, const void *bytes, size_t size)
{
    char *added = extend(buffer, size);
    if (added && size > 0)
        memcpy(added, bytes, size);
}

void fx_buffer_format(fx_buffer *buffer, const char *format, ...)
{
    char usual[256];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(usual, sizeof usual, format, args);
    va_end(args);
    buffer->failed |= length < 0;
    if ((size_t)length < sizeof usual) {
        fx_buffer_append(buffer, usual, (size_t)length);
        return;
    }
    char *added = extend(buffer, (size_t)length);
    if (added) {
        va_start(args, format);
        vsnprintf(added, (size_t)length + 1, format, args);
        va_end(args);
    }
}

void fx_buffer_list(fx_buffer *buffer, const char *item)
{
    fx_buffer_format(buffer, "%s%s", buffer->size > 0 ? ", " : "", item);
}

void fx_buffer_trim_end(fx_buffer *buffer)
{
    while (buffer->size > 0 && isspace((unsigned char)buffer->data[buffer->size - 1]))
        buffer->data[--buffer->size] = '\0';
}

void fx_buffer_free(fx_buffer *buffer)
{
    free(buffer->data);
    *buffer = (fx_buffer){0};
}
