#include "common/memory.h"

#include "common/errors.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void *cli_allocate(size_t count, size_t size)
{
    /* The list keeps every block reachable, so leak checkers report only the library's. */
    static struct block {
        struct block *next;
        max_align_t data[];
    } *blocks;
    size_t bytes;
    struct block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX)
        block = calloc(1, sizeof *block + bytes);
    if (!block)
        cli_die(CLI_EXIT_FAILED, "out of memory for %zu elements of %zu bytes", count, size);
    block->next = blocks;
    blocks = block;
    return block->data;
}

char *cli_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = cli_allocate(size + 1, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}
