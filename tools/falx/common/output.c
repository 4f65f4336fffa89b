#include "common/output.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/temporaries.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void give_up(const char *path)
{
    cli_die(CLI_EXIT_FAILED, "cannot write '%s': %s", path, strerror(errno));
}

static FILE *open_temporary(const char *path, const struct stat *existing)
{
    /* A symbolic link stays, and what it points at is replaced. */
    char *real = cli_allocate(PATH_MAX, 1);
    const char *destination = realpath(path, real) ? real : path;
    char *temporary = cli_format("%s.XXXXXX", destination);
    cli_temporary *opened = cli_allocate(1, sizeof *opened);
    cli_discard_if_interrupted();
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return NULL;
    *opened = (cli_temporary){cli_temporaries, temporary, destination};
    cli_temporaries = opened;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "wb");
}

/* Pipes and devices are written directly. */
FILE *cli_output_open(const char *path)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    FILE *file = exists && !S_ISREG(existing.st_mode)
                     ? fopen(path, "wbe")
                     : open_temporary(path, exists ? &existing : NULL);
    if (!file)
        give_up(path);
    return file;
}

void cli_output_close(FILE *file, const char *path)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        give_up(path);
}

void cli_outputs_keep(void)
{
    for (; cli_temporaries; cli_temporaries = cli_temporaries->next)
        if (rename(cli_temporaries->path, cli_temporaries->destination) != 0)
            give_up(cli_temporaries->destination);
}

int cli_redirect_output(int file)
{
    cli_flush();
    int before = dup(STDOUT_FILENO);
    if (before < 0 || dup2(file, STDOUT_FILENO) < 0)
        cli_die(CLI_EXIT_FAILED, "cannot redirect standard output: %s", strerror(errno));
    return before;
}
