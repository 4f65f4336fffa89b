/* Loads each back end once, and filters its devices by ONEAPI_DEVICE_SELECTOR. */
#ifndef FX_INVENTORY_H
#define FX_INVENTORY_H

#include "core/device/device.h"

/* What one back end found, hidden devices included. */
typedef struct fx_inventory {
    falx_platform *platforms;
    size_t platform_count;
    falx_device **devices;
    size_t device_count, visible_count;
    fx_failure failure; /* why it has no visible device */
} fx_inventory;

/* These fail only for reasons that are not the back end's own: a bad ONEAPI_DEVICE_SELECTOR, or a
 * lack of memory. The first does not load a back end that the variable rules out. */
falx_status fx_inventory_of(falx_backend backend, const fx_inventory **inventory);
falx_status fx_inventory_with_hidden(falx_backend backend, const fx_inventory **inventory);

#endif
