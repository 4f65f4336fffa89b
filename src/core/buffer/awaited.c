#include "core/buffer/awaited.h"

#include <stdlib.h>
#include <string.h>

void fx_awaited_init(fx_awaited *awaited)
{
    awaited->events = awaited->few_events;
    awaited->list = awaited->short_list;
    awaited->count = 0;
    awaited->capacity = FX_FEW_AWAITED;
}

falx_status fx_awaited_add(fx_awaited *awaited, fx_signal *signal)
{
    /* One command is the last use of many segments, and of several buffers. */
    for (size_t i = awaited->count - fx_min(awaited->count, FX_FEW_AWAITED); i < awaited->count;
         i++)
        if (awaited->events[i].signal == signal)
            return FALX_OK;
    if (awaited->count == awaited->capacity) {
        falx_event *larger = reallocarray(NULL, 2 * awaited->capacity, sizeof *larger);
        if (!larger)
            return FX_NO_MEMORY("a command's dependencies");
        memcpy(larger, awaited->events, awaited->count * sizeof *larger);
        fx_awaited_free(awaited);
        awaited->events = larger;
        awaited->capacity *= 2;
    }
    awaited->events[awaited->count++] = (falx_event){.signal = signal};
    return FALX_OK;
}

falx_status fx_awaited_extend(fx_awaited *awaited, falx_order *order)
{
    size_t total = order->after_count + awaited->count;
    falx_event **list =
        total <= FX_FEW_AWAITED ? awaited->list : (falx_event **)calloc(total, sizeof(void *));
    if (!list)
        return FX_NO_MEMORY("a command's dependencies");
    for (size_t i = 0; i < total; i++)
        list[i] =
            i < order->after_count ? order->after[i] : &awaited->events[i - order->after_count];
    order->after = awaited->list = list;
    order->after_count = total;
    return FALX_OK;
}

void fx_awaited_free(fx_awaited *awaited)
{
    if (awaited->events != awaited->few_events)
        free(awaited->events);
    if (awaited->list != awaited->short_list)
        free((void *)awaited->list);
}
