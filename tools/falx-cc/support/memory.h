/* Memory that is never freed, as the process is short-lived. */
#ifndef CC_SUPPORT_MEMORY_H
#define CC_SUPPORT_MEMORY_H

#include "base/data/arena.h"

extern fx_arena cc_arena;

/* Dies if `memory` is NULL. */
void *cc_allocated(void *memory) __attribute__((returns_nonnull));

#define CC_NEW(count, type) ((type *)cc_allocated(fx_arena_array(&cc_arena, count, sizeof(type))))
#define CC_FORMAT(...) ((char *)cc_allocated(fx_arena_format(&cc_arena, __VA_ARGS__)))

#endif
