#include "cc.h"

#include "base/system/file.h"
#include "base/system/process.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

fx_arena cc_arena;
const char *cc_source_name = "";

static _Noreturn void report(int exit_status, const char *origin, const char *format, va_list args)
{
    fprintf(stderr, "%s: error: ", origin);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    _exit(exit_status);
}

void cc_die(int exit_status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(exit_status, "falx-cc", format, args);
}

void cc_reject(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(CC_EXIT_BAD_INPUT, cc_source_name, format, args);
}

void cc_require(falx_status status, int exit_status)
{
    if (status != FALX_OK)
        cc_die(exit_status, "%s", falx_last_error());
}

void *cc_allocated(void *memory)
{
    if (!memory)
        cc_die(CC_EXIT_FAILED, "out of memory");
    return memory;
}

fx_buffer cc_run_tool(const cc_tool *tool, const char **argv, const void *input, size_t input_size)
{
    fx_process_result result;
    argv[0] = access(tool->path, X_OK) == 0 ? tool->path : tool->name;
    falx_status status = fx_process_run(argv, input, input_size, &result);
    if (status == FALX_ERROR_NOT_FOUND)
        cc_die(CC_EXIT_FAILED, "%s was not found; install %s", tool->name, tool->package);
    cc_require(status, CC_EXIT_FAILED);
    if (result.log.size > 0)
        fprintf(stderr, "%s\n", result.log.data);
    if (result.signal != 0)
        cc_die(CC_EXIT_FAILED, "%s was ended by signal %d", tool->name, result.signal);
    if (result.exit_status != 0)
        _exit(tool->exit_status_on_failure);
    fx_buffer_free(&result.log);
    return result.output;
}

const char *cc_file_for_tool(const void *bytes, size_t size)
{
    int descriptor;
    cc_require(fx_file_in_memory("falx-cc", bytes, size, &descriptor), CC_EXIT_FAILED);
    /* The tool inherits it. */
    fcntl(descriptor, F_SETFD, 0);
    return CC_FORMAT("/proc/self/fd/%d", descriptor);
}
