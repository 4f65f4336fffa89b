/* Checks ranges, and chooses work-group shapes. */
#include "core/program/program.h"

#include <string.h>

#define BAD_RANGE(kernel, format, ...)                                                             \
    FX_FAIL(find_cause(kernel), "kernel '%s': " format, (kernel)->info.name, __VA_ARGS__)

static falx_status check_sub_group(const falx_kernel *kernel)
{
    const falx_device *device = kernel->program->device;
    size_t size = kernel->info.required_sub_group_size;
    if (size != 0 && !fx_device_has_sub_group_size(device->desc, size))
        return FX_FAIL(FALX_ERROR_KERNEL_NOT_SUPPORTED,
                       "kernel '%s' requires sub-groups of %zu, which %s does not have; see its "
                       "sub_group_sizes",
                       kernel->info.name, size, device->info.selector);
    return FALX_OK;
}

/* After a bad range. SYCL blames a kernel that no range could run on the device. */
__attribute__((cold, noinline)) static falx_status find_cause(const falx_kernel *kernel)
{
    if (!kernel->program->embedded_bytes)
        return FALX_ERROR_ND_RANGE;
    FX_TRY(check_sub_group(kernel));
    const falx_device_info *device = &kernel->program->device->info;
    const size_t *required = kernel->info.required_local;
    bool fits = true;
    for (size_t d = 0; d < 3; d++)
        fits &= required[d] <= device->max_work_item_sizes[d];
    if (fits && required[0] * required[1] * required[2] <= device->max_work_group_size)
        return FALX_ERROR_ND_RANGE;
    return FX_FAIL(FALX_ERROR_KERNEL_NOT_SUPPORTED,
                   "kernel '%s' requires work-groups of %zu,%zu,%zu, which are too large for %s",
                   kernel->info.name, required[0], required[1], required[2], device->selector);
}

/* The largest divisor up to `limit`, preferring one that is a multiple of `step`. */
static size_t best_divisor(size_t number, size_t limit, size_t step)
{
    if (number <= limit)
        return fx_max(number, 1);
    if (number % step != 0 || step > limit)
        step = 1;
    for (size_t divisor = limit - limit % step; divisor > 1; divisor -= step)
        if (number % divisor == 0)
            return divisor;
    return 1;
}

static size_t floor_power_of_two(size_t value)
{
    return (size_t)1 << (63 - __builtin_clzl(value | 1));
}

/* Groups of 256 where the range allows, and smaller where that would leave compute units idle. */
__attribute__((noinline)) static size_t choose_group_size(const falx_kernel *kernel, size_t items,
                                                          bool resident)
{
    const fx_device_desc *device = kernel->program->device->desc;
    size_t units = device->info.num_compute_units;
    size_t size = resident ? fx_divide_up(items, units)
                           : fx_min(floor_power_of_two(items / (units * FX_GROUPS_PER_UNIT)),
                                    FX_PREFERRED_GROUP_SIZE);
    return fx_min(fx_max(size, device->min_group_size), kernel->info.max_work_group_size);
}

__attribute__((noinline)) __attribute__((noinline)) static void
choose_local(const falx_kernel *kernel, const size_t *global, size_t size, size_t *local)
{
    const fx_device_desc *device = kernel->program->device->desc;
    const size_t *max_sizes = device->info.max_work_item_sizes;
    size_t step = device->min_group_size;
    /* Rows are kept short at first, shorter still if the other dimensions would get more groups
     * than the device allows. Room that those leave goes back to the row. */
    size_t needed = 1;
    for (size_t d = 1; d < 3; d++)
        needed *= fx_max(fx_divide_up(global[d], device->max_groups[d]), 1);
    size_t row = fx_min(FX_PREFERRED_ROW_SIZE, floor_power_of_two(size / needed));
    size_t room = size / (global[1] * global[2] > 1 ? best_divisor(global[0], row, step) : size);
    local[1] = best_divisor(global[1], fx_min(room, max_sizes[1]), 1);
    local[2] = best_divisor(global[2], fx_min(room / local[1], max_sizes[2]), 1);
    local[0] = best_divisor(global[0], fx_min(size / (local[1] * local[2]), max_sizes[0]), step);
}

