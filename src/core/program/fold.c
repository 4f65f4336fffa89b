/* The shape of a launch whose work-items each take several items. */
#include "core/program/program.h"

/* On a CPU a group is one vector, so that it reads memory in order and needs no barrier. */
static size_t choose_size(const falx_kernel *kernel, bool is_cpu)
{
    size_t size = is_cpu ? fx_max(kernel->info.sub_group_size, FX_CPU_NARROW_GROUP_SIZE)
                         : FX_FOLDED_GROUP_SIZE;
    while (size > kernel->info.max_work_group_size)
        size /= 2;
    return size;
}

static size_t choose_group_count(const falx_kernel *kernel, bool is_cpu, size_t size)
{
    const fx_backend *backend = kernel->program->device_context->backend;
    size_t groups = kernel->program->device->info.num_compute_units * FX_FOLDED_GROUPS_PER_CORE;
    if (is_cpu || !backend->resident_groups)
        return groups;
    fx_message saved;
    fx_error_save(&saved);
    backend->resident_groups(kernel->function, size, 0, &groups);
    fx_error_restore(&saved, FALX_OK);
    return fx_max(groups, 1) * FX_FOLDED_WAVES;
}

falx_status falx_kernel_fold_range(const falx_kernel *kernel, falx_range *range,
                                   size_t result_bytes, size_t steps[2])
{
    FX_ENTER();
    FX_REQUIRE(kernel);
    FX_REQUIRE(range);
    FX_REQUIRE(steps);
    if (range->dims < 1 || range->dims > 2)
        return FX_FAIL(FALX_ERROR_ND_RANGE, "a range to fold has 1 or 2 dimensions, not %u",
                       range->dims);
    bool is_cpu = kernel->program->device->info.type == FALX_DEVICE_CPU;
    size_t items[2] = {range->global[0], range->dims == 2 ? range->global[1] : 1};
    size_t size = choose_size(kernel, is_cpu), local[2] = {size, 1};
    while (range->dims == 2 && local[0] > 1 && local[0] / 2 >= items[0]) {
        local[0] /= 2;
        local[1] *= 2;
    }
    if (kernel->info.required_local[0] != 0) {
        local[0] = kernel->info.required_local[0];
        local[1] = kernel->info.required_local[1];
    }
    size_t tiles[2] = {fx_divide_up(items[0], local[0]), fx_divide_up(items[1], local[1])};
    size_t weight = fx_max(result_bytes / FX_FOLDED_LIGHT_RESULT_BYTES, 1);
    size_t wanted = fx_min(choose_group_count(kernel, is_cpu, local[0] * local[1]),
                           tiles[0] * tiles[1] / weight);
    /* Whole rows first, as those lie together. */
    for (size_t d = 2; d-- > 0;) {
        steps[d] = fx_max(fx_divide_up(tiles[d], fx_max(wanted, 1)), 1);
        if (d == 0 && steps[d] > FALX_FOLD_BATCH)
            steps[d] = fx_align_up(steps[d], FALX_FOLD_BATCH);
        size_t groups = fx_max(fx_divide_up(tiles[d], steps[d]), 1);
        range->local[d] = local[d];
        range->global[d] = groups * local[d];
        wanted /= groups;
    }
    return FALX_OK;
}
