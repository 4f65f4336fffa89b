#include "support/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

const char *cc_program_name = "falx-cc", *cc_source_name = "";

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
    report(exit_status, cc_program_name, format, args);
}

void cc_reject(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(CC_EXIT_BAD_INPUT, cc_source_name, format, args);
}

const char *cc_memory_limit(void)
{
    static const struct {
        int resource;
        char option;
    } limits[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}};
    static char text[128];
    for (size_t i = 0; i < FX_COUNT(limits); i++) {
        struct rlimit limit;
        if (getrlimit(limits[i].resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
            snprintf(text, sizeof text,
                     "; memory is limited to %ju MiB, so try a higher ulimit -%c",
                     (uintmax_t)limit.rlim_cur >> 20, limits[i].option);
            break;
        }
    }
    return text;
}

void cc_require(falx_status status, int exit_status)
{
    if (status != FALX_OK)
        cc_die(exit_status, "%s", falx_last_error());
}
