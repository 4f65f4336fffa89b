#include "run/parts.h"

#include "common/json.h"
#include "common/memory.h"
#include "common/text.h"

#include <stdio.h>

enum {
    HISTOGRAM_BINS = 10,
    HISTOGRAM_WIDTH = 40
};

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

static void print_json(const run_report *report, time_summary time)
{
    json_t *expects = json_array();
    for (size_t i = 0; i < report->comparison_count; i++) {
        const comparison *with = &report->comparisons[i];
        json_array_append_new(expects,
                              json_pack("{so so sI}", "name", cli_json_text(with->of->name), "file",
                                        cli_json_text(with->path), "mismatches",
                                        (json_int_t)with->mismatches));
    }
    // clang-format off
    cli_print_json(json_pack("{ss so so so sI so so so*}",
                             "device", report->device->selector,
                             "kernel", cli_json_text(report->kernel),
                             "global", sizes_as_json(report->range.global, report->range.dims),
                             "local", sizes_as_json(report->range.local, report->range.dims),
                             "repeat", (json_int_t)report->repeat,
                             "time_ns", cli_summary_json(time),
                             "expect", expects,
                             "tune", tuning_as_json(&report->tuning)));
    // clang-format on
}

const char *run_sizes_text(const size_t *sizes, uint32_t dims)
{
    const char *text = "";
    for (uint32_t d = 0; d < dims; d++)
        text = cli_format("%s%s%zu", text, d > 0 ? "," : "", sizes[d]);
    return text;
}

static const char *time_as_text(uint64_t ns, uint64_t typical, int width)
{
    return cli_time_text((double)ns, (double)typical, width);
}

static void print_histogram(const run_report *report, time_summary time)
{
    size_t counts[HISTOGRAM_BINS] = {0}, fullest = 1;
    size_t bins = report->repeat < HISTOGRAM_BINS ? report->repeat : HISTOGRAM_BINS;
    uint64_t step = (time.max - time.min) / bins + 1;
    for (size_t i = 0; i < report->repeat; i++) {
        size_t count = ++counts[(report->times_ns[i] - time.min) / step];
        fullest = count > fullest ? count : fullest;
    }
    for (size_t bin = 0; bin < bins && time.min + bin * step <= time.max; bin++)
        printf("%s  %s%s%zu\n", time_as_text(time.min + bin * step, time.median, 14),
               cli_bar((double)counts[bin] / (double)fullest, HISTOGRAM_WIDTH),
               counts[bin] > 0 ? " " : "", counts[bin]);
}

static void print_tuning(const tuning *tried)
{
    uint64_t slowest = 1;
    for (size_t i = 0; i < tried->count; i++)
        slowest = tried->at[i].time.median > slowest ? tried->at[i].time.median : slowest;
    for (size_t i = 0; i < tried->count; i++) {
        const trial *one = &tried->at[i];
        if (one->was_run)
            printf("%-8s%9s", i == 0 || !one[-1].was_run ? "tune" : "",
                   run_sizes_text(one->range.local, one->range.dims));
        if (one->is_right)
            printf("%s  %s%s\n", time_as_text(one->time.median, tried->best->time.median, 11),
                   cli_bar((double)one->time.median / (double)slowest, HISTOGRAM_WIDTH),
                   one == tried->best ? " best" : "");
        else if (one->was_run)
            puts("   gives other results");
    }
}

static void print_text(const run_report *report, time_summary time)
{
    const falx_range *range = &report->range;
    printf("device  %s: %s, %s\n", report->device->selector, report->device->name,
           cli_compute_units(report->device));
    print_tuning(&report->tuning);
    printf("kernel  %s, %s work-items in groups of %s\n", report->kernel,
           run_sizes_text(range->global, range->dims), run_sizes_text(range->local, range->dims));
    for (size_t i = 0; i < report->comparison_count; i++) {
        const comparison *with = &report->comparisons[i];
        printf("expect  %s %s %s\n", with->of->name,
               with->mismatches ? "does not match" : "matches", with->path);
    }
    if (report->repeat == 1) {
        printf("time    %s\n", time_as_text(time.median, time.median, 0));
        return;
    }
    printf("time    min %s, median %s, max %s, of %zu runs\n",
           time_as_text(time.min, time.median, 0), time_as_text(time.median, time.median, 0),
           time_as_text(time.max, time.median, 0), report->repeat);
    print_histogram(report, time);
}

void run_print(const run_report *report, bool as_json)
{
    (as_json ? print_json : print_text)(report, cli_summarise(report->times_ns, report->repeat));
}
