#include "embed.h"
#include "ir/ir.h"
#include "modules.h"
#include "request.h"
#include "support/errors.h"
#include "support/output.h"

#include "image/bundle/bundle.h"

#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    /* The tools' exit statuses are needed, and a full disk must not leave a temporary file. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    cc_request job = cc_parse_command_line((const char *const *)argv, (size_t)argc);
    ir_start();
    if (job.lists_inputs || job.depfile)
        cc_watch_inputs(&job.source);
    fx_bundle bundle = job.is_module ? cc_compile_module(&job) : cc_compile_source(&job);
    fx_buffer bytes = {0};
    cc_require(fx_bundle_write(&bundle, &bytes), CC_EXIT_FAILED);
    if (job.lists_inputs)
        cc_list_inputs(&job.source, &bytes);
    if (job.array_name)
        bytes = cc_embed(job.array_name, &bytes);
    if (job.depfile)
        cc_write_rule(&job.source, job.output, job.depfile);
    cc_write_output(job.output, &bytes);
    /* LLVM's destructors would only take time. */
    _exit(0);
}
