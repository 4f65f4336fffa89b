#include "base/support/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

bool fx_logs(void)
{
    const char *level = getenv("FALX_LOG");
    return level && strcasecmp(level, "debug") == 0;
}

void fx_log(const char *format, ...)
{
    if (!fx_logs())
        return;
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "falx[%d]: %s\n", (int)getpid(), line);
}
