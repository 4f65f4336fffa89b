/* The parts of falx run. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "array.h"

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
    bool fill, json;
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
} comparison;

/* run_options.c */
run_options run_parse_options(int argc, char **argv);

/* run_values.c */
bindings run_bind(const falx_kernel_info *kernel, const assignments *values);
/* By name or position. */
binding *run_find(const bindings *all, const char *name);

/* run_numbers.c: false if the text is not a number or a list of them. */
bool run_bind_numbers(binding *into, const char *text);

/* run_device.c: runs once for the results, and then once for each of the times. */
void run_execute(falx_queue *queue, falx_kernel *kernel, const falx_range *range,
                 const bindings *all, uint64_t *times_ns, size_t repeat);

/* run_compare.c. Comparing shows mismatches on standard error. */
comparison run_read_expected(const binding *of, const char *path);
void run_compare(comparison *with, const run_options *options);

/* run_save.c: writes all of the files or none. */
void run_save(const bindings *all, const assignments *saves);

/* run_report.c */
typedef struct run_report {
    const falx_device_info *device;
    const char *kernel;
    falx_range range;
    uint64_t *times_ns;
    size_t repeat;
    const comparison *comparisons;
    size_t comparison_count;
} run_report;

void run_print(const run_report *report, bool as_json);

#endif
