#include "common/errors.h"

#include "common/temporaries.h"
#include "common/terminal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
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
    cli_discard_temporaries();
    va_list args;
    va_start(args, format);
    say("31", format, args);
    va_end(args);
    /* Not exit: a driver's handlers may wait for a kernel that never ends. */
    _exit(exit_status);
}

int cli_exit_status_of(falx_status status)
{
    switch (status) {
    case FALX_ERROR_INVALID:
    case FALX_ERROR_FEATURE_NOT_SUPPORTED:
    case FALX_ERROR_NOT_FOUND:
    case FALX_ERROR_BUILD:
    case FALX_ERROR_KERNEL_ARGUMENT:
    case FALX_ERROR_KERNEL_NOT_SUPPORTED:
    case FALX_ERROR_ND_RANGE: return CLI_EXIT_BAD_INPUT;
    default: return CLI_EXIT_FAILED;
    }
}

void cli_require(falx_status status)
{
    if (status != FALX_OK)
        cli_die(cli_exit_status_of(status), "%s", falx_last_error());
}

void cli_flush(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        cli_die(CLI_EXIT_FAILED, "cannot write to standard output: %s", strerror(errno));
}
