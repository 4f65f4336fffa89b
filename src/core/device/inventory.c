#include "core/device/inventory.h"

#include "base/support/log.h"
#include "core/device/selector.h"

#include <stdlib.h>

#define SELECTOR_VARIABLE "ONEAPI_DEVICE_SELECTOR"

/* The variable is read once, at the first call that it is valid for. The lock guards each
 * member until it is set; then it never changes. */
static struct {
    fx_mutex lock;
    fx_arena arena;
    const char *text;
    fx_selector selector;
    fx_inventory ruled_out;
} filter = {.lock = FX_MUTEX(LEAF)};

/* The lock guards the rest until it is `listed`. Each back end has its own, so a slow driver
 * delays only those who need it. */
typedef struct slot {
    fx_mutex lock;
    bool driver_asked, listed;
    const fx_platform_desc *descs;
    size_t desc_count;
    fx_arena arena;
    size_t capacity; /* of the inventory's devices */
    fx_inventory inventory;
} slot;

#define EMPTY_SLOT {.lock = FX_MUTEX(INVENTORY)}
static slot slots[FX_BACKEND_COUNT] = {EMPTY_SLOT, EMPTY_SLOT, EMPTY_SLOT, EMPTY_SLOT, EMPTY_SLOT};

static void keep_hidden_reason(fx_failure *failure)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_failure_keep(failure, FX_FAIL(FALX_ERROR_NOT_FOUND, "hidden by " SELECTOR_VARIABLE "='%s'",
                                     filter.text));
    fx_error_restore(&saved, FALX_OK);
}

static falx_status parse_filter(void)
{
    const char *text = getenv(SELECTOR_VARIABLE);
    text = fx_arena_format(&filter.arena, "%s", text ? text : "");
    if (!text)
        return FX_NO_MEMORY(SELECTOR_VARIABLE);
    FX_TRY(fx_selector_parse(&filter.arena, SELECTOR_VARIABLE, text, &filter.selector));
    filter.text = text;
    return FALX_OK;
}

static falx_status read_filter(void)
{
    FX_TRY(fx_lifecycle_begin());
    fx_lock(&filter.lock);
    falx_status status = filter.text ? FALX_OK : parse_filter();
    if (status != FALX_OK)
        fx_arena_free(&filter.arena);
    fx_unlock(&filter.lock);
    return status;
}

static falx_status add_device(slot *into, falx_platform *platform, const fx_device_desc *desc,
                              fx_candidate candidate, falx_device **added)
{
    fx_inventory *inventory = &into->inventory;
    if (inventory->device_count == into->capacity) {
        into->capacity = 2 * into->capacity + 8;
        falx_device **grown = fx_arena_array(&into->arena, into->capacity, sizeof(void *));
        if (!grown)
            return FX_NO_MEMORY("the list of devices");
        for (size_t i = 0; i < inventory->device_count; i++)
            grown[i] = inventory->devices[i];
        inventory->devices = grown;
    }
    const char *name = falx_backend_name(candidate.backend);
    falx_device *device = fx_arena_array(&into->arena, 1, sizeof *device);
    const char *selector = candidate.sub_device < 0
                               ? fx_arena_format(&into->arena, "%s:%d", name, (int)candidate.number)
                               : fx_arena_format(&into->arena, "%s:%d.%d", name,
                                                 (int)candidate.number, (int)candidate.sub_device);
    if (!device || !selector)
        return FX_NO_MEMORY("the list of devices");
    *device = (falx_device){
        .info = desc->info,
        .desc = desc,
        .backend = fx_backend_table(candidate.backend),
        .number = (size_t)candidate.number,
        .tile = candidate.sub_device,
        .visible = fx_selector_matches(&filter.selector, candidate),
        .contexts_lock = FX_MUTEX(DEVICE),
    };
    device->info.platform = platform;
    device->info.selector = selector;
    inventory->visible_count += device->visible;
    *added = inventory->devices[inventory->device_count++] = device;
    return FALX_OK;
}

/* A root device, and then those of its sub-devices that the variable picks. */
static falx_status add_root(slot *into, falx_platform *platform, const fx_device_desc *desc,
                            size_t number, fx_failure *tiles_failure)
{
    fx_candidate candidate = {platform->info.backend, desc->info.type, (int64_t)number,
                              FX_SELECT_ROOT};
    falx_device *root, *tile;
    FX_TRY(add_device(into, platform, desc, candidate, &root));
    if (!(desc->aspects & FX_ASPECT(PARTITION)) ||
        !fx_selector_wants_tiles(&filter.selector, candidate))
        return FALX_OK;

    const fx_device_desc *tiles;
    size_t count = 0;
    falx_status status = root->backend->partition(desc, &count, &tiles);
    if (status == FALX_ERROR_OUT_OF_MEMORY)
        return status;
    fx_failure_keep(tiles_failure, status);
    for (size_t i = 0; status == FALX_OK && i < count; i++) {
        candidate.sub_device = (int64_t)i;
        root->has_root_tiles = true;
        if (fx_selector_matches(&filter.selector, candidate))
            FX_TRY(add_device(into, platform, &tiles[i], candidate, &tile));
    }
    return FALX_OK;
}

