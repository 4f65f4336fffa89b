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

typedef struct run_options {
    const char *file, *kernel, *device, *build_options;
    size_t global[3], global_dims, local[3], local_dims, local_bytes;
    size_t repeat;
    bool fill, tune, json;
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

/* device.c. Every run starts from the given inputs. */
typedef struct runner runner;
runner *run_upload(falx_queue *queue, falx_kernel *kernel, const bindings *all);
/* Gives NULL, or says where the kernel wrote outside an array. */
const char *run_for_results(runner *with, const falx_range *range);
/* The same, but it dies of that. */
void run_within_arrays(runner *with, const falx_range *range);
void run_for_times(runner *with, const falx_range *range, uint64_t *times_ns, size_t repeat);
void run_release(runner *with);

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

tuning run_tune(runner *on_device, const falx_kernel *kernel, const bindings *all,
                const run_options *options, const falx_range *given);

/* report.c */
typedef struct run_report {
    const falx_device_info *device;
    const char *kernel;
    falx_range range;
    uint64_t *times_ns;
    size_t repeat;
    tuning tuning;
    const comparison *comparisons;
    size_t comparison_count;
} run_report;

/* "32,8" */
const char *run_sizes_text(const size_t *sizes, uint32_t dims);
void run_print(const run_report *report, bool as_json);

#endif
