/* Kernels as commands. */
#include "core/queue/launch.h"

#include "core/queue/submit.h"

#include <stdalign.h>

static falx_status check_queue(const falx_kernel *kernel, const falx_queue *queue)
{
    const falx_program *program = kernel->program;
    if (program->device != queue->device)
        return FX_INVALID("kernel '%s' was built for %s, but the queue is on %s; build it for "
                          "falx_queue_device(queue)",
                          kernel->info.name, program->device->info.selector,
                          queue->device->info.selector);
    if (program->context ? program->context != queue->context
                         : program->device_context != queue->device_context)
        return FX_INVALID("kernel '%s' is of another context than the queue; build it in "
                          "falx_queue_context(queue)",
                          kernel->info.name);
    return FALX_OK;
}

static falx_status count_resident(const falx_kernel *kernel, size_t group_size, size_t local_bytes,
                                  size_t *groups)
{
    const fx_device_context *device_context = kernel->program->device_context;
    if (!device_context->backend->resident_groups)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s cannot tell how many work-groups are resident at once; use the device's "
                       "native back end",
                       fx_device_backend_name(device_context->device));
    return device_context->backend->resident_groups(kernel->function, group_size, local_bytes,
                                                    groups);
}

falx_status falx_kernel_max_resident_groups(const falx_kernel *kernel, const falx_queue *queue,
                                            size_t group_size, size_t local_bytes, size_t *groups)
{
    FX_ENTER();
    FX_REQUIRE(kernel);
    FX_REQUIRE(queue);
    FX_REQUIRE(groups);
    FX_TRY(check_queue(kernel, queue));
    FX_TRY(fx_range_check_group(kernel, group_size, local_bytes));
    return count_resident(kernel, group_size, local_bytes, groups);
}

__attribute__((noinline)) static falx_status check_resident(const falx_kernel *kernel,
                                                            const fx_launch *launch)
{
    const fx_device_context *device_context = kernel->program->device_context;
    size_t group_size = launch->local[0] * launch->local[1] * launch->local[2];
    size_t groups = launch->groups[0] * launch->groups[1] * launch->groups[2], most;
    FX_TRY(count_resident(kernel, group_size, launch->local_bytes, &most));
    if (groups > most)
        return FX_FAIL(FALX_ERROR_ND_RANGE,
                       "kernel '%s': a resident launch of %zu groups of %zu does not fit, as %s "
                       "holds %zu at once; see falx_kernel_max_resident_groups",
                       kernel->info.name, groups, group_size, device_context->device->info.selector,
                       most);
    return FALX_OK;
}

falx_status fx_launch_set_args(const falx_kernel *kernel, const falx_arg *args, size_t count,
                               char block[FX_ARG_BLOCK_ROOM], fx_command *command)
{
    fx_launch *launch = &command->work.launch;
    FX_TRY(fx_args_pack(kernel, args, count, block, launch));
    command->arg_bytes = fx_args_size(kernel->signature, launch);
    return launch->resident && launch->groups[0] > 0 ? check_resident(kernel, launch) : FALX_OK;
}

FX_HOT falx_status falx_enqueue_kernel(falx_queue *queue, falx_kernel *kernel,
                                       const falx_range *range, const falx_arg *args,
                                       size_t arg_count, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(kernel);
    FX_REQUIRE(range);
    if (arg_count > 0)
        FX_REQUIRE(args);
    FX_TRY(check_queue(kernel, queue));
    FX_TRY(fx_kernel_fit_range(&kernel, range));

    alignas(max_align_t) char block[FX_ARG_BLOCK_ROOM];
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    command.name = kernel->info.name;
    command.program = kernel->program;
    fx_launch *launch = &command.work.launch;
    FX_TRY(fx_range_resolve(kernel, range, launch));
    FX_TRY(fx_launch_set_args(kernel, args, arg_count, block, &command));
    launch->function = kernel->function;
    if (launch->groups[0] > 0) {
        command.work.kind = FX_WORK_LAUNCH;
        if (atomic_load(&kernel->lacks_timing) &&
            (fx_queue_shows_times(queue, order ? order->signal : NULL) || fx_queues_are_observed()))
            fx_kernel_prepare_timing(kernel);
    }
    return fx_queue_submit(queue, &command, order);
}
