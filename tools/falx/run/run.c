/* falx run. Everything that can be wrong with the input is found before the kernel runs. */
#include "run/run.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/terminal.h"
#include "common/text.h"
#include "run/parts.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    FILL_GROUP_SIZE = 256
};

static void make_room_for_result(binding *one)
{
    if (!one->result.data) {
        one->result = one->input;
        one->result.data = cli_allocate(one->input.count, one->input.type.bytes);
    }
}

static void want_result(const bindings *all, const char *option, const char *name)
{
    binding *one = run_find(all, name);
    if (!one->is_array)
        CLI_BAD_INPUT("%s %s: %s is not an array", option, name, one->label);
    make_room_for_result(one);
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
static void fill_device(falx_queue *queue, falx_kernel *kernel, const bindings *all,
                        falx_range *range)
{
    const falx_kernel_info *info = all->kernel;
    if (range->dims == 0 && info->required_local[0] != 0) {
        range->dims = 3;
        memcpy(range->local, info->required_local, sizeof range->local);
    } else if (range->dims == 0) {
        range->dims = 1;
        range->local[0] = info->max_work_group_size < FILL_GROUP_SIZE ? info->max_work_group_size
                                                                      : FILL_GROUP_SIZE;
    }
    memcpy(range->global, range->local, sizeof range->global);
    cli_require(falx_kernel_resolve_range(kernel, range));

    size_t group_size = 1, local_bytes = range->local_bytes, groups;
    for (uint32_t d = 0; d < range->dims; d++)
        group_size *= range->local[d];
    /* With room for the most padding that an argument can need. */
    for (size_t i = 0; i < info->param_count; i++)
        if (all->at[i].arg.kind == FALX_ARG_LOCAL)
            local_bytes += (all->at[i].arg.size + 127) / 128 * 128;
    falx_status status =
        falx_kernel_max_resident_groups(kernel, queue, group_size, local_bytes, &groups);
    if (status == FALX_ERROR_FEATURE_NOT_SUPPORTED) {
        groups = falx_device_get_info(falx_queue_device(queue))->num_compute_units;
    } else {
        cli_require(status);
        range->flags = FALX_RANGE_RESIDENT;
    }
    range->global[0] *= groups;
}

static falx_range choose_range(const run_options *options, falx_queue *queue, falx_kernel *kernel,
                               const bindings *all)
{
    falx_range range = {.dims = (uint32_t)options->global_dims,
                        .local_bytes = options->local_bytes};
    memcpy(range.global, options->global, sizeof range.global);
    memcpy(range.local, options->local, sizeof range.local);
    if (options->fill) {
        range.dims = (uint32_t)options->local_dims;
        fill_device(queue, kernel, all, &range);
    } else if (range.dims == 0) {
        range.dims = 1;
        range.global[0] = elements_of_first_array(all);
    }
    if (options->local_dims > 0 && options->local_dims != range.dims)
        CLI_BAD_INPUT("--local has %zu dimension%s, but the global range has %u; give --global and "
                      "--local the same number",
                      options->local_dims, cli_plural(options->local_dims), range.dims);
    cli_require(falx_kernel_resolve_range(kernel, &range));
    return range;
}

static falx_kernel *open_kernel(const run_options *options, falx_device *device,
                                falx_program **program)
{
    falx_kernel *kernel;
    cli_progress("building %s", options->file);
    falx_status status =
        falx_program_open(NULL, device, options->file, options->build_options, program);
    cli_progress_end();
    if (status == FALX_ERROR_IO)
        CLI_BAD_INPUT("%s", falx_last_error());
    cli_require(status);
    if (falx_program_get_kernel(*program, options->kernel, &kernel) != FALX_OK)
        CLI_BAD_INPUT("%s: %s%s", options->file, falx_last_error(),
                      falx_program_kernel_at(*program, 0) ? "; choose with --kernel" : "");
    return kernel;
}

/* Points standard output at that file, and gives a descriptor of where it pointed. */
static int redirect_output(int file)
{
    cli_flush();
    int before = dup(STDOUT_FILENO);
    if (before < 0 || dup2(file, STDOUT_FILENO) < 0)
        cli_die(CLI_EXIT_FAILED, "cannot redirect standard output: %s", strerror(errno));
    return before;
}

static void execute(const run_options *options, falx_queue *queue, falx_kernel *kernel,
                    const bindings *all, run_report *report)
{
    /* What the kernel prints must not spoil the JSON. */
    int output = options->json ? redirect_output(STDERR_FILENO) : -1;
    runner *on_device = run_upload(queue, kernel, all);
    if (options->tune) {
        for (size_t i = 0; i < all->kernel->param_count; i++)
            if (all->at[i].is_array && !all->at[i].param->read_only)
                make_room_for_result(&all->at[i]);
        report->tuning = run_tune(on_device, kernel, all, options, &report->range);
        report->range = report->tuning.best->range;
    }
    run_within_arrays(on_device, &report->range);
    run_for_times(on_device, &report->range, report->times_ns, report->repeat);
    run_release(on_device);
    if (options->json)
        redirect_output(output);
}

static void save(const bindings *all, const assignments *saves)
{
    for (const assignment *one = saves->at; one < saves->at + saves->count; one++) {
        FILE *file = cli_output_open(one->value);
        npy_write(file, &run_find(all, one->name)->result);
        cli_output_close(file, one->value);
    }
    cli_outputs_keep();
}

int cli_run(int argc, char **argv)
{
    run_options options = run_parse_options(argc, argv);
    falx_device *device;
    falx_program *program;
    falx_queue *queue;
    cli_require(falx_device_select(options.device, &device));
    falx_kernel *kernel = open_kernel(&options, device, &program);
    cli_require(falx_queue_create(NULL, device, 0, &queue));

    bindings all = run_bind(falx_kernel_get_info(kernel), &options.values);
    comparison *comparisons = cli_allocate(options.expects.count, sizeof *comparisons);
    for (size_t i = 0; i < options.saves.count; i++)
        want_result(&all, "--save", options.saves.at[i].name);
    for (size_t i = 0; i < options.expects.count; i++) {
        const assignment *expect = &options.expects.at[i];
        want_result(&all, "--expect", expect->name);
        comparisons[i] = run_read_expected(run_find(&all, expect->name), expect->value);
    }
    run_report report = {
        .device = falx_device_get_info(device),
        .kernel = all.kernel->name,
        .range = choose_range(&options, queue, kernel, &all),
        .times_ns = cli_allocate(options.repeat, sizeof(uint64_t)),
        .repeat = options.repeat,
        .comparisons = comparisons,
        .comparison_count = options.expects.count,
    };

    execute(&options, queue, kernel, &all, &report);
    bool matches = true;
    for (size_t i = 0; i < options.expects.count; i++) {
        run_compare(&comparisons[i], &options);
        matches &= comparisons[i].mismatches == 0;
    }
    save(&all, &options.saves);
    run_print(&report, options.json);
    falx_queue_release(queue);
    falx_program_release(program);
    return matches ? 0 : CLI_EXIT_FAILED;
}
