/* The parts of falx run. */
#ifndef CLI_RUN_PARTS_H
#define CLI_RUN_PARTS_H

#include "arrays/array.h"
#include "common/times.h"

/* NAME=VALUE */
typedef struct assignment {
    const char *name, *value;
} assignment;

typedef struct assignments {
    assignment *at;
    size_t count;
} assignments;

/* NAME=a,b,c */
typedef struct sweep {
    const char *name, **values;
    size_t count;
} sweep;

typedef struct run_options {
    const char *file, *kernel, *device, *build_options;
    size_t global[3], global_dims, local[3], local_dims, local_bytes;
    size_t repeat; /* 0: until the median is stable */
    size_t bytes;  /* that a run moves, or 0 */
    sweep *sweeps;
    size_t sweep_count, variant_count;
    bool fill, tune, cold, check, json;
    double rtol, atol;
    bool has_tolerance; /* otherwise integers must be equal */
    assignments values, saves, expects;
} run_options;

/* A kernel's parameter with its value. */
typedef struct binding {
    const falx_param_info *param;
    const char *label; /* "kernel 'blur', argument 2 'sigma'" */
    const char *name;  /* its name, or else its position */
    falx_arg arg;
    bool is_array;
    array input;
    array result; /* has data only if it is to be saved or compared */
} binding;

typedef struct bindings {
    const falx_kernel_info *kernel;
    binding *at;
} bindings;

typedef struct comparison {
    const binding *of;
    const char *path;
    array expected;
    size_t mismatches;
    bool is_viewed; /* the result's bytes are read as the expected type */
} comparison;

/* options.c */
run_options run_parse_options(int argc, char **argv);

/* values.c */
bindings run_bind(const falx_kernel_info *kernel, const assignments *values);
/* By name or position. */
binding *run_find(const bindings *all, const char *name);

/* fits.c: dies unless the input's elements are the parameter's. `origin` is for the message. */
void run_check_elements(const binding *into, const char *origin);

/* numbers.c: false if the text is not a number or a list of them. */
bool run_bind_numbers(binding *into, const char *text);

/* ballast.c. Opening is false without the memory; closing follows it even then. */
typedef struct ballast {
    falx_queue *queue;
    size_t bytes;
    void *arrays[2];
} ballast;

bool run_open_ballast(falx_queue *queue, ballast *made);
void run_evict_caches(const ballast *with);
/* In bytes per second, read and written. */
double run_measure_peak(const ballast *with);
void run_close_ballast(const ballast *open);

/* device.c. Every run starts from the given inputs, and follows an eviction if there is ballast. */
typedef struct runner runner;
runner *run_upload(falx_queue *queue, const bindings *all, const ballast *evicting);
void run_use_kernel(runner *with, falx_kernel *kernel);
/* `overrun` becomes NULL, or says where the kernel wrote outside an array. */
falx_status run_try_for_results(runner *with, const falx_range *range, const char **overrun);
/* The first dies if the launch is refused, and gives the overrun. The second dies of that too. */
const char *run_for_results(runner *with, const falx_range *range);
void run_within_arrays(runner *with, const falx_range *range);
uint64_t run_for_time(runner *with, const falx_range *range, falx_timing *timing);
void run_release(runner *with);

/* repeat.c: with a `repeat` of 0, until the median is stable or the seconds have passed. */
typedef struct measurement {
    uint64_t *times_ns;
    size_t count;
    time_summary time;
    double noise; /* the span of the middle half of the times, over the median */
    bool is_stable;
    falx_timing timing; /* of the least exact run */
} measurement;

measurement run_measure(runner *with, const falx_range *range, size_t repeat, double seconds);

/* compare.c. Comparing shows mismatches on standard error; matching does not. */
comparison run_read_expected(const binding *of, const char *path);
void run_compare(comparison *with, const run_options *options);
bool run_matches(const comparison *with, const run_options *options);

/* tune.c: every array that the kernel may write must have room for a result. */
typedef struct trial {
    falx_range range;
    bool was_run, is_right;
    time_summary time; /* if it is right */
} trial;

typedef struct tuning {
    trial *at;
    size_t count;
    const trial *best;
} tuning;

typedef struct search {
    runner *runner;
    const bindings *all;
    const run_options *options;
    const comparison *expected;
    comparison *firsts; /* the results that count as right, for each parameter that has one */
} search;

void run_keep_results(search *with);
bool run_has_same_results(const search *with);
time_summary run_time_trial(const search *with, const falx_range *range);
/* The given range is known to give the right results. */
tuning run_tune(const search *with, const falx_kernel *kernel, const falx_range *given);

/* variants.c: without --sweep there is one, whose label is empty. */
typedef struct variant {
    const char **values, *label; /* of the macros; "TILE=16 UNROLL=2" */
    falx_program *program;
    falx_kernel *kernel;
    falx_range range;
    const char *problem; /* why it cannot be used, or NULL */
    falx_status status;  /* of that */
    bool is_right;
    time_summary time; /* if it is right */
    tuning tuning;
} variant;

typedef struct variants {
    variant *at;
    size_t count;
} variants;

variants run_build_variants(const run_options *options, falx_device *device);
void run_set_problem(variant *one, falx_status status, const char *problem);
/* Dies of the first's problem if all have one. */
variant *run_first_usable(const variants *all);

/* range.c */
void run_choose_range(const run_options *options, falx_queue *queue, const bindings *all,
                      variant *one);
size_t run_group_size(const falx_range *range);
/* Beyond the kernel's own, with the most padding that its arguments can need. */
size_t run_launch_local_bytes(const bindings *all, const falx_range *range);

/* sweep.c */
variant *run_find_best(search *with, const variants *all);

/* resources.c: what the back end does not tell is negative. */
typedef struct resources {
    int64_t registers, spill_bytes;
    size_t local_bytes;
    double occupancy; /* the share of a compute unit's work-items that can be resident */
} resources;

resources run_find_resources(const falx_queue *queue, const variant *of, const bindings *all);

/* report.c and report_json.c */
typedef struct run_report {
    const run_options *options;
    const falx_device_info *device;
    variants variants;
    const variant *best;
    const comparison *comparisons; /* one for each --expect */
    measurement measured;
    resources resources;
    size_t bytes;
    double peak_bytes_per_second; /* 0 if it was not measured */
} run_report;

double run_bytes_per_second(const run_report *report);
void run_print_json(const run_report *report);
/* "32,8" */
const char *run_sizes_text(const size_t *sizes, uint32_t dims);
void run_print(const run_report *report);

#endif
