/* Messages on standard error. An error ends the process. */
#ifndef CLI_COMMON_ERRORS_H
#define CLI_COMMON_ERRORS_H

#include "common/macros.h"

#include <falx/falx.h>

enum {
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_BAD_INPUT = 2
};

void cli_warn(const char *format, ...) CLI_PRINTF(1);
_Noreturn void cli_die(int exit_status, const char *format, ...) CLI_PRINTF(2);
#define CLI_BAD_INPUT(...) cli_die(CLI_EXIT_BAD_INPUT, __VA_ARGS__)
int cli_exit_status_of(falx_status status);
/* Dies with the library's message, and the exit status that suits it, unless it is FALX_OK. */
void cli_require(falx_status status);
/* Dies if standard output could not be written. */
void cli_flush(void);

#endif
