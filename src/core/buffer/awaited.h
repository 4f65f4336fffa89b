/* What an access has to wait for. */
#ifndef FX_AWAITED_H
#define FX_AWAITED_H

#include "core/context/event.h"

enum {
    FX_FEW_AWAITED = 8
};

/* Each signal is borrowed, and stands in an event of its own, as an order takes it. */
typedef struct fx_awaited {
    falx_event *events, **list;
    size_t count, capacity;
    falx_event few_events[FX_FEW_AWAITED], *short_list[FX_FEW_AWAITED];
} fx_awaited;

void fx_awaited_init(fx_awaited *awaited);
falx_status fx_awaited_add(fx_awaited *awaited, fx_signal *signal);
/* Has the order wait for them too, until they are freed. Only once. */
falx_status fx_awaited_extend(fx_awaited *awaited, falx_order *order);
void fx_awaited_free(fx_awaited *awaited);

#endif
