/* What depends on there being a person at a terminal. */
#ifndef CLI_COMMON_TERMINAL_H
#define CLI_COMMON_TERMINAL_H

#include "common/macros.h"

#include <stdbool.h>
#include <stddef.h>

bool cli_may_colour(int file);
bool cli_speaks_utf8(void);
/* One line on standard error, if that is a terminal, which each call replaces. */
void cli_progress(const char *format, ...) CLI_PRINTF(1);
void cli_progress_end(void);
/* For a loop: true ten times a second, once the subcommand has taken half a second. */
bool cli_progress_is_due(void);

#endif
