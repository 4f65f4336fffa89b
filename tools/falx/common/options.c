#include "common/options.h"

#include "common/errors.h"
#include "common/memory.h"

#include "base/data/guess.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
