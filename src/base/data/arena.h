/* Allocations that are freed together. A zeroed arena is empty. */
#ifndef FX_ARENA_H
#define FX_ARENA_H

#include "base/support/common.h"

typedef struct fx_arena {
    struct fx_arena_block *blocks;
} fx_arena;

/* These return NULL when out of memory. Arrays are zeroed, and copies end in an added NUL. */
void *fx_arena_array(fx_arena *arena, size_t count, size_t size);
char *fx_arena_copy(fx_arena *arena, const void *bytes, size_t size);
char *fx_arena_format(fx_arena *arena, const char *format, ...) FX_PRINTF(2);

void fx_arena_free(fx_arena *arena);

#endif
