#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void say(const char *colour, const char *format, va_list args)
{
    cli_progress_end();
    fflush(stdout);
    fprintf(stderr, cli_may_colour(STDERR_FILENO) ? "\033[1;%smfalx:\033[0m " : "falx: ", colour);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

void cli_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("33", format, args);
    va_end(args);
}

void cli_die(int exit_status, const char *format, ...)
{
    cli_outputs_discard();
    va_list args;
    va_start(args, format);
    say("31", format, args);
    va_end(args);
    /* Not exit: a driver's handlers may wait for a kernel that never ends. */
    _exit(exit_status);
}

void cli_require(falx_status status)
{
    switch (status) {
    case FALX_OK: return;
    case FALX_ERROR_INVALID:
    case FALX_ERROR_FEATURE_NOT_SUPPORTED:
    case FALX_ERROR_NOT_FOUND:
    case FALX_ERROR_BUILD:
    case FALX_ERROR_KERNEL_ARGUMENT:
    case FALX_ERROR_ND_RANGE: CLI_BAD_INPUT("%s", falx_last_error());
    default: cli_die(CLI_EXIT_FAILED, "%s", falx_last_error());
    }
}

void cli_flush(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_die(CLI_EXIT_FAILED, "cannot write to standard output: %s", strerror(errno));
}

void *cli_allocate(size_t count, size_t size)
{
    /* The list keeps every block reachable, so leak checkers report only the library's. */
    static struct block {
        struct block *next;
        max_align_t data[];
    } *blocks;
    size_t bytes;
    struct block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX)
        block = calloc(1, sizeof *block + bytes);
    if (!block)
        cli_die(CLI_EXIT_FAILED, "out of memory for %zu elements of %zu bytes", count, size);
    block->next = blocks;
    blocks = block;
    return block->data;
}

char *cli_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = cli_allocate(size + 1, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

const char *cli_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

double cli_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static _Noreturn void refuse_option(const char *word, const struct option *options,
                                    const char *subcommand)
{
    const char *name = word + strspn(word, "-");
    fx_guess guess = {cli_format("--%.*s", (int)strcspn(name, "="), name)};
    for (; options->name; options++)
        fx_guess_offer(&guess, cli_format("--%s", options->name));
    CLI_BAD_INPUT("unknown option '%s'%s; see `falx %s --help`", word, guess.hint, subcommand);
}

int cli_next_option(int argc, char **argv, const struct option *options, const char *help)
{
    static bool options_ended;
    const char *word = optind < argc ? argv[optind] : "";
    int found = -1;
    int option = options_ended ? CLI_END : getopt_long(argc, argv, "-:h", options, &found);
    /* getopt takes abbreviations, which a new option could make ambiguous in a user's script. */
    if (found >= 0 && strcspn(word + 2, "=") != strlen(options[found].name))
        option = '?';
    if (option == 'h') {
        fputs(help, stdout);
        cli_flush();
        exit(0);
    }
    if (option == ':')
        CLI_BAD_INPUT("%s needs a value; see `falx %s --help`", word, argv[0]);
    if (option == '?')
        refuse_option(word, options, argv[0]);
    if (option != CLI_END || optind == argc)
        return option;
    options_ended = true;
    optarg = argv[optind++];
    return CLI_OPERAND;
}

bool cli_read_size(const char **text, size_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *value = strtoull(*text, (char **)text, 10);
    return errno == 0;
}

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = cli_format("%s", text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    return json_string(plain);
}

void cli_print_json(json_t *object)
{
    if (!object)
        cli_die(CLI_EXIT_FAILED, "out of memory for the JSON output");
    json_dumpf(object, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(object);
}

const char *cli_compute_units(const falx_device_info *device)
{
    return cli_format("%zu %s%s", device->num_compute_units, device->compute_unit_name,
                      cli_plural(device->num_compute_units));
}
