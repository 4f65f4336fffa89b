#include "support/memory.h"

#include "support/errors.h"

fx_arena cc_arena;

void *cc_allocated(void *memory)
{
    if (!memory)
        cc_die(CC_EXIT_FAILED, "out of memory%s", cc_memory_limit());
    return memory;
}
