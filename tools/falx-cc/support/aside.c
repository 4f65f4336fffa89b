#include "support/aside.h"

#include "support/errors.h"

#include "base/system/file.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

cc_aside cc_start_aside(void)
{
    cc_aside aside = {.process = -1};
    pid_t parent = getpid();
    fflush(NULL);
    if (fx_file_in_memory("result", "", 0, &aside.result) == FALX_OK &&
        fx_file_in_memory("log", "", 0, &aside.log) == FALX_OK)
        aside.process = fork();
    if (aside.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent || dup2(aside.log, STDERR_FILENO) < 0)
            _exit(CC_EXIT_FAILED);
    }
    return aside;
}

void cc_end_aside(cc_aside self, const fx_buffer *result)
{
    cc_require(fx_file_write_descriptor(self.result, "a result", result->data, result->size),
               CC_EXIT_FAILED);
    _exit(0);
}

static fx_buffer take(int file)
{
    fx_buffer contents = {0};
    lseek(file, 0, SEEK_SET);
    cc_require(fx_file_read_descriptor(file, "a result", SIZE_MAX, &contents), CC_EXIT_FAILED);
    close(file);
    return contents;
}

fx_buffer cc_join_aside(cc_aside other)
{
    int ended;
    while (waitpid(other.process, &ended, 0) < 0)
        continue;
    fx_buffer log = take(other.log);
    fputs(fx_buffer_text(&log), stderr);
    fx_buffer_free(&log);
    if (WIFSIGNALED(ended))
        raise(WTERMSIG(ended));
    if (!WIFEXITED(ended) || WEXITSTATUS(ended) != 0)
        _exit(WIFEXITED(ended) ? WEXITSTATUS(ended) : CC_EXIT_FAILED);
    return take(other.result);
}