/* The same shape where the sizes need not divide. */
__attribute__((noinline)) static void
choose_guarded_local(const falx_kernel *kernel, const size_t *global, size_t size, size_t *local)
{
    const fx_device_desc *device = kernel->program->device->desc;
    const size_t *max_sizes = device->info.max_work_item_sizes;
    for (size_t d = 1; d < 3; d++)
        local[d] = fx_divide_up(global[d], device->max_groups[d]);
    size_t row = fx_min(FX_PREFERRED_ROW_SIZE, floor_power_of_two(size / (local[1] * local[2])));
    local[0] = fx_min(global[0], row);
    for (size_t step = 1; step <= 3; step++) {
        size_t d = step % 3,
               room = floor_power_of_two(size / (local[(d + 1) % 3] * local[(d + 2) % 3]));
        local[d] = fx_max(local[d], fx_min(fx_min(room, max_sizes[d]), global[d]));
    }
}

falx_status fx_range_check_group(const falx_kernel *kernel, size_t group_size, size_t local_bytes)
{
    const char *device = kernel->program->device->info.selector;
    if (group_size == 0 || group_size > kernel->info.max_work_group_size)
        return BAD_RANGE(kernel, "a work-group of %zu work-items does not run on %s; use 1 to %zu",
                         group_size, device, kernel->info.max_work_group_size);
    FX_TRY(check_sub_group(kernel));
    if (local_bytes > fx_kernel_local_room(kernel))
        return BAD_RANGE(kernel, "%zu bytes of local memory do not fit; %s has %zu left for it",
                         local_bytes, device, fx_kernel_local_room(kernel));
    return FALX_OK;
}

static falx_status count_groups(const falx_kernel *kernel, size_t d, size_t global, size_t local,
                                size_t *groups)
{
    const falx_device *device = kernel->program->device;
    const size_t *required = kernel->info.required_local;
    if (local == 0)
        return BAD_RANGE(kernel, "the local size is 0 in dimension %zu; give all or none", d);
    if (required[0] != 0 && local != required[d])
        return BAD_RANGE(kernel,
                         "it requires work-groups of %zu,%zu,%zu, but dimension %zu has %zu",
                         required[0], required[1], required[2], d, local);
    if (local > device->info.max_work_item_sizes[d])
        return BAD_RANGE(kernel, "the local size %zu in dimension %zu is over %s's limit of %zu",
                         local, d, device->info.selector, device->info.max_work_item_sizes[d]);
    if (global % local != 0)
        return BAD_RANGE(kernel,
                         "the local size %zu does not divide the global size %zu in dimension %zu; "
                         "round that up to %zu and guard the kernel",
                         local, global, d, fx_divide_up(global, local) * local);
    if (device->desc->max_global_size != 0 && global > device->desc->max_global_size)
        return BAD_RANGE(kernel,
                         "%zu work-items in dimension %zu are over %s's limit of %zu; use several "
                         "dimensions or launches",
                         global, d, device->info.selector, device->desc->max_global_size);
    *groups = global / local;
    if (*groups > device->desc->max_groups[d])
        return BAD_RANGE(kernel,
                         "%zu work-groups in dimension %zu are over %s's limit of %zu; use larger "
                         "groups or several launches",
                         *groups, d, device->info.selector, device->desc->max_groups[d]);
    return FALX_OK;
}

/* Gives the same range in work-items. A group of the library's choice is a row on a CPU, and else
 * about as long as wide. */
