#include "system/files.h"

#include "support/errors.h"
#include "support/memory.h"
#include "system/lists.h"

#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch;

static int remove_one(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

static sigset_t awaited_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < FX_COUNT(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, endings[i]);
    }
    return awaited;
}

static int await(pid_t child, const sigset_t *awaited)
{
    int ended;
    while (waitpid(child, &ended, WNOHANG) != child) {
        int received = sigwaitinfo(awaited, NULL);
        if (received > 0 && received != SIGCHLD)
            kill(child, received);
    }
    /* Its tools end with it, and may write into the folder until they have. */
    while (WIFSIGNALED(ended) && wait(NULL) > 0)
        continue;
    return ended;
}

void cxx_open_scratch(void)
{
    sigset_t awaited = awaited_signals(), before;
    sigprocmask(SIG_BLOCK, &awaited, &before);
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    scratch = CC_FORMAT("%s/falx-c++.XXXXXX", parent);
    if (!mkdtemp(scratch))
        cc_die(CC_EXIT_FAILED, "cannot make a folder in '%s': %s; set TMPDIR", parent,
               strerror(errno));

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    int error = errno, ended = child < 0 ? 0 : await(child, &awaited);
    nftw(scratch, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    if (child < 0)
        cc_die(CC_EXIT_FAILED, "cannot start a process: %s", strerror(error));
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (WIFSIGNALED(ended))
        raise(WTERMSIG(ended));
    _exit(WIFEXITED(ended) ? WEXITSTATUS(ended) : CC_EXIT_FAILED);
}

const char *cxx_scratch(const char *name)
{
    return CC_FORMAT("%s/%s", scratch, name);
}

fx_buffer cxx_read(const char *path)
{
    fx_buffer contents = {0};
    cc_require(cxx_equal(path, "-")
                   ? fx_file_read_descriptor(STDIN_FILENO, "<stdin>", SIZE_MAX, &contents)
                   : fx_file_read(path, SIZE_MAX, &contents),
               CC_EXIT_FAILED);
    return contents;
}

void cxx_append(const char *path, const void *bytes, size_t size)
{
    bool is_stdout = cxx_equal(path, "-");
    int file = is_stdout ? STDOUT_FILENO : open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (file < 0)
        cc_die(CC_EXIT_FAILED, "cannot write '%s': %s", path, strerror(errno));
    cc_require(fx_file_write_descriptor(file, path, bytes, size), CC_EXIT_FAILED);
    if (!is_stdout)
        close(file);
}

const char *cxx_save(const char *name, const void *bytes, size_t size)
{
    const char *path = cxx_scratch(name);
    unlink(path);
    cxx_append(path, bytes, size);
    return path;
}

bool cxx_is_regular(const char *path)
{
    struct stat file;
    return !cxx_equal(path, "-") && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

void cxx_discard(const char *path)
{
    struct stat file;
    if (path && !cxx_equal(path, "-") && lstat(path, &file) == 0 && S_ISREG(file.st_mode))
        unlink(path);
}
