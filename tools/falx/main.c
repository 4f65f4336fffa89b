#include "cli.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: falx COMMAND [options]\n"
    "\n"
    "  ls     list the devices\n"
    "  run    run a kernel on a device, and time it\n"
    "  bench  measure what launches and events cost\n"
    "  cache  show or empty the cache of compiled kernels\n"
    "\n"
    "`falx COMMAND --help` explains a command, and `falx --version` gives the "
    "version.\n"
    "\n"
    "Example:\n"
    "  falx run saxpy.cl a=2 x=random:1000000 y=zeros:1000000\n";

static int dispatch(int argc, char **argv)
{
    if (strcmp(argv[0], "ls") == 0)
        return cli_ls(argc, argv);
    if (strcmp(argv[0], "run") == 0)
        return cli_run(argc, argv);
    if (strcmp(argv[0], "bench") == 0)
        return cli_bench(argc, argv);
    if (strcmp(argv[0], "cache") == 0)
        return cli_cache(argc, argv);
    if (strcmp(argv[0], "--version") == 0)
        printf("falx %s\n", falx_version());
    else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        fputs(help, stdout);
    else
        CLI_BAD_INPUT("unknown command '%s'; use ls, run, bench or cache, or see `falx --help`",
                      argv[0]);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs(help, stderr);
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
