/* Sub-devices. A device keeps each of its partitions, so the same call gives the same handles. */
#include "core/device/device.h"

typedef struct fx_partition {
    struct fx_partition *next;
    bool is_tiles;
    size_t count;
    falx_device parts[];
} fx_partition;

/* Guards the arena, and every device's `partitions`. */
static fx_mutex lock = FX_MUTEX(PARTITIONS);
static fx_arena arena;

/* A count of 0 asks for the tiles. */
static falx_status split(falx_device *device, size_t count, fx_partition **made)
{
    bool is_tiles = count == 0;
    const fx_device_desc *descs = NULL;
    FX_TRY(device->backend->partition(device->desc, &count, &descs));
    fx_partition *partition =
        fx_arena_array(&arena, 1, sizeof *partition + count * sizeof(falx_device));
    if (!partition)
        return FX_NO_MEMORY("sub-devices");
    *partition = (fx_partition){device->partitions, is_tiles, count};

    /* "N.M" names only a root's own tiles, and then only if they are not roots themselves. */
    bool is_short = is_tiles && !device->info.parent && device->tile < 0 && !device->has_root_tiles;
    for (size_t i = 0; i < count; i++) {
        falx_device *part = &partition->parts[i];
        *part = (falx_device){.info = descs[i].info,
                              .desc = &descs[i],
                              .backend = device->backend,
                              .contexts_lock = FX_MUTEX(DEVICE)};
        part->info.platform = device->info.platform;
        part->info.parent = device;
        part->info.selector =
            is_short ? fx_arena_format(&arena, "%s.%zu", device->info.selector, i)
                     : fx_arena_format(&arena, "%s.%zu/%zu", device->info.selector, i, count);
        if (!part->info.selector)
            return FX_NO_MEMORY("sub-devices");
    }
    *made = device->partitions = partition;
    return FALX_OK;
}

static falx_status find_or_split(falx_device *device, size_t count, fx_partition **found)
{
    fx_lock(&lock);
    *found = device->partitions;
    while (*found && !(count == 0 ? (*found)->is_tiles : (*found)->count == count))
        *found = (*found)->next;
    falx_status status = *found ? FALX_OK : split(device, count, found);
    fx_unlock(&lock);
    return status;
}

falx_status fx_device_tiles(falx_device *device, falx_device **tiles, size_t *count)
{
    fx_partition *found;
    *count = 0;
    if (!falx_device_has(device, FALX_ASPECT_PARTITION))
        return FALX_OK;
    FX_TRY(find_or_split(device, 0, &found));
    *tiles = found->parts;
    *count = found->count;
    return FALX_OK;
}

falx_status falx_device_partition(falx_device *device, size_t count, falx_device **sub_devices)
{
    FX_ENTER();
    FX_REQUIRE(device);
    FX_REQUIRE(sub_devices);
    const falx_device_info *info = &device->info;
    if (!falx_device_has(device, FALX_ASPECT_PARTITION))
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s cannot be partitioned, as it lacks the aspect 'partition'; use several "
                       "queues on it",
                       info->selector);
    if (count == 0 || count > info->num_compute_units)
        return FX_INVALID("%s cannot be split into %zu parts, as it has %zu compute unit%s",
                          info->selector, count, info->num_compute_units,
                          fx_plural(info->num_compute_units));
    /* The tiles first: they are the answer if there are that many. */
    fx_partition *found;
    falx_status status = find_or_split(device, 0, &found);
    if (status == FALX_OK)
        status = find_or_split(device, count, &found);
    if (status != FALX_OK)
        return FX_FAIL(status, "%s cannot be split into %zu part%s: %s", info->selector, count,
                       fx_plural(count), falx_last_error());
    for (size_t i = 0; i < count; i++)
        sub_devices[i] = &found->parts[i];
    return FALX_OK;
}
