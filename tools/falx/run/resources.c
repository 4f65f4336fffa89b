/* What the kernel takes of its device. */
#include "run/parts.h"

static int64_t ask(const falx_kernel *kernel, falx_kernel_fact fact)
{
    uint64_t value;
    return falx_kernel_query(kernel, fact, &value) == FALX_OK ? (int64_t)value : -1;
}

static double find_occupancy(const falx_queue *queue, const falx_kernel *kernel, size_t group_size,
                             size_t local_bytes)
{
    const falx_device *device = falx_queue_device(queue);
    uint64_t unit_items;
    size_t groups;
    if (falx_device_query(device, FALX_FACT_MAX_UNIT_WORK_ITEMS, &unit_items) != FALX_OK ||
        falx_kernel_max_resident_groups(kernel, queue, group_size, local_bytes, &groups) != FALX_OK)
        return -1;
    return (double)(groups * group_size) /
           (double)(unit_items * falx_device_get_info(device)->num_compute_units);
}

resources run_find_resources(const falx_queue *queue, const variant *of, const bindings *all)
{
    size_t local_bytes = run_launch_local_bytes(all, &of->range);
    return (resources){ask(of->kernel, FALX_KERNEL_REGISTERS),
                       ask(of->kernel, FALX_KERNEL_SPILL_BYTES),
                       falx_kernel_get_info(of->kernel)->local_mem_size + local_bytes,
                       find_occupancy(queue, of->kernel, run_group_size(&of->range), local_bytes)};
}