/* The platform's devices are the inventory's from `first` on. */
static falx_status index_visible(slot *into, falx_platform *platform, size_t first)
{
    const fx_inventory *inventory = &into->inventory;
    platform->devices =
        fx_arena_array(&into->arena, inventory->device_count - first, sizeof(void *));
    if (!platform->devices)
        return FX_NO_MEMORY("the list of devices");
    size_t count = 0;
    for (size_t i = first; i < inventory->device_count; i++) {
        inventory->devices[i]->index = count;
        if (inventory->devices[i]->visible)
            platform->devices[count++] = inventory->devices[i];
    }
    platform->info.device_count = count;
    return FALX_OK;
}

static falx_status add_platforms(slot *into, fx_failure *tiles_failure)
{
    fx_inventory *inventory = &into->inventory;
    into->capacity = 0;
    *inventory = (fx_inventory){
        .platforms = fx_arena_array(&into->arena, into->desc_count, sizeof(falx_platform)),
        .platform_count = into->desc_count};
    if (!inventory->platforms)
        return FX_NO_MEMORY("the list of devices");
    for (size_t p = 0, number = 0; p < into->desc_count; p++) {
        const fx_platform_desc *desc = &into->descs[p];
        falx_platform *platform = &inventory->platforms[p];
        size_t first = inventory->device_count;
        platform->info = desc->info;
        for (size_t i = 0; i < desc->info.device_count; i++)
            FX_TRY(add_root(into, platform, &desc->devices[i], number++, tiles_failure));
        FX_TRY(index_visible(into, platform, first));
    }
    return FALX_OK;
}

static falx_status list_devices(slot *into)
{
    fx_inventory *inventory = &into->inventory;
    fx_failure tiles_failure = {0};
    falx_status status = add_platforms(into, &tiles_failure);
    if (status == FALX_OK && inventory->visible_count == 0) {
        fx_failure_keep(&inventory->failure,
                        inventory->device_count == 0
                            ? FX_FAIL(FALX_ERROR_NOT_FOUND, "the driver shows no device")
                            : fx_failure_raise(&tiles_failure));
        keep_hidden_reason(&inventory->failure);
    }
    fx_failure_clear(&tiles_failure);
    return status;
}

static falx_status fill(slot *into, falx_backend backend)
{
    if (!into->driver_asked) {
        falx_status status = fx_backend_table(backend)->load(&into->descs, &into->desc_count);
        /* A lack of memory may pass, and must not quietly move a job to another device. */
        if (status == FALX_ERROR_OUT_OF_MEMORY)
            return status;
        fx_failure_keep(&into->inventory.failure, status);
        if (status != FALX_OK)
            return FALX_OK;
        into->driver_asked = true;
    }
    falx_status status = list_devices(into);
    if (status != FALX_OK)
        fx_arena_free(&into->arena);
    return status;
}

static void log_inventory(falx_backend backend, const fx_inventory *inventory)
{
    if (inventory->failure.message)
        fx_log("back end %s: %s", falx_backend_name(backend), inventory->failure.message);
    for (size_t i = 0; i < inventory->device_count; i++) {
        const falx_device *device = inventory->devices[i];
        fx_log("device %s: %s, driver %s%s", device->info.selector, device->info.name,
               device->info.driver_version, device->visible ? "" : " (hidden)");
    }
}

falx_status fx_inventory_with_hidden(falx_backend backend, const fx_inventory **inventory)
{
    FX_TRY(read_filter());
    slot *of = &slots[backend];
    fx_lock(&of->lock);
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_error_restore(&saved, of->listed ? FALX_OK : fill(of, backend));
    if (!of->listed && status == FALX_OK)
        log_inventory(backend, &of->inventory);
    of->listed = status == FALX_OK;
    fx_unlock(&of->lock);
    *inventory = &of->inventory;
    return status;
}

falx_status fx_inventory_of(falx_backend backend, const fx_inventory **inventory)
{
    FX_TRY(read_filter());
    if (fx_selector_may_match(&filter.selector, backend))
        return fx_inventory_with_hidden(backend, inventory);
    fx_lock(&filter.lock);
    if (filter.ruled_out.failure.status == FALX_OK)
        keep_hidden_reason(&filter.ruled_out.failure);
    fx_unlock(&filter.lock);
    *inventory = &filter.ruled_out;
    return FALX_OK;
}
