#include "base/data/guess.h"
#include "core/program.h"
#include "core/queue.h"

#include <stdalign.h>
#include <string.h>

static falx_status fail_to_find(const falx_program *program, const char *name)
{
    fx_buffer names = {0};
    fx_guess guess = {name ? name : ""};
    for (size_t i = 0; i < program->kernel_count; i++) {
        fx_buffer_list(&names, program->kernels[i].info.name);
        fx_guess_offer(&guess, program->kernels[i].info.name);
    }
    falx_status status = FALX_ERROR_NOT_FOUND;
    if (program->kernel_count == 0)
        fx_set_error("the program has no kernels");
    else if (name)
        fx_set_error("the program has no kernel '%s'%s; it has %s", name, guess.hint,
                     fx_buffer_text(&names));
    else
        status = FX_INVALID("the program has %zu kernels, so name one: %s", program->kernel_count,
                            fx_buffer_text(&names));
    fx_buffer_free(&names);
    return status;
}

falx_status falx_program_get_kernel(falx_program *program, const char *name, falx_kernel **kernel)
{
    FX_ENTER();
    FX_REQUIRE(program);
    FX_REQUIRE(kernel);
    for (size_t i = 0; i < program->kernel_count; i++) {
        const fx_signature *signature = program->kernels[i].signature;
        if (name ? strcmp(name, signature->name) == 0 || strcmp(name, signature->symbol) == 0
                 : program->kernel_count == 1) {
            *kernel = &program->kernels[i];
            return FALX_OK;
        }
    }
    return fail_to_find(program, name);
}

falx_kernel *falx_program_kernel_at(falx_program *program, size_t index)
{
    return program && index < program->kernel_count ? &program->kernels[index] : NULL;
}

const falx_kernel_info *falx_kernel_get_info(const falx_kernel *kernel)
{
    return kernel ? &kernel->info : NULL;
}

static falx_status check_queue(const falx_kernel *kernel, const falx_queue *queue)
{
    const falx_program *program = kernel->program;
    if (program->port->device != queue->port->device)
        return FX_INVALID("kernel '%s' was built for %s, but the queue is on %s; build it for "
                          "falx_queue_device(queue)",
                          kernel->info.name, program->port->device->info.selector,
                          queue->port->device->info.selector);
    if (program->context != queue->context)
        return FX_INVALID("kernel '%s' is of another context than the queue; build it in "
                          "falx_queue_context(queue)",
                          kernel->info.name);
    return FALX_OK;
}

static falx_status count_resident(const falx_kernel *kernel, size_t group_size, size_t local_bytes,
                                  size_t *groups)
{
    const fx_port *port = kernel->program->port;
    if (!port->backend->resident_groups)
        return FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED,
                       "%s cannot tell how many work-groups are resident at once; use the device's "
                       "native back end",
                       fx_device_backend_name(port->device));
    return port->backend->resident_groups(kernel->function, group_size, local_bytes, groups);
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

static falx_status check_resident(const falx_kernel *kernel, const fx_launch *launch)
{
    const fx_port *port = kernel->program->port;
    size_t group_size = launch->local[0] * launch->local[1] * launch->local[2];
    size_t groups = launch->groups[0] * launch->groups[1] * launch->groups[2], most;
    FX_TRY(count_resident(kernel, group_size, launch->local_bytes, &most));
    if (groups > most)
        return FX_FAIL(FALX_ERROR_ND_RANGE,
                       "kernel '%s': a resident launch of %zu groups of %zu does not fit, as %s "
                       "holds %zu at once; see falx_kernel_max_resident_groups",
                       kernel->info.name, groups, group_size, port->device->info.selector, most);
    return FALX_OK;
}

falx_status falx_enqueue_kernel(falx_queue *queue, falx_kernel *kernel, const falx_range *range,
                                const falx_arg *args, size_t arg_count, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(kernel);
    FX_REQUIRE(range);
    if (arg_count > 0)
        FX_REQUIRE(args);
    FX_TRY(check_queue(kernel, queue));

    alignas(max_align_t) char block[FX_MAX_ARG_BYTES];
    /* An initialiser would clear the launch too, with a string instruction that is slow to start.
     */
    fx_work work;
    work.role = FX_ROLE_COMMAND;
    work.command.kind = FX_COMMAND_NONE;
    work.name = kernel->info.name;
    work.program = kernel->program;
    work.arg_bytes = kernel->signature->arg_bytes;
    work.task = NULL;
    work.task_data = NULL;
    fx_launch *launch = &work.command.launch;
    FX_TRY(fx_range_resolve(kernel, range, launch));
    FX_TRY(fx_args_pack(kernel, args, arg_count, block, &launch->local_bytes));
    launch->function = kernel->function;
    launch->args = block;
    if (launch->groups[0] > 0) {
        work.command.kind = FX_COMMAND_LAUNCH;
        if (launch->resident)
            FX_TRY(check_resident(kernel, launch));
    }
    return fx_queue_submit(queue, &work, order);
}
