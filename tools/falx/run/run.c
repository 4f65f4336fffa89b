/* falx run. Everything that can be wrong with the input is found before the kernel runs. */
#include "run/run.h"

#include "base/support/switches.h"
#include "common/errors.h"
#include "common/memory.h"
#include "common/output.h"
#include "run/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BYTES_WORTH_A_PEAK =
        64 << 10 /* measuring it takes longer than all else that a small job does */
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

static size_t bytes_of_arrays(const bindings *all)
{
    size_t bytes = 0;
    for (size_t i = 0; i < all->kernel->param_count; i++)
        bytes += all->at[i].is_array ? array_bytes(&all->at[i].input) : 0;
    return bytes;
}

static void execute(falx_queue *queue, const bindings *all, run_report *report)
{
    const run_options *options = report->options;
    ballast large = {0};
    runner *on_device = run_upload(queue, all, options->cold ? &large : NULL);
    if (options->cold && !run_open_ballast(queue, &large))
        cli_die(CLI_EXIT_FAILED, "--cold: %s", falx_last_error());
    if (options->tune || options->sweep_count > 0) {
        for (size_t i = 0; i < all->kernel->param_count; i++)
            if (all->at[i].is_array && !all->at[i].param->read_only)
                make_room_for_result(&all->at[i]);
        report->best = run_find_best(&(search){on_device, all, options, report->comparisons},
                                     &report->variants);
    }
    run_use_kernel(on_device, report->best->kernel);
    run_within_arrays(on_device, &report->best->range);
    report->measured = run_measure(on_device, &report->best->range, options->repeat, 1);
    run_release(on_device);

    report->resources = run_find_resources(queue, report->best, all);
    report->bytes = options->bytes ? options->bytes : bytes_of_arrays(all);
    if (options->cold ||
        (!options->check && report->bytes >= BYTES_WORTH_A_PEAK && run_open_ballast(queue, &large)))
        report->peak_bytes_per_second = run_measure_peak(&large);
    run_close_ballast(&large);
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
    falx_queue *queue;
    if (options.check)
        setenv("FALX_CHECK", "1", true);
    options.check = fx_checks_are_on();
    cli_require(falx_device_select(options.device, &device));
    variants built = run_build_variants(&options, device);
    const falx_kernel_info *kernel = falx_kernel_get_info(run_first_usable(&built)->kernel);
    cli_require(falx_queue_create(NULL, device, 0, &queue));

    bindings all = run_bind(kernel, &options.values);
    comparison *comparisons = cli_allocate(options.expects.count, sizeof *comparisons);
    for (size_t i = 0; i < options.saves.count; i++)
        want_result(&all, "--save", options.saves.at[i].name);
    for (size_t i = 0; i < options.expects.count; i++) {
        const assignment *expect = &options.expects.at[i];
        want_result(&all, "--expect", expect->name);
        comparisons[i] = run_read_expected(run_find(&all, expect->name), expect->value);
    }
    for (size_t i = 0; i < built.count; i++)
        if (!built.at[i].problem)
            run_choose_range(&options, queue, &all, &built.at[i]);
    run_report report = {&options, falx_device_get_info(device), built, run_first_usable(&built),
                         comparisons};

    /* What the kernel prints must not spoil the JSON. */
    int output = options.json ? cli_redirect_output(STDERR_FILENO) : -1;
    execute(queue, &all, &report);
    if (options.json)
        cli_redirect_output(output);
    bool matches = true;
    for (size_t i = 0; i < options.expects.count; i++) {
        run_compare(&comparisons[i], &options);
        matches &= comparisons[i].mismatches == 0;
    }
    save(&all, &options.saves);
    run_print(&report);
    falx_queue_release(queue);
    for (size_t i = 0; i < built.count; i++)
        falx_program_release(built.at[i].program);
    return matches ? 0 : CLI_EXIT_FAILED;
}
