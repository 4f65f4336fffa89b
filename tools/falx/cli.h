/* What the subcommands share. An error ends the process, and memory is kept until then. */
#ifndef CLI_H
#define CLI_H

#include "base/data/guess.h"

#include <falx/falx.h>

#include <getopt.h>
#include <jansson.h>
#include <stdio.h>

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum {
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_BAD_INPUT = 2
};

/* Each returns the exit status. argv[0] is the subcommand. */
int cli_bench(int argc, char **argv);
int cli_cache(int argc, char **argv);
int cli_check(int argc, char **argv);
int cli_ls(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_trace(int argc, char **argv);

void cli_warn(const char *format, ...) CLI_PRINTF(1);
_Noreturn void cli_die(int exit_status, const char *format, ...) CLI_PRINTF(2);
#define CLI_BAD_INPUT(...) cli_die(CLI_EXIT_BAD_INPUT, __VA_ARGS__)
/* Dies with the library's message, and the exit status that suits it, unless it is FALX_OK. */
void cli_require(falx_status status);
/* Dies if standard output could not be written. */
void cli_flush(void);

/* Zeroed. */
void *cli_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *cli_format(const char *format, ...) CLI_PRINTF(1) __attribute__((returns_nonnull));
const char *cli_plural(size_t count);
/* On CLOCK_MONOTONIC. */
double cli_now_ns(void);

enum {
    CLI_OPERAND = 1,
    CLI_END = -1
};

/* getopt_long with operands in their order. Handles --help, which `options` lists as 'h', and dies
 * for bad options. */
int cli_next_option(int argc, char **argv, const struct option *options, const char *help);
/* Reads plain decimal digits and moves past them. */
bool cli_read_size(const char **text, size_t *value);

/* Bytes that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);
void cli_print_json(json_t *object);

/* "132 SMs" */
const char *cli_compute_units(const falx_device_info *device);

/* ---- terminal.c ---- */

bool cli_may_colour(int file);
bool cli_speaks_utf8(void);
/* One line on standard error, if that is a terminal, which each call replaces. */
void cli_progress(const char *format, ...) CLI_PRINTF(1);
void cli_progress_end(void);
/* For a loop: true ten times a second, once the subcommand has taken half a second. */
bool cli_progress_is_due(void);
/* Control characters, which would steer the terminal, become spaces. */
const char *cli_printable(const char *text);
const char *cli_bar(double share, size_t width);
/* In the unit that suits `typical_ns`, so that a column of times compares at a glance. */
const char *cli_time_text(double ns, double typical_ns, int width);

/* ---- times.c ---- */

typedef struct time_summary {
    uint64_t min, median, max;
} time_summary;

/* Sorts the times. */
time_summary cli_summarise(uint64_t *times_ns, size_t count);
json_t *cli_summary_json(time_summary time);

/* ---- output.c; these die if a file cannot be written ---- */

FILE *cli_output_open(const char *path);
void cli_output_close(FILE *file, const char *path);
/* Until this, no output has replaced or made a file. */
void cli_outputs_keep(void);
void cli_outputs_discard(void);

/* ---- survey.c and builtin.c ---- */

typedef struct cli_survey {
    falx_device **devices;
    size_t count;
    bool as_json;
} cli_survey;

/* Takes --device and --json. Without the first, it lists every visible device. */
cli_survey cli_parse_survey(int argc, char **argv, const char *help);
/* builtin.cl, in the device's default context. */
falx_status cli_builtin_program(falx_device *device, falx_program **program);

#endif
