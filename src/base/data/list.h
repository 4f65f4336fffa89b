/* A growing array of pointers. A zeroed list is empty. */
#ifndef FX_LIST_H
#define FX_LIST_H

#include "base/support/common.h"

typedef struct fx_list {
    void **items;
    size_t count, capacity;
} fx_list;

/* Makes room for so many more, so that adding them cannot fail. False if out of memory. */
bool fx_list_reserve(fx_list *list, size_t more);
bool fx_list_has(const fx_list *list, const void *item);
/* Releases the items from `count` on, the last first. With 0 it also frees the array. */
void fx_list_truncate(fx_list *list, size_t count, void (*release)(void *item));

static inline void fx_list_add(fx_list *list, void *item)
{
    assert(list->count < list->capacity);
    list->items[list->count++] = item;
}

#endif
