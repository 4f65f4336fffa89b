#include "support/tool.h"

#include "support/errors.h"
#include "support/memory.h"

#include "base/system/file.h"
#include "base/system/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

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
