#include "base/buffer.h"
#include "core/inventory.h"
#include "core/selector.h"

const char *falx_aspect_name(falx_aspect aspect)
{
    static const char *const names[] = {
        [FALX_ASPECT_PER_EVENT_PROFILING] = "per_event_profiling",
        [FALX_ASPECT_QUEUE_PROFILING] = "queue_profiling",
        [FALX_ASPECT_FP16] = "fp16",
        [FALX_ASPECT_FP64] = "fp64",
        [FALX_ASPECT_ATOMIC64] = "atomic64",
        [FALX_ASPECT_USM_DEVICE] = "usm_device",
        [FALX_ASPECT_USM_HOST] = "usm_host",
        [FALX_ASPECT_USM_SHARED] = "usm_shared",
        [FALX_ASPECT_PARTITION] = "partition",
    };
    return (size_t)aspect < FX_COUNT(names) ? names[aspect] : NULL;
}

const falx_device_info *falx_device_get_info(const falx_device *device)
{
    return device ? &device->info : NULL;
}

bool falx_device_has(const falx_device *device, falx_aspect aspect)
{
    return device && falx_aspect_name(aspect) && (device->desc->aspects >> aspect & 1);
}

falx_status falx_device_index_within_platform(const falx_device *device, size_t *index)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(index);
    *index = device->index;
    return FALX_OK;
}

static bool matches(const fx_selector *selector, const falx_device *device)
{
    return fx_selector_matches(selector, (fx_candidate){device->info.platform->info.backend,
                                                        device->info.type, (int64_t)device->number,
                                                        FX_SELECT_ROOT});
}

/* Says what a back end has, for a selector that found nothing in it. */
static void explain(falx_backend backend, const fx_inventory *inventory, fx_buffer *reasons)
{
    if (fx_failure_raise(&inventory->failure) != FALX_OK) {
        fx_buffer_format(reasons, "%s: %s; ", falx_backend_name(backend), falx_last_error());
        return;
    }
    fx_buffer visible = {0};
    for (size_t i = 0; i < inventory->device_count; i++)
        if (inventory->devices[i].visible)
            fx_buffer_list(&visible, inventory->devices[i].info.selector);
    size_t hidden = inventory->device_count - inventory->visible_count;
    fx_buffer_format(reasons, "%s has %zu device%s (%s)", falx_backend_name(backend),
                     inventory->visible_count, fx_plural(inventory->visible_count),
                     fx_buffer_text(&visible));
    if (hidden > 0)
        fx_buffer_format(reasons, " and %zu hidden by ONEAPI_DEVICE_SELECTOR", hidden);
    fx_buffer_format(reasons, "; ");
    fx_buffer_free(&visible);
}

static falx_status fail_to_match(const fx_selector *selector, const char *text)
{
    fx_buffer built = {0}, unbuilt = {0};
    for (size_t i = 0; i < FX_BACKEND_COUNT; i++) {
        falx_backend backend = fx_backends_best_first[i];
        const fx_inventory *inventory;
        if (fx_selector_may_match(selector, backend) &&
            fx_inventory_of(backend, &inventory) == FALX_OK)
            explain(backend, inventory, fx_backend_table(backend) ? &built : &unbuilt);
    }
    fx_set_error("no device matches '%s': %s`falx ls` lists the devices", text,
                 fx_buffer_text(built.size > 0 ? &built : &unbuilt));
    fx_buffer_free(&built);
    fx_buffer_free(&unbuilt);
    return FALX_ERROR_NOT_FOUND;
}

static falx_status find_best(const fx_selector *selector, const char *text, falx_device **best)
{
    for (size_t i = 0; i < FX_BACKEND_COUNT; i++) {
        const fx_inventory *inventory;
        if (!fx_selector_may_match(selector, fx_backends_best_first[i]))
            continue;
        FX_TRY(fx_inventory_of(fx_backends_best_first[i], &inventory));
        for (size_t d = 0; d < inventory->device_count; d++) {
            if (inventory->devices[d].visible && matches(selector, &inventory->devices[d])) {
                *best = &inventory->devices[d];
                return FALX_OK;
            }
        }
    }
    return fail_to_match(selector, text);
}

falx_status falx_device_select(const char *selector, falx_device **device)
{
    FX_ENTER();
    FX_REQUIRE(device);
    const char *text = selector ? selector : "*";
    fx_arena arena = {0};
    fx_selector parsed;
    falx_status status = fx_selector_parse(&arena, "device selector", text, &parsed);
    if (status == FALX_OK)
        status = find_best(&parsed, text, device);
    fx_arena_free(&arena);
    return status;
}
