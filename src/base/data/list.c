#include "base/data/list.h"

#include <stdlib.h>

bool fx_list_reserve(fx_list *list, size_t more)
{
    if (more <= list->capacity - list->count)
        return true;
    size_t capacity = 2 * (list->count + more);
    void **items = (void **)reallocarray((void *)list->items, capacity, sizeof *items);
    if (items)
        *list = (fx_list){items, list->count, capacity};
    return items != NULL;
}

bool fx_list_has(const fx_list *list, const void *item)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}

void fx_list_truncate(fx_list *list, size_t count, void (*release)(void *item))
{
    while (list->count > count)
        release(list->items[--list->count]);
    if (count == 0) {
        free((void *)list->items);
        *list = (fx_list){0};
    }
}
