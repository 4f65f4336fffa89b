#include "bench/bench.h"

#include "bench/operations.h"
#include "common/errors.h"
#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "common/times.h"
#include "survey/survey.h"

#include <math.h>
#include <stdio.h>

static const char help[] =
    "Usage: falx bench [--device SELECTOR] [--json]\n"
    "\n"
    "Measures what launches, events and host tasks cost, on one device or on each. A figure is "
    "the\n"
    "host's time for one operation in a long row of them, with that for the queue to drain.\n"
    "\n"
    "Example:\n"
    "  falx bench --device gpu\n";

enum {
    BATCHES = 15,
    LEAST_BATCH = 10,
    MOST_BATCH = 500
};

/* Keeps a slow device from taking minutes. */
#define BATCH_NS 5e6

static time_summary measure(const operations_rig *rig, const operation *which, size_t *batch)
{
    double ns;
    uint64_t times_ns[BATCHES];
    for (int warming = 0; warming < 2; warming++)
        cli_require(operations_time(rig, which, LEAST_BATCH, &ns));
    *batch = ns * MOST_BATCH < BATCH_NS ? MOST_BATCH : (size_t)(BATCH_NS / ns);
    *batch = *batch < LEAST_BATCH ? LEAST_BATCH : *batch;
    for (size_t i = 0; i < BATCHES; i++) {
        cli_require(operations_time(rig, which, *batch, &ns));
        times_ns[i] = (uint64_t)llround(ns);
    }
    return cli_summarise(times_ns, BATCHES);
}

static void print_row(const operation *which, time_summary time)
{
    printf("  %-14s%9.2f%9.2f%9.2f  %s\n", which->name, (double)time.min / 1e3,
           (double)time.median / 1e3, (double)time.max / 1e3, which->meaning);
    cli_flush();
}

static json_t *measure_device(falx_device *device, bool prints)
{
    const falx_device_info *info = falx_device_get_info(device);
    falx_program *program;
    operations_rig rig;
    cli_progress("%s: starting", info->selector);
    cli_require(cli_builtin_program(device, &program));
    cli_require(operations_open(device, program, &rig));
    cli_progress_end();
    if (prints)
        printf("%s: %s, %s\n  %-14s%9s%9s%9s\n", info->selector, info->name,
               cli_compute_units(info), "microseconds", "min", "median", "max");
    json_t *rows = json_array();
    for (const operation *at = operations; at->name; at++) {
        cli_progress("%s: %s", info->selector, at->name);
        size_t batch;
        time_summary time = measure(&rig, at, &batch);
        cli_progress_end();
        if (prints)
            print_row(at, time);
        json_array_append_new(rows,
                              json_pack("{ss sI so}", "name", at->name, "batch", (json_int_t)batch,
                                        "time_ns", cli_summary_json(time)));
    }
    operations_close(&rig);
    falx_program_release(program);
    return json_pack("{ss so so}", "selector", info->selector, "name", cli_json_text(info->name),
                     "operations", rows);
}

int cli_bench(int argc, char **argv)
{
    cli_survey survey = cli_parse_survey(argc, argv, help);
    json_t *devices = json_array();
    for (size_t i = 0; i < survey.count; i++) {
        if (i > 0 && !survey.as_json)
            putchar('\n');
        json_array_append_new(devices, measure_device(survey.devices[i], !survey.as_json));
    }
    if (survey.as_json)
        cli_print_json(json_pack("{so}", "devices", devices));
    else
        json_decref(devices);
    return 0;
}
