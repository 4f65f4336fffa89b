#include "support/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

const char *cc_source_name = "";

static _Noreturn void report(int exit_status, const char *origin, const char *format, va_list args)
{
    fprintf(stderr, "%s: error: ", origin);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    _exit(exit_status);
}

void cc_die(int exit_status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(exit_status, "falx-cc", format, args);
}

void cc_reject(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(CC_EXIT_BAD_INPUT, cc_source_name, format, args);
}

void cc_require(falx_status status, int exit_status)
{
    if (status != FALX_OK)
        cc_die(exit_status, "%s", falx_last_error());
}
