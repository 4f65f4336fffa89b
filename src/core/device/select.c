/* Picks the best device that a selector matches. */
#include "base/data/buffer.h"
#include "base/support/log.h"
#include "base/support/switches.h"
#include "base/system/rank.h"
#include "core/device/inventory.h"
#include "core/device/selector.h"

#include <stdlib.h>
#include <string.h>

/* From best to worst. Within one of them, back ends and then devices keep their order. */
typedef enum standing {
    DISCRETE_NATIVE_GPU,
    INTEGRATED_NATIVE_GPU,
    HOST,
    DISCRETE_OTHER_GPU,
    INTEGRATED_OTHER_GPU,
    ANYTHING_ELSE
} standing;

static standing standing_of(falx_backend backend, falx_device_type type, bool is_integrated)
{
    if (type != FALX_DEVICE_GPU)
        return backend == FALX_BACKEND_NATIVE_CPU ? HOST : ANYTHING_ELSE;
    if (backend == FALX_BACKEND_OPENCL)
        return is_integrated ? INTEGRATED_OTHER_GPU : DISCRETE_OTHER_GPU;
    return is_integrated ? INTEGRATED_NATIVE_GPU : DISCRETE_NATIVE_GPU;
}

/* The best that any of its devices could have. */
static standing hope_of(falx_backend backend)
{
    bool has_gpus = fx_backend_may_have(backend, FALX_DEVICE_GPU);
    return standing_of(backend, has_gpus ? FALX_DEVICE_GPU : FALX_DEVICE_CPU, false);
}

/* Counts the matches of one standing in one platform, which the first of them decides. */
typedef struct search {
    const fx_selector *selector;
    size_t wanted, count;
    bool stops_at_first;
    falx_device *found; /* the match with the wanted number, or else the first */
} search;

static bool is_over(const search *in)
{
    return in->stops_at_first && in->found;
}

static bool offer(search *in, falx_device *device, fx_candidate candidate)
{
    bool matches = fx_selector_matches(in->selector, candidate);
    if (matches && (in->count++ == in->wanted || !in->found))
        in->found = device;
    return matches;
}

/* Offers the device, or else its tiles. */
static falx_status try_device(search *in, falx_device *device)
{
    fx_candidate candidate = {device->info.platform->info.backend, device->info.type,
                              (int64_t)device->number, device->tile, device->tile >= 0};
    if (offer(in, device, candidate) || candidate.is_listed || device->has_root_tiles ||
        !fx_selector_wants_tiles(in->selector, candidate))
        return FALX_OK;
    falx_device *tiles;
    size_t count;
    FX_TRY(fx_device_tiles(device, &tiles, &count));
    for (size_t i = 0; i < count; i++) {
        candidate.sub_device = (int64_t)i;
        offer(in, &tiles[i], candidate);
    }
    return FALX_OK;
}

static falx_status try_backend(search *in, falx_backend backend, standing wanted)
{
    const fx_inventory *inventory;
    FX_TRY(fx_inventory_of(backend, &inventory));
    for (size_t i = 0; i < inventory->device_count && !is_over(in); i++) {
        falx_device *device = inventory->devices[i];
        if (device->visible && (!in->found || in->found->info.platform == device->info.platform) &&
            standing_of(backend, device->info.type, device->desc->is_integrated) == wanted)
            FX_TRY(try_device(in, device));
    }
    return FALX_OK;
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
        if (inventory->devices[i]->visible)
            fx_buffer_list(&visible, inventory->devices[i]->info.selector);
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
    fx_buffer reasons = {0};
    for (size_t i = 0; i < FX_BACKEND_COUNT; i++) {
        falx_backend backend = fx_backends_best_first[i];
        const fx_inventory *inventory;
        if (fx_selector_may_match(selector, backend) &&
            fx_inventory_of(backend, &inventory) == FALX_OK)
            explain(backend, inventory, &reasons);
    }
    fx_set_error("no device matches '%s': %s`falx ls` lists the devices", text,
                 fx_buffer_text(&reasons));
    fx_buffer_free(&reasons);
    return FALX_ERROR_NOT_FOUND;
}

