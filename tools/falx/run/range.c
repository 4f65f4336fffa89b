/* Chooses the range that a variant is launched with. */
#include "run/parts.h"

#include "common/errors.h"
#include "common/text.h"

#include <string.h>

enum {
    FILL_GROUP_SIZE = 256
};

size_t run_group_size(const falx_range *range)
{
    size_t items = 1;
    for (uint32_t d = 0; d < range->dims; d++)
        items *= range->local[d];
    return items;
}

size_t run_launch_local_bytes(const bindings *all, const falx_range *range)
{
    size_t bytes = range->local_bytes;
    for (size_t i = 0; i < all->kernel->param_count; i++)
        if (all->at[i].arg.kind == FALX_ARG_LOCAL)
            bytes += (all->at[i].arg.size + 127) / 128 * 128;
    return bytes;
}

static size_t elements_of_first_array(const bindings *all)
{
    for (size_t i = 0; i < all->kernel->param_count; i++) {
        const binding *one = &all->at[i];
        size_t element = element_type_of(one->param->scalar).bytes * one->param->stored_lanes;
        if (one->is_array)
            return element > 0 ? array_bytes(&one->input) / element : one->input.count;
    }
    CLI_BAD_INPUT("kernel '%s' has no array to take the range from; give --global",
                  all->kernel->name);
}

/* Resident, so that the groups may wait for each other; where the back end cannot tell how many
 * fit, one for each compute unit. They line up in dimension 0. */
static falx_status fill_device(falx_queue *queue, falx_kernel *kernel, const bindings *all,
                               falx_range *range)
{
    const falx_kernel_info *info = falx_kernel_get_info(kernel);
    if (range->dims == 0 && info->required_local[0] != 0) {
        range->dims = 3;
        memcpy(range->local, info->required_local, sizeof range->local);
    } else if (range->dims == 0) {
        range->dims = 1;
        range->local[0] = info->max_work_group_size < FILL_GROUP_SIZE ? info->max_work_group_size
                                                                      : FILL_GROUP_SIZE;
    }
    memcpy(range->global, range->local, sizeof range->global);
    size_t groups = 0;
    falx_status status = falx_kernel_resolve_range(kernel, range);
    if (status != FALX_OK)
        return status;
    status = falx_kernel_max_resident_groups(kernel, queue, run_group_size(range),
                                             run_launch_local_bytes(all, range), &groups);
    if (status == FALX_OK)
        range->flags = FALX_RANGE_RESIDENT;
    else if (status == FALX_ERROR_FEATURE_NOT_SUPPORTED)
        groups = falx_device_get_info(falx_queue_device(queue))->num_compute_units;
    else
        return status;
    range->global[0] *= groups;
    return FALX_OK;
}

void run_choose_range(const run_options *options, falx_queue *queue, const bindings *all,
                      variant *one)
{
    falx_status status = FALX_OK;
    falx_range range = {.dims = (uint32_t)options->global_dims,
                        .local_bytes = options->local_bytes};
    memcpy(range.global, options->global, sizeof range.global);
    memcpy(range.local, options->local, sizeof range.local);
    if (options->fill) {
        range.dims = (uint32_t)options->local_dims;
        status = fill_device(queue, one->kernel, all, &range);
    } else if (range.dims == 0) {
        range.dims = 1;
        range.global[0] = elements_of_first_array(all);
    }
    if (options->local_dims > 0 && options->local_dims != range.dims)
        CLI_BAD_INPUT("--local has %zu dimension%s, but the global range has %u; give --global and "
                      "--local the same number",
                      options->local_dims, cli_plural(options->local_dims), range.dims);
    if (status == FALX_OK)
        status = falx_kernel_resolve_range(one->kernel, &range);
    if (status != FALX_OK)
        run_set_problem(one, status, falx_last_error());
    one->range = range;
}
