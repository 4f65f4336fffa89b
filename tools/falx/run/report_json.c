#include "run/parts.h"

#include "common/json.h"

static json_t *sizes_as_json(const size_t *sizes, uint32_t dims)
{
    json_t *list = json_array();
    for (uint32_t d = 0; d < dims; d++)
        json_array_append_new(list, json_integer((json_int_t)sizes[d]));
    return list;
}

static json_t *tuning_as_json(const tuning *tried)
{
    json_t *trials = tried->best ? json_array() : NULL;
    for (size_t i = 0; i < tried->count; i++) {
        const trial *one = &tried->at[i];
        if (one->was_run)
            json_array_append_new(trials,
                                  json_pack("{so sb so*}", "local",
                                            sizes_as_json(one->range.local, one->range.dims),
                                            "same_results", one->is_right, "time_ns",
                                            one->is_right ? cli_summary_json(one->time) : NULL));
    }
    return trials;
}

static json_t *macros_as_json(const run_options *options, const variant *of)
{
    json_t *macros = options->sweep_count > 0 ? json_object() : NULL;
    for (size_t i = 0; i < options->sweep_count; i++)
        json_object_set_new(macros, options->sweeps[i].name, cli_json_text(of->values[i]));
    return macros;
}

static json_t *sweep_as_json(const run_report *report)
{
    json_t *entries = report->options->sweep_count > 0 ? json_array() : NULL;
    for (size_t i = 0; entries && i < report->variants.count; i++) {
        const variant *one = &report->variants.at[i];
        // clang-format off
        json_array_append_new(entries, json_pack("{so so* sb so* so*}",
            "macros", macros_as_json(report->options, one),
            "local", one->problem ? NULL : sizes_as_json(one->range.local, one->range.dims),
            "same_results", one->is_right,
            "time_ns", one->is_right ? cli_summary_json(one->time) : NULL,
            "problem", one->problem ? cli_json_text(one->problem) : NULL));
        // clang-format on
    }
    return entries;
}

static json_t *expects_as_json(const run_report *report)
{
    json_t *expects = json_array();
    for (size_t i = 0; i < report->options->expects.count; i++) {
        const comparison *with = &report->comparisons[i];
        json_array_append_new(expects,
                              json_pack("{so so sI}", "name", cli_json_text(with->of->name), "file",
                                        cli_json_text(with->path), "mismatches",
                                        (json_int_t)with->mismatches));
    }
    return expects;
}

static json_t *integer_if_known(double value)
{
    return value >= 0 ? json_integer((json_int_t)value) : NULL;
}

void run_print_json(const run_report *report)
{
    const variant *best = report->best;
    const measurement *measured = &report->measured;
    const resources *taken = &report->resources;
    double peak = report->peak_bytes_per_second;
    // clang-format off
    cli_print_json(json_pack(
        "{ss so so* so so sI sb sb so sf sb s{ss sI} s{sI sf so*} s{so* so* sI so*} so so so* so*}",
        "device", report->device->selector,
        "kernel", cli_json_text(falx_kernel_get_info(best->kernel)->name),
        "macros", macros_as_json(report->options, best),
        "global", sizes_as_json(best->range.global, best->range.dims),
        "local", sizes_as_json(best->range.local, best->range.dims),
        "repeat", (json_int_t)measured->count,
        "cold", report->options->cold,
        "checked", report->options->check,
        "time_ns", cli_summary_json(measured->time),
        "noise", measured->noise,
        "stable", measured->is_stable,
        "timing",
            "method", falx_timing_method_name(measured->timing.method),
            "error_ns", (json_int_t)measured->timing.error_ns,
        "bandwidth",
            "bytes", (json_int_t)report->bytes,
            "bytes_per_second", run_bytes_per_second(report),
            "peak_bytes_per_second", peak > 0 ? json_real(peak) : NULL,
        "resources",
            "registers", integer_if_known((double)taken->registers),
            "spill_bytes", integer_if_known((double)taken->spill_bytes),
            "local_bytes", (json_int_t)taken->local_bytes,
            "occupancy", taken->occupancy >= 0 ? json_real(taken->occupancy) : NULL,
        "build_log", cli_json_text(falx_program_build_log(best->program)),
        "expect", expects_as_json(report),
        "tune", tuning_as_json(&best->tuning),
        "sweep", sweep_as_json(report)));
    // clang-format on
}
