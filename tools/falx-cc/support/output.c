#include "support/output.h"

#include "support/errors.h"
#include "support/memory.h"

#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void fail(const char *path, const char *temporary)
{
    int error = errno;
    if (temporary)
        unlink(temporary);
    cc_die(CC_EXIT_FAILED, "cannot write '%s': %s", path, strerror(error));
}

void cc_write_output(const char *path, const fx_buffer *bytes)
{
    struct stat existing;
    bool is_stdout = strcmp(path, "-") == 0;
    if (is_stdout || (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))) {
        int descriptor = is_stdout ? STDOUT_FILENO : open(path, O_WRONLY);
        if (descriptor < 0 || fx_file_write_descriptor(descriptor, path, bytes->data, bytes->size))
            fail(path, NULL);
        return;
    }

    /* A symbolic link stays, and what it points at is replaced. */
    const char *real = realpath(path, NULL);
    real = real ? real : path;
    char *temporary = CC_FORMAT("%s.XXXXXX", real);
    /* A signal waits until the temporary file is gone. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int file = mkstemp(temporary);
    if (file < 0)
        fail(path, NULL);
    mode_t mask = umask(0);
    umask(mask);
    if (fchmod(file, 0666 & ~mask) != 0 ||
        fx_file_write_descriptor(file, path, bytes->data, bytes->size) != FALX_OK ||
        close(file) != 0 || rename(temporary, real) != 0)
        fail(path, temporary);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