__attribute__((noinline)) static falx_status count_work_items(const falx_kernel *kernel,
                                                              falx_range *range)
{
    if (range->local[0] == 0 && kernel->info.required_local[0] != 0) {
        memcpy(range->local, kernel->info.required_local, sizeof range->local);
    } else if (range->local[0] == 0) {
        bool is_cpu = kernel->program->device->info.type == FALX_DEVICE_CPU;
        size_t size = fx_min(is_cpu ? FX_CPU_NARROW_GROUP_SIZE : FX_PREFERRED_GROUP_SIZE / 2,
                             floor_power_of_two(kernel->info.max_work_group_size));
        range->local[0] = range->local[1] = range->local[2] = 1;
        for (size_t d = 0; size > 1; size /= 2, d++)
            range->local[is_cpu ? 0 : d % range->dims] *= 2;
    }
    for (size_t d = 0; d < range->dims; d++)
        if (__builtin_mul_overflow(range->global[d], range->local[d], &range->global[d]))
            return BAD_RANGE(kernel, "dimension %zu has more than 2^64 work-items", d);
    return FALX_OK;
}

FX_HOT falx_status fx_range_resolve(const falx_kernel *kernel, const falx_range *range,
                                    fx_launch *launch)
{
    if (range->flags & ~(uint32_t)(FALX_RANGE_RESIDENT | FALX_RANGE_GUARDED | FALX_RANGE_OF_GROUPS))
        return FX_INVALID("range flags 0x%x are unknown; use 0, FALX_RANGE_RESIDENT, "
                          "FALX_RANGE_GUARDED or FALX_RANGE_OF_GROUPS",
                          range->flags);
    if (range->dims < 1 || range->dims > 3)
        return BAD_RANGE(kernel, "a range has 1 to 3 dimensions, not %u", range->dims);
    falx_range in_items;
    if (range->flags & FALX_RANGE_OF_GROUPS) {
        in_items = *range;
        FX_TRY(count_work_items(kernel, &in_items));
        range = &in_items;
    }
    *launch = (fx_launch){.groups = {1, 1, 1},
                          .local = {1, 1, 1},
                          .local_bytes = range->local_bytes,
                          .dims = range->dims,
                          .resident = range->flags & FALX_RANGE_RESIDENT};

    size_t global[3] = {1, 1, 1}, items = 1;
    bool has_local = false, is_empty = false, overflows = false;
    for (size_t d = 0; d < range->dims; d++) {
        global[d] = range->global[d];
        launch->local[d] = range->local[d];
        has_local |= range->local[d] != 0;
        is_empty |= global[d] == 0;
        overflows |= __builtin_mul_overflow(items, global[d], &items);
    }
    if (!is_empty && (overflows || items > INT64_MAX))
        return BAD_RANGE(kernel, "the range %zu,%zu,%zu has more than 2^63 work-items", global[0],
                         global[1], global[2]);
    if (is_empty)
        global[0] = global[1] = global[2] = 0;
    bool is_guarded = range->flags & FALX_RANGE_GUARDED && !is_empty;
    if (!has_local && kernel->info.required_local[0] != 0)
        memcpy(launch->local, kernel->info.required_local, range->dims * sizeof(size_t));
    else if (!has_local)
        (is_guarded ? choose_guarded_local : choose_local)(
            kernel, global, choose_group_size(kernel, items, launch->resident), launch->local);
    for (size_t d = 0; is_guarded && d < range->dims; d++)
        global[d] = fx_divide_up(global[d], fx_max(launch->local[d], 1)) * launch->local[d];

    size_t checked = is_empty || kernel->info.required_local[0] != 0 ? 3 : range->dims;
    for (size_t d = 0; d < checked; d++)
        FX_TRY(count_groups(kernel, d, global[d], launch->local[d], &launch->groups[d]));
    return fx_range_check_group(kernel, launch->local[0] * launch->local[1] * launch->local[2],
                                range->local_bytes);
}

falx_status falx_kernel_resolve_range(const falx_kernel *kernel, falx_range *range)
{
    FX_ENTER();
    FX_REQUIRE(kernel);
    FX_REQUIRE(range);
    fx_launch launch;
    FX_TRY(fx_range_resolve(kernel, range, &launch));
    for (size_t d = 0; d < range->dims; d++) {
        range->local[d] = launch.local[d];
        if (launch.groups[d] > 0)
            range->global[d] = launch.groups[d] * launch.local[d];
    }
    range->flags &= ~(uint32_t)FALX_RANGE_OF_GROUPS;
    return FALX_OK;
}
