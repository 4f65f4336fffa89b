#include "embed.h"
#include "frontend/sycl/sycl.h"
#include "ir/ir.h"
#include "request.h"
#include "support/errors.h"
#include "support/memory.h"
#include "support/output.h"
#include "target/targets.h"

#include "base/support/tuning.h"
#include "base/system/file.h"
#include "image/bundle/bundle.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static fx_bundle compile_source(cc_request *job)
{
    cc_read_source(&job->source);
    cc_program program = cc_find_kernels(cc_parse_source(&job->source));
    return (fx_bundle){cc_compile_targets(&job->source, &program, job->targets, job->cpu),
                       job->targets.count};
}

static fx_bundle compile_module(cc_request *job)
{
    cc_source *source = &job->source;
    bool is_stdin = strcmp(source->path, "-") == 0;
    cc_source_name = is_stdin ? "<stdin>" : source->path;
    cc_require(is_stdin ? fx_file_read_descriptor(STDIN_FILENO, cc_source_name, FX_MAX_IMAGE_BYTES,
                                                  &source->text)
                        : fx_file_read(source->path, FX_MAX_IMAGE_BYTES, &source->text),
               CC_EXIT_BAD_INPUT);
    LLVMModuleRef module = sycl_read_module(source->text.data, source->text.size);
    size_t count = job->targets.count;
    fx_bundle bundle = {CC_NEW(count + 1, fx_image), count + 1};
    bundle.images[count] = sycl_module_image(module);
    cc_program program = sycl_import(module);
    memcpy(bundle.images, cc_compile_targets(source, &program, job->targets, job->cpu),
           count * sizeof(fx_image));
    return bundle;
}

int main(int argc, char **argv)
{
    /* The tools' exit statuses are needed, and a full disk must not leave a temporary file. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    cc_request job = cc_parse_command_line((const char *const *)argv, (size_t)argc);
    ir_start();
    if (job.lists_inputs || job.depfile)
        cc_watch_inputs(&job.source);
    fx_bundle bundle = job.is_module ? compile_module(&job) : compile_source(&job);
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
