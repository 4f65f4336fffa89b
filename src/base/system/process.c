#include "base/system/process.h"

#include "base/support/error.h"
#include "base/support/tuning.h"
#include "base/system/file.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The standard streams are in-memory files, not pipes: nothing can block or raise SIGPIPE. */
enum {
    STREAM_COUNT = 3
};

/* Returns an errno value. */
static int spawn(const char *const *argv, const int *streams, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = 0;
    for (int i = 0; i < STREAM_COUNT && error == 0; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (error == 0)
        error = posix_spawnp(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static falx_status read_back(int stream, const char *name, fx_buffer *contents)
{
    lseek(stream, 0, SEEK_SET);
    return fx_file_read_descriptor(stream, name, FX_MAX_IMAGE_BYTES, contents);
}

static falx_status refuse(const char *program, int error)
{
    if (error == ENOENT && strchr(program, '/') && access(program, F_OK) == 0)
        return FX_FAIL(
            FALX_ERROR_IO,
            "cannot run '%s': its interpreter or loader is missing, as when it was built "
            "for another system",
            program);
    const char *hint = error == EAGAIN   ? "; the limit on processes is reached, see `ulimit -u`"
                       : error == ENOMEM ? "; see `ulimit -v`"
                       : error == EACCES
                           ? "; it must be executable, on a file system without noexec"
                           : "";
    return FX_FAIL(error == ENOENT ? FALX_ERROR_NOT_FOUND : FALX_ERROR_IO, "cannot run '%s': %s%s",
                   program, strerror(error), hint);
}

static falx_status run_with(const char *const *argv, const int *streams, fx_process_result *result)
{
    pid_t child;
    int error = spawn(argv, streams, &child);
    if (error != 0)
        return refuse(argv[0], error);
    int ended = 0;
    while (waitpid(child, &ended, 0) < 0 && errno == EINTR)
        continue;
    result->exit_status = WIFEXITED(ended) ? WEXITSTATUS(ended) : 0;
    result->signal = WIFSIGNALED(ended) ? WTERMSIG(ended) : 0;

    FX_TRY(read_back(streams[STDOUT_FILENO], "a program's output", &result->output));
    FX_TRY(read_back(streams[STDERR_FILENO], "a program's log", &result->log));
    fx_buffer_trim_end(&result->log);
    return FALX_OK;
}

falx_status fx_process_run(const char *const *argv, const void *input, size_t input_size,
                           fx_process_result *result)
{
    *result = (fx_process_result){0};
    int streams[STREAM_COUNT] = {-1, -1, -1};
    falx_status status = FALX_OK;
    for (int i = 0; i < STREAM_COUNT && status == FALX_OK; i++)
        status = fx_file_in_memory("falx-stream", input, i == 0 ? input_size : 0, &streams[i]);
    if (status == FALX_OK)
        status = run_with(argv, streams, result);
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return status;
}

void fx_process_result_free(fx_process_result *result)
{
    fx_buffer_free(&result->output);
    fx_buffer_free(&result->log);
}
