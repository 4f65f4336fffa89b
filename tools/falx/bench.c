/* falx bench. */
#include "cli.h"
#include "operations.h"

#include <stdio.h>
#include <stdlib.h>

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

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static json_t *measure(const operations_rig *rig, const operation *which)
{
    double ns[BATCHES];
    for (int warming = 0; warming < 2; warming++)
        cli_check(operations_time(rig, which, LEAST_BATCH, &ns[0]));
    size_t batch = ns[0] * MOST_BATCH < BATCH_NS ? MOST_BATCH : (size_t)(BATCH_NS / ns[0]);
    batch = batch < LEAST_BATCH ? LEAST_BATCH : batch;
    for (size_t i = 0; i < BATCHES; i++)
        cli_check(operations_time(rig, which, batch, &ns[i]));
    qsort(ns, BATCHES, sizeof *ns, by_value);
    return json_pack("{ss sI s{sI sI sI}}", "name", which->name, "batch", (json_int_t)batch,
                     "time_ns", "min", (json_int_t)(ns[0] + 0.5), "median",
                     (json_int_t)(ns[BATCHES / 2] + 0.5), "max",
                     (json_int_t)(ns[BATCHES - 1] + 0.5));
}

static void print_row(const operation *which, const json_t *measured)
{
    static const char *const keys[] = {"min", "median", "max"};
    printf("  %-14s", which->name);
    for (size_t i = 0; i < CLI_COUNT(keys); i++)
        printf("%9.2f",
               json_number_value(json_object_get(json_object_get(measured, "time_ns"), keys[i])) /
                   1e3);
    printf("  %s\n", which->meaning);
    cli_flush();
}

static json_t *measure_device(falx_device *device, bool prints)
{
    const falx_device_info *info = falx_device_get_info(device);
    falx_program *program;
    operations_rig rig;
    cli_progress("%s: starting", info->selector);
    cli_check(cli_builtin_program(device, &program));
    cli_check(operations_open(device, program, &rig));
    cli_progress_end();
    if (prints)
        printf("%s: %s, %s\n  %-14s%9s%9s%9s\n", info->selector, info->name,
               cli_compute_units(info), "microseconds", "min", "median", "max");
    json_t *rows = json_array();
    for (const operation *at = operations; at->name; at++) {
        cli_progress("%s: %s", info->selector, at->name);
        json_t *measured = measure(&rig, at);
        cli_progress_end();
        if (prints)
            print_row(at, measured);
        json_array_append_new(rows, measured);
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
