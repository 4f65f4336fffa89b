#include "common/terminal.h"

#include "common/times.h"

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

bool cli_progress_is_due(void)
{
    static double due_ns;
    double now = cli_now_ns();
    bool is_due = due_ns > 0 && now >= due_ns;
    if (is_due || due_ns == 0)
        due_ns = now + (is_due ? 1e8 : 5e8);
    return is_due;
}
