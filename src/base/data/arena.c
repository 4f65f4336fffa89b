#include "base/data/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fx_arena_block {
    struct fx_arena_block *next;
    max_align_t data[];
};

void *fx_arena_array(fx_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    struct fx_arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

char *fx_arena_copy(fx_arena *arena, const void *bytes, size_t size)
{
    char *copy = fx_arena_array(arena, size + 1, 1);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

char *fx_arena_format(fx_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = length < 0 ? NULL : fx_arena_array(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(args, format);
        vsnprintf(text, (size_t)length + 1, format, args);
        va_end(args);
    }
    return text;
}

void fx_arena_free(fx_arena *arena)
{
    while (arena->blocks) {
        struct fx_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
