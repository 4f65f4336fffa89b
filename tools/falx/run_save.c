/* --save. Files are written beside their places, and moved there once all are whole. */
#include "run.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output {
    const char *path;
    char *temporary; /* NULL if the path is a pipe or a device, and so written directly */
} output;

static FILE *open_output(const char *path, output *opened)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return fopen(path, "wbe");

    /* A symbolic link stays, and what it points at is replaced. */
    char *real = cli_allocate(PATH_MAX, 1);
    opened->path = realpath(path, real) ? real : path;
    char *temporary = cli_format("%s.XXXXXX", opened->path);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return NULL;
    opened->temporary = temporary;
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, exists ? existing.st_mode & 0777 : 0666 & ~mask);
    return fdopen(descriptor, "wb");
}

static bool write_output(const char *path, const array *from, output *written)
{
    FILE *file = open_output(path, written);
    if (!file)
        return false;
    npy_write(file, from);
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

static _Noreturn void give_up(const char *path, const output *outputs, size_t count)
{
    int error = errno;
    for (size_t i = 0; i < count; i++)
        if (outputs[i].temporary)
            unlink(outputs[i].temporary);
    cli_die(CLI_EXIT_FAILED, "cannot write '%s': %s", path, strerror(error));
}

void run_save(const bindings *all, const assignments *saves)
{
    output *outputs = cli_allocate(saves->count, sizeof *outputs);
    for (size_t i = 0; i < saves->count; i++)
        if (!write_output(saves->at[i].value, &run_find(all, saves->at[i].name)->result,
                          &outputs[i]))
            give_up(saves->at[i].value, outputs, saves->count);
    for (size_t i = 0; i < saves->count; i++)
        if (outputs[i].temporary && rename(outputs[i].temporary, outputs[i].path) != 0)
            give_up(saves->at[i].value, outputs, saves->count);
}
