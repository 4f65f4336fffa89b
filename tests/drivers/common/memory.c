#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

static allocation *allocations;

static allocation **link_to(const void *pointer)
{
    allocation **link = &allocations;
    while (*link && (uintptr_t)pointer - (uintptr_t)(*link)->start >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

const allocation *allocation_of(const void *pointer)
{
    return *link_to(pointer);
}

bool fits(const void *pointer, size_t bytes)
{
    const allocation *around = allocation_of(pointer);
    return !around || bytes <= (size_t)(around->start + around->bytes - (const char *)pointer);
}

void *allocate(size_t bytes, falx_memory_kind kind, const void *context, long device)
{
    static uint64_t made;
    allocation *added = malloc(sizeof *added);
    void *start;
    REQUIRE(bytes > 0 && added && posix_memalign(&start, 256, bytes) == 0);
    *added = (allocation){allocations, start, bytes, kind, context, device, ++made};
    allocations = added;
    counts.allocations++;
    return start;
}

void deallocate(const void *start)
{
    allocation **link = link_to(start), *found = *link;
    REQUIRE(found && found->start == start);
    *link = found->next;
    free(found->start);
    free(found);
    counts.allocations--;
}

typedef struct transfer {
    operation base;
    char *to;
    const void *from;
    size_t size, pitch, count;
    char pattern[16];
} transfer;

static void run_transfer(operation *base)
{
    const transfer *own = (const transfer *)base;
    if (own->pitch == 1)
        memset(own->to, own->pattern[0], own->count);
    for (size_t i = 0; i < own->count && own->pitch != 1; i++)
        memcpy(own->to + i * own->pitch, own->from, own->size);
}

operation *new_copy(void *to, const void *from, size_t bytes)
{
    transfer *made = new_operation(sizeof *made);
    REQUIRE(bytes > 0);
    *made = (transfer){{.run = run_transfer}, to, from, bytes, 0, 1};
    return &made->base;
}

operation *new_fill(void *to, const void *pattern, size_t size, size_t pitch, size_t count)
{
    transfer *made = new_operation(sizeof *made);
    REQUIRE(count > 0 && fx_is_power_of_two(size) && size <= sizeof made->pattern);
    REQUIRE((uintptr_t)to % size == 0 && pitch % size == 0);
    *made = (transfer){{.run = run_transfer}, to, made->pattern, size, pitch, count};
    memcpy(made->pattern, pattern, size);
    return &made->base;
}
