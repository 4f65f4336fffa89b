/* Reading a subcommand's options. */
#ifndef CLI_COMMON_OPTIONS_H
#define CLI_COMMON_OPTIONS_H

#include <getopt.h>

enum {
    CLI_OPERAND = 1,
    CLI_END = -1
};

/* getopt_long with operands in their order. Handles --help, which `options` lists as 'h', and dies
 * for bad options. */
int cli_next_option(int argc, char **argv, const struct option *options, const char *help);

#endif
