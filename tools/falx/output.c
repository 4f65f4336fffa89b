/* Output files. They are written beside their destinations, and moved there once all are whole. */
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output {
    struct output *next;
    const char *temporary, *destination;
} output;

/* Pipes and devices are written directly, and are not listed. */
static output *volatile unfinished;

void cli_outputs_discard(void)
{
    for (const output *one = unfinished; one; one = one->next)
        unlink(one->temporary);
}

static void discard_and_end(int signal_number)
{
    cli_outputs_discard();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void discard_if_interrupted(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < CLI_COUNT(endings); i++)
        if (signal(endings[i], discard_and_end) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}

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
    output *opened = cli_allocate(1, sizeof *opened);
    discard_if_interrupted();
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return NULL;
    *opened = (output){unfinished, temporary, destination};
    unfinished = opened;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "wb");
}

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
    for (; unfinished; unfinished = unfinished->next)
        if (rename(unfinished->temporary, unfinished->destination) != 0)
            give_up(unfinished->destination);
}
