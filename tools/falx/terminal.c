/* What depends on there being a person at a terminal. */
#include "cli.h"

#include <langinfo.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool shows_progress;

static bool is_terminal(int file)
{
    const char *kind = getenv("TERM");
    return isatty(file) && !(kind && strcmp(kind, "dumb") == 0);
}

bool cli_may_colour(int file)
{
    const char *no_colour = getenv("NO_COLOR");
    return is_terminal(file) && !(no_colour && *no_colour);
}

bool cli_speaks_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

void cli_progress(const char *format, ...)
{
    if (!is_terminal(STDERR_FILENO))
        return;
    fflush(stdout);
    fputs("\r\033[K", stderr);
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    shows_progress = true;
}

void cli_progress_end(void)
{
    if (shows_progress)
        fputs("\r\033[K", stderr);
    shows_progress = false;
}

const char *cli_bar(double share, size_t width)
{
    const char *block = cli_speaks_utf8() ? "█" : "#", *bar = "";
    for (size_t i = 0; i < width && (double)i < share * (double)width; i++)
        bar = cli_format("%s%s", bar, block);
    return bar;
}

const char *cli_time_text(double ns, double typical_ns, int width)
{
    if (typical_ns >= 1e9)
        return cli_format("%*.3f s", width, ns / 1e9);
    if (typical_ns >= 1e6)
        return cli_format("%*.3f ms", width, ns / 1e6);
    return cli_format("%*.2f %s", width, ns / 1e3, cli_speaks_utf8() ? "µs" : "us");
}
