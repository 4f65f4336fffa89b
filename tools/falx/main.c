#include "bench/bench.h"
#include "cache/cache.h"
#include "check/check.h"
#include "common/errors.h"
#include "common/memory.h"
#include "ls/ls.h"
#include "run/run.h"
#include "trace/trace.h"

#include "base/data/guess.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *job;
    /* Returns the exit status. argv[0] is the subcommand. */
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {"ls", "list the devices", cli_ls},
    {"run", "run a kernel on a device, and time it", cli_run},
    {"check", "test falx on this machine's devices", cli_check},
    {"bench", "measure what launches and events cost", cli_bench},
    {"trace", "summarise or merge traces", cli_trace},
    {"cache", "show or empty the cache of compiled kernels", cli_cache},
};

static void print_help(FILE *file)
{
    fputs("Usage: falx COMMAND [options]\n\n", file);
    for (size_t i = 0; i < CLI_COUNT(subcommands); i++)
        fprintf(file, "  %-5s  %s\n", subcommands[i].name, subcommands[i].job);
    fputs("\n"
          "`falx COMMAND --help` explains a command, and `falx --version` gives the version.\n"
          "\n"
          "Example:\n"
          "  falx run saxpy.cl a=2 x=random:1000000 y=zeros:1000000\n",
          file);
}

static int dispatch(int argc, char **argv)
{
    fx_guess guess = {argv[0]};
    const char *names = "";
    for (size_t i = 0; i < CLI_COUNT(subcommands); i++) {
        if (strcmp(argv[0], subcommands[i].name) == 0)
            return subcommands[i].run(argc, argv);
        fx_guess_offer(&guess, subcommands[i].name);
        names = cli_format("%s%s, ", names, subcommands[i].name);
    }
    fx_guess_offer_all(&guess, (const char *const[]){"--version", "--help", NULL});
    if (strcmp(argv[0], "--version") == 0)
        printf("falx %s\n", falx_version());
    else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        print_help(stdout);
    else
        CLI_BAD_INPUT("unknown command '%s'%s; use %sor see `falx --help`", argv[0], guess.hint,
                      names);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CLI_EXIT_BAD_INPUT;
    }
    /* Only the character set: numbers are read and written the same way everywhere. */
    setlocale(LC_CTYPE, "");
    /* A file that is too large must be an error that can be cleaned up after. */
    signal(SIGXFSZ, SIG_IGN);
    int exit_status = dispatch(argc - 1, argv + 1);
    cli_flush();
    return exit_status;
}