/* Kernels are checked only on the host, which then comes first. */
static falx_status run_search(search *in)
{
    if (fx_checks_are_on() && fx_selector_may_match(in->selector, FALX_BACKEND_NATIVE_CPU))
        FX_TRY(try_backend(in, FALX_BACKEND_NATIVE_CPU, HOST));
    for (standing wanted = DISCRETE_NATIVE_GPU; wanted <= ANYTHING_ELSE; wanted++) {
        for (size_t i = 0; i < FX_BACKEND_COUNT && !in->found; i++) {
            falx_backend backend = fx_backends_best_first[i];
            if (hope_of(backend) <= wanted && fx_selector_may_match(in->selector, backend))
                FX_TRY(try_backend(in, backend, wanted));
        }
    }
    return FALX_OK;
}

/* Gives NULL if nothing matches. */
static falx_status find_for_rank(const fx_selector *selector, size_t rank, falx_device **found)
{
    search in = {selector, rank, .stops_at_first = rank == 0};
    FX_TRY(run_search(&in));
    if (in.count > 0 && rank >= in.count) {
        in = (search){selector, rank % in.count};
        FX_TRY(run_search(&in));
    }
    *found = in.found;
    return FALX_OK;
}

/* Follows one ".M/N" down from *device, and moves past it. */
static falx_status take_part(fx_arena *arena, const char *text, const char **rest,
                             falx_device **device)
{
    static const char digits[] = "0123456789";
    const char *part = *rest + 1, *slash = part + strspn(part, digits);
    size_t length = *slash == '/' ? strspn(slash + 1, digits) : 0;
    size_t index = strtoul(part, NULL, 10), count = length ? strtoul(slash + 1, NULL, 10) : 0;
    if (**rest != '.' || slash == part || index >= count)
        return FX_INVALID("device selector '%s': '%s' is not a part; use .M/N, with M from 0 to "
                          "N - 1",
                          text, *rest);
    /* A count that is too large is refused before anything is written. */
    falx_device **parts = (falx_device **)fx_arena_array(
        arena, fx_min(count, (*device)->info.num_compute_units), sizeof(void *));
    if (!parts)
        return FX_NO_MEMORY("sub-devices");
    FX_TRY(falx_device_partition(*device, count, parts));
    *device = parts[index];
    *rest = slash + 1 + length;
    return FALX_OK;
}

static falx_status select_device(fx_arena *arena, const char *text, size_t rank,
                                 falx_device **device)
{
    const char *slash = strchr(text, '/');
    const char *parts = slash ? memrchr(text, '.', (size_t)(slash - text)) : NULL;
    const char *whole = parts ? fx_arena_copy(arena, text, (size_t)(parts - text)) : text;
    if (!whole)
        return FX_NO_MEMORY("a device selector");
    fx_selector parsed;
    falx_device *found;
    FX_TRY(fx_selector_parse(arena, "device selector", whole, &parsed));
    FX_TRY(find_for_rank(&parsed, rank, &found));
    if (!found)
        return fail_to_match(&parsed, text);
    while (parts && parts[strspn(parts, " \t\r\n")])
        FX_TRY(take_part(arena, text, &parts, &found));
    fx_log("the selector '%s' picks %s", text, found->info.selector);
    *device = found;
    return FALX_OK;
}

static falx_status select_for_rank(const char *selector, size_t rank, falx_device **device)
{
    fx_arena arena = {0};
    falx_status status = select_device(&arena, selector ? selector : "*", rank, device);
    fx_arena_free(&arena);
    return status;
}

falx_status falx_device_select(const char *selector, falx_device **device)
{
    FX_ENTER();
    FX_REQUIRE(device);
    return select_for_rank(selector, 0, device);
}

falx_status falx_device_select_for_local_rank(const char *selector, falx_device **device)
{
    FX_ENTER();
    FX_REQUIRE(device);
    size_t rank;
    FX_TRY(fx_local_rank(&rank));
    return select_for_rank(selector, rank, device);
}
