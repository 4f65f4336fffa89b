/* What the subcommands share. An error ends the process, and memory is kept until then. */
#ifndef CLI_H
#define CLI_H

#include <falx/falx.h>

#include <getopt.h>
#include <jansson.h>

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum {
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_BAD_INPUT = 2
};

/* Each returns the exit status. argv[0] is the subcommand. */
int cli_cache(int argc, char **argv);
int cli_ls(int argc, char **argv);
int cli_run(int argc, char **argv);

_Noreturn void cli_die(int exit_status, const char *format, ...) CLI_PRINTF(2);
#define CLI_BAD_INPUT(...) cli_die(CLI_EXIT_BAD_INPUT, __VA_ARGS__)
/* Dies with the library's message, and the exit status that suits it, unless it is FALX_OK. */
void cli_check(falx_status status);
/* Dies if standard output could not be written. */
void cli_flush(void);

/* Zeroed. */
void *cli_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *cli_format(const char *format, ...) CLI_PRINTF(1) __attribute__((returns_nonnull));
const char *cli_plural(size_t count);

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

#endif
