#include "run/parts.h"

#include "common/memory.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    HISTOGRAM_BINS = 10,
    HISTOGRAM_WIDTH = 40
};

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

static void print_histogram(const measurement *of)
{
    time_summary time = of->time;
    size_t counts[HISTOGRAM_BINS] = {0}, fullest = 1;
    size_t bins = of->count < HISTOGRAM_BINS ? of->count : HISTOGRAM_BINS;
    uint64_t step = (time.max - time.min) / bins + 1;
    for (size_t i = 0; i < of->count; i++) {
        size_t count = ++counts[(of->times_ns[i] - time.min) / step];
        fullest = count > fullest ? count : fullest;
    }
    for (size_t bin = 0; bin < bins && time.min + bin * step <= time.max; bin++)
        printf("%s  %s%s%zu\n", time_as_text(time.min + bin * step, time.median, 14),
               cli_bar((double)counts[bin] / (double)fullest, HISTOGRAM_WIDTH),
               counts[bin] > 0 ? " " : "", counts[bin]);
}

static void print_bar(uint64_t ns, uint64_t fastest, uint64_t slowest, bool is_best)
{
    printf("%s  %s%s\n", time_as_text(ns, fastest, 11),
           cli_bar((double)ns / (double)slowest, HISTOGRAM_WIDTH), is_best ? " best" : "");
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
            print_bar(one->time.median, tried->best->time.median, slowest, one == tried->best);
        else if (one->was_run)
            puts("   gives other results");
    }
}

/* A compiler's first error, or else the first line. */
static const char *gist_of(const char *problem)
{
    const char *error = strstr(problem, "error"), *gist = error ? error : problem;
    return cli_printable(cli_format("%.*s", (int)strcspn(gist, "\n"), gist));
}

static void print_sweep(const run_report *report)
{
    const variant *first = report->variants.at, *end = first + report->variants.count;
    uint64_t slowest = 1;
    size_t width = 0;
    for (const variant *one = first; one < end; one++) {
        slowest = one->time.median > slowest ? one->time.median : slowest;
        width = strlen(one->label) > width ? strlen(one->label) : width;
    }
    for (const variant *one = first; one < end; one++) {
        printf("%-8s%-*s", one == first ? "sweep" : "", (int)width, cli_printable(one->label));
        if (one->is_right && report->options->tune)
            printf(" %9s", run_sizes_text(one->range.local, one->range.dims));
        if (one->is_right)
            print_bar(one->time.median, report->best->time.median, slowest, one == report->best);
        else
            printf("   %s\n", one->problem ? gist_of(one->problem) : "gives other results");
    }
}

static void print_resources(const resources *taken)
{
    printf("uses    ");
    if (taken->registers >= 0)
        printf("%" PRId64 " registers, ", taken->registers);
    if (taken->spill_bytes >= 0)
        printf("%" PRId64 " bytes of spills and stack, ", taken->spill_bytes);
    printf("%zu bytes of local memory", taken->local_bytes);
    if (taken->occupancy >= 0)
        printf("; occupancy up to %.0f%%", 100 * taken->occupancy);
    putchar('\n');
}

double run_bytes_per_second(const run_report *report)
{
    uint64_t ns = report->measured.time.median;
    return 1e9 * (double)report->bytes / (double)(ns > 0 ? ns : 1);
}

static void print_bandwidth(const run_report *report)
{
    double rate = run_bytes_per_second(report), peak = report->peak_bytes_per_second;
    printf("memory  %.*f GB/s", rate < 1e10 ? 3 : 1, rate / 1e9);
    if (peak > 0)
        printf(", %.0f%% of the peak of %.1f GB/s", 100 * rate / peak, peak / 1e9);
    printf("%s%s\n", report->options->bytes ? "" : ", if each array moves once",
           peak > 0 && rate > peak && !report->options->cold ? "; --cold rules out the caches"
                                                             : "");
}

static void print_times(const measurement *of)
{
    time_summary time = of->time;
    if (of->count == 1) {
        printf("time    %s\n", time_as_text(time.median, time.median, 0));
        return;
    }
    printf("time    min %s, median %s, max %s, of %zu runs; noise %.1f%%%s\n",
           time_as_text(time.min, time.median, 0), time_as_text(time.median, time.median, 0),
           time_as_text(time.max, time.median, 0), of->count, 100 * of->noise,
           of->is_stable ? "" : ", not stable");
    print_histogram(of);
}

static void print_text(const run_report *report)
{
    const variant *best = report->best;
    const falx_range *range = &best->range;
    printf("device  %s: %s, %s\n", report->device->selector, report->device->name,
           cli_compute_units(report->device));
    if (report->options->sweep_count > 0)
        print_sweep(report);
    print_tuning(&best->tuning);
    printf("kernel  %s%s%s, %s work-items in groups of %s\n",
           falx_kernel_get_info(best->kernel)->name, *best->label ? " with " : "",
           cli_printable(best->label), run_sizes_text(range->global, range->dims),
           run_sizes_text(range->local, range->dims));
    for (size_t i = 0; i < report->options->expects.count; i++) {
        const comparison *with = &report->comparisons[i];
        printf("expect  %s %s %s\n", with->of->name,
               with->mismatches ? "does not match" : "matches", with->path);
    }
    if (report->options->check)
        puts("checks  found nothing; the time includes them");
    print_times(&report->measured);
    falx_timing timing = report->measured.timing;
    printf("timing  %s, to within %s%s\n", falx_timing_method_name(timing.method),
           time_as_text(timing.error_ns, 0, 0),
           report->options->cold ? "; caches evicted before each run" : "");
    if (report->bytes > 0)
        print_bandwidth(report);
    print_resources(&report->resources);
}

void run_print(const run_report *report)
{
    (report->options->json ? run_print_json : print_text)(report);
}
