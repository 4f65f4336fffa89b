#include "core/inventory.h"

#include "core/context.h"
#include "core/selector.h"

#include <stdlib.h>

#define SELECTOR_VARIABLE "ONEAPI_DEVICE_SELECTOR"

/* The variable is read once, at the first call that it is valid for. */
static struct {
    pthread_mutex_t lock;
    fx_arena arena;
    const char *text;
    fx_selector selector;
    fx_inventory ruled_out;
} filter = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Each back end has its own lock, so a slow driver delays only those who need it. */
typedef struct slot {
    pthread_mutex_t lock;
    bool driver_asked, listed;
    const fx_platform_desc *descs;
    size_t desc_count;
    fx_arena arena;
    fx_inventory inventory;
} slot;

#define EMPTY_SLOT {.lock = PTHREAD_MUTEX_INITIALIZER}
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
    pthread_mutex_lock(&filter.lock);
    falx_status status = filter.text ? FALX_OK : parse_filter();
    if (status != FALX_OK)
        fx_arena_free(&filter.arena);
    pthread_mutex_unlock(&filter.lock);
    return status;
}

static falx_status add_device(slot *into, falx_platform *platform, const fx_device_desc *desc)
{
    fx_inventory *inventory = &into->inventory;
    falx_backend backend = platform->info.backend;
    size_t number = inventory->device_count++;
    falx_device *device = &inventory->devices[number];
    fx_candidate candidate = {backend, desc->info.type, (int64_t)number, FX_SELECT_ROOT};
    *device = (falx_device){
        .info = desc->info,
        .desc = desc,
        .backend = fx_backend_table(backend),
        .number = number,
        .index = platform->info.device_count,
        .visible = fx_selector_matches(&filter.selector, candidate),
        .ports_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    device->info.platform = platform;
    device->info.selector =
        fx_arena_format(&into->arena, "%s:%zu", falx_backend_name(backend), number);
    if (device->visible) {
        platform->devices[platform->info.device_count++] = device;
        inventory->visible_count++;
    }
    return device->info.selector ? FALX_OK : FX_NO_MEMORY("the list of devices");
}

static falx_status add_platform(slot *into, const fx_platform_desc *desc)
{
    falx_platform *platform = &into->inventory.platforms[into->inventory.platform_count++];
    platform->info = desc->info;
    platform->info.device_count = 0;
    platform->devices = fx_arena_array(&into->arena, desc->info.device_count, sizeof(void *));
    platform->default_context = fx_arena_array(&into->arena, 1, sizeof(falx_context));
    if (!platform->devices || !platform->default_context)
        return FX_NO_MEMORY("the list of devices");
    for (size_t i = 0; i < desc->info.device_count; i++)
        FX_TRY(add_device(into, platform, &desc->devices[i]));
    *platform->default_context = (falx_context){.is_default = true,
                                                .devices = platform->devices,
                                                .device_count = platform->info.device_count};
    return FALX_OK;
}

static falx_status list_devices(slot *into)
{
    size_t device_count = 0;
    for (size_t i = 0; i < into->desc_count; i++)
        device_count += into->descs[i].info.device_count;
    fx_inventory *inventory = &into->inventory;
    *inventory = (fx_inventory){
        .platforms = fx_arena_array(&into->arena, into->desc_count, sizeof(falx_platform)),
        .devices = fx_arena_array(&into->arena, device_count, sizeof(falx_device)),
    };
    if (!inventory->platforms || !inventory->devices)
        return FX_NO_MEMORY("the list of devices");
    for (size_t i = 0; i < into->desc_count; i++)
        FX_TRY(add_platform(into, &into->descs[i]));

    if (device_count == 0)
        fx_failure_keep(&inventory->failure,
                        FX_FAIL(FALX_ERROR_NOT_FOUND, "the driver shows no device"));
    else if (inventory->visible_count == 0)
        keep_hidden_reason(&inventory->failure);
    return FALX_OK;
}

static falx_status fill(slot *into, falx_backend backend)
{
    const fx_backend *table = fx_backend_table(backend);
    if (!into->driver_asked) {
        falx_status status =
            table ? table->load(&into->descs, &into->desc_count)
                  : FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, "falx has no %s back end yet",
                            falx_backend_name(backend));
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

falx_status fx_inventory_with_hidden(falx_backend backend, const fx_inventory **inventory)
{
    FX_TRY(read_filter());
    slot *of = &slots[backend];
    pthread_mutex_lock(&of->lock);
    fx_message saved;
    fx_error_save(&saved);
    falx_status status = fx_error_restore(&saved, of->listed ? FALX_OK : fill(of, backend));
    of->listed = status == FALX_OK;
    pthread_mutex_unlock(&of->lock);
    *inventory = &of->inventory;
    return status;
}

falx_status fx_inventory_of(falx_backend backend, const fx_inventory **inventory)
{
    FX_TRY(read_filter());
    if (fx_selector_may_match(&filter.selector, backend))
        return fx_inventory_with_hidden(backend, inventory);
    pthread_mutex_lock(&filter.lock);
    if (filter.ruled_out.failure.status == FALX_OK)
        keep_hidden_reason(&filter.ruled_out.failure);
    pthread_mutex_unlock(&filter.lock);
    *inventory = &filter.ruled_out;
    return FALX_OK;
}
