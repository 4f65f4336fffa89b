#include "support/tool.h"

#include "support/errors.h"
#include "support/installation.h"
#include "support/memory.h"

#include "base/system/file.h"
#include "base/system/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    /* The exit status of LLVM's programs after they have reported errors. */
    REPORTED_ERRORS = 1,
    /* That of the dynamic loader. */
    NOT_LOADED = 127
};

const cc_tool cc_clang = {"clang", true}, cc_lld = {"ld.lld", false};

static _Noreturn void explain_no_start(const char *path, falx_status status)
{
    if (status != FALX_ERROR_NOT_FOUND)
        cc_die(CC_EXIT_FAILED, "%s%s", falx_last_error(), cc_memory_limit());
    cc_die(CC_EXIT_FAILED, "cannot run '%s': its loader is missing", path);
}

/* clang catches its own crash, and then may exit as after an error in the source. */
static bool has_crashed(const fx_process_result *result)
{
    return result->exit_status != REPORTED_ERRORS ||
           strstr(fx_buffer_text(&result->log), "PLEASE submit a bug report");
}

static _Noreturn void explain_failure(const cc_tool *tool, const fx_process_result *result)
{
    if (result->signal != 0)
        cc_die(CC_EXIT_FAILED, "%s was ended by signal %d (%s)%s", tool->name, result->signal,
               strsignal(result->signal), cc_memory_limit());
    if (tool->reads_source && !has_crashed(result))
        _exit(CC_EXIT_BAD_INPUT);
    cc_die(CC_EXIT_FAILED, "%s %s, with exit status %d%s", tool->name,
           result->exit_status == NOT_LOADED ? "could not load its libraries" : "failed",
           result->exit_status, cc_memory_limit());
}

fx_buffer cc_run_tool(const cc_tool *tool, const char **argv, const void *input, size_t input_size)
{
    fx_process_result result;
    argv[0] = cc_llvm_program(tool->name);
    falx_status status = fx_process_run(argv, input, input_size, &result);
    if (status != FALX_OK)
        explain_no_start(argv[0], status);
    if (result.log.size > 0)
        fprintf(stderr, "%s\n", result.log.data);
    if (result.signal != 0 || result.exit_status != 0)
        explain_failure(tool, &result);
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
