/* Sub-devices, and which devices share a cl_context. */
#include "backend/opencl/opencl_backend.h"

static bool can_split_by(const fx_cl_device *device, intptr_t way)
{
    intptr_t ways[8] = {0};
    fx_cl.clGetDeviceInfo(device->id, FX_CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL);
    for (size_t i = 0; i < FX_COUNT(ways); i++)
        if (ways[i] == way)
            return true;
    return false;
}

/* A family of `count` members and, with room after them, of their parent. */
static falx_status new_family(fx_arena *arena, size_t count, fx_cl_family **family)
{
    cl_device_id *members = (cl_device_id *)fx_arena_array(arena, count + 1, sizeof(void *));
    *family = fx_arena_array(arena, 1, sizeof **family);
    if (!members || !*family)
        return FX_NO_MEMORY("a device's description");
    **family = (fx_cl_family){members, count, .lock = FX_MUTEX(LEAF)};
    return FALX_OK;
}

/* Takes the first `count` of the `made` sub-devices that `how` gives. */
static falx_status create_parts(fx_arena *arena, const fx_device_desc *parent, const intptr_t *how,
                                size_t made, size_t count, const fx_device_desc **parts)
{
    const fx_cl_device *device = parent->native;
    fx_cl_family *family;
    FX_TRY(new_family(arena, made, &family));
    fx_device_desc *descs = fx_arena_array(arena, count, sizeof *descs);
    if (!descs)
        return FX_NO_MEMORY("sub-devices");
    FX_TRY(FX_CL(clCreateSubDevices, device->id, how, (cl_uint)made, family->members, NULL));
    family->member_count = count;
    size_t units_left = parent->info.num_compute_units;
    for (size_t i = 0; i < count; i++) {
        FX_TRY(fx_cl_describe_device(arena, device->platform, family->members[i], &descs[i]));
        ((fx_cl_device *)descs[i].native)->own.family = family;
        falx_device_info *info = &descs[i].info;
        info->native_index = parent->info.native_index;
        /* A CPU's parts share the cores that the process may use. */
        if (info->type == FALX_DEVICE_CPU) {
            size_t share = fx_max(fx_divide_up(units_left, count - i), 1);
            info->num_compute_units = fx_min(info->num_compute_units, share);
            units_left -= fx_min(info->num_compute_units, units_left);
        }
    }
    *parts = descs;
    return FALX_OK;
}

static falx_status create_tiles(fx_arena *arena, const fx_device_desc *parent, size_t *count,
                                const fx_device_desc **parts)
{
    static const intptr_t how[] = {FX_CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                   FX_CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};
    const fx_cl_device *device = parent->native;
    cl_uint made = 0;
    *count = 0;
    if (!(parent->aspects & FX_ASPECT(PARTITION)) || !can_split_by(device, how[0]) ||
        fx_cl.clCreateSubDevices(device->id, how, 0, NULL, &made) != FX_CL_SUCCESS || made == 0)
        return FALX_OK;
    FX_TRY(create_parts(arena, parent, how, made, made, parts));
    *count = made;
    return FALX_OK;
}

falx_status fx_cl_found_family(fx_arena *arena, fx_device_desc *root)
{
    fx_cl_device *device = root->native;
    if (root->info.type == FALX_DEVICE_GPU)
        FX_TRY(create_tiles(arena, root, &device->tile_count, &device->tiles));
    if (device->tile_count > 0)
        device->own.family = ((fx_cl_device *)device->tiles->native)->own.family;
    else
        FX_TRY(new_family(arena, 0, &device->own.family));
    device->own.family->members[device->own.family->member_count++] = device->id;
    return FALX_OK;
}

static falx_status split_units(fx_arena *arena, const fx_device_desc *parent, size_t count,
                               const fx_device_desc **parts)
{
    const fx_cl_device *device = parent->native;
    cl_uint units;
    FX_TRY(FX_CL(clGetDeviceInfo, device->id, FX_CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units,
                 NULL));
    intptr_t *how = fx_arena_array(arena, count + 3, sizeof *how);
    if (!how)
        return FX_NO_MEMORY("sub-devices");
    if (can_split_by(device, FX_CL_DEVICE_PARTITION_BY_COUNTS)) {
        how[0] = FX_CL_DEVICE_PARTITION_BY_COUNTS;
        for (size_t i = 0; i < count; i++)
            how[1 + i] = (intptr_t)(units / count + (i < units % count));
        return create_parts(arena, parent, how, count, count, parts);
    }
    if (!can_split_by(device, FX_CL_DEVICE_PARTITION_EQUALLY) || units < count)
        return FX_INVALID("its driver splits it only into its %zu tiles", device->tile_count);
    how[0] = FX_CL_DEVICE_PARTITION_EQUALLY;
    how[1] = (intptr_t)(units / count);
    return create_parts(arena, parent, how, units / (units / count), count, parts);
}

falx_status fx_cl_partition(const fx_device_desc *device, size_t *count,
                            const fx_device_desc **parts)
{
    static fx_mutex lock = FX_MUTEX(LEAF); /* guards the arena */
    static fx_arena arena;
    const fx_cl_device *own = device->native;
    if (*count == 0 && own->tile_count > 0) {
        *count = own->tile_count;
        *parts = own->tiles;
        return FALX_OK;
    }
    FX_TRY(fx_cl_enter(&own->own));
    fx_lock(&lock);
    falx_status status = *count == 0 ? create_tiles(&arena, device, count, parts)
                                     : split_units(&arena, device, *count, parts);
    fx_unlock(&lock);
    return fx_cl_leave(&own->own, status);
}
