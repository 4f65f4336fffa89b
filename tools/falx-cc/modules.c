#include "modules.h"

#include "frontend/sycl/link.h"
#include "frontend/sycl/sycl.h"
#include "support/errors.h"
#include "support/memory.h"
#include "support/output.h"
#include "target/targets.h"

#include "base/support/tuning.h"
#include "base/system/file.h"

#include <string.h>
#include <unistd.h>

#define IS_OPENCL_C "falx.is_opencl_c"

static cc_program import(LLVMModuleRef module, cc_debugging debugging)
{
    return ir_module_has_mark(module, IS_OPENCL_C) ? cc_find_kernels(module, debugging)
                                                   : sycl_import(module, debugging);
}

/* Only the CPU keeps variables, and so has a program of its own for that. */
static fx_bundle compile(const cc_request *job, LLVMModuleRef module, bool carries_module)
{
    size_t count = job->targets.count;
    fx_bundle bundle = {CC_NEW(count + 1, fx_image), count + carries_module};
    if (carries_module)
        bundle.images[count] = sycl_module_image(module);
    cc_debugging wanted = cc_debugging_of(module);
    wanted.checks = job->source.debugging.checks;
    LLVMModuleRef copy = wanted.keeps_variables ? LLVMCloneModule(module) : NULL;
    cc_program with_variables;
    cc_program program = import(module, (cc_debugging){wanted.keeps_lines, false, wanted.checks});
    if (copy) {
        with_variables = import(copy, wanted);
        program.with_variables = &with_variables;
    }
    memcpy(bundle.images, cc_compile_targets(&job->source, &program, job->targets, job->cpu),
           count * sizeof(fx_image));
    return bundle;
}

/* With its module a bundle can be checked. The library has the source for that. */
fx_bundle cc_compile_source(cc_request *job)
{
    cc_read_source(&job->source);
    LLVMModuleRef module = cc_parse_source(&job->source);
    ir_mark_module(module, IS_OPENCL_C);
    cc_note_debugging(module, job->source.debugging);
    return compile(job, module, job->source.debugging.keeps_lines && !job->lists_inputs);
}

static fx_buffer read_bitcode(const char *path)
{
    fx_buffer bytes = {0};
    cc_require(strcmp(path, "-") == 0
                   ? fx_file_read_descriptor(STDIN_FILENO, "<stdin>", FX_MAX_IMAGE_BYTES, &bytes)
                   : fx_file_read(path, FX_MAX_IMAGE_BYTES, &bytes),
               CC_EXIT_BAD_INPUT);
    return bytes;
}

static LLVMModuleRef read_module(const char *path)
{
    fx_buffer bytes = read_bitcode(path);
    LLVMModuleRef module = ir_read_bitcode(bytes.data, bytes.size, cc_source_name);
    if (!ir_module_has_mark(module, IS_OPENCL_C))
        sycl_prepare_module(module, bytes.data, bytes.size);
    return module;
}

static void write_for_link(const cc_request *job, LLVMModuleRef module, bool needs_link)
{
    fx_buffer listing = {0}, bitcode = {0};
    fx_buffer_format(&listing, "%s", needs_link ? "unfinished\n" : "");
    sycl_list_external_functions(module, &listing);
    if (listing.size > 0) {
        fx_image image = sycl_module_image(module);
        fx_buffer_append(&bitcode, image.code, image.code_size);
    }
    sycl_list_variables(module, &listing);
    cc_allocated(listing.failed || bitcode.failed ? NULL : &listing);
    cc_write_output(job->symbols, &listing);
    cc_write_output(job->for_link, &bitcode);
}

fx_bundle cc_compile_module(const cc_request *job)
{
    cc_source_name = strcmp(job->source.path, "-") == 0 ? "<stdin>" : job->source.path;
    LLVMModuleRef module = read_module(job->source.path);
    size_t length;
    cc_source_name = CC_FORMAT("%s", LLVMGetSourceFileName(module, &length));
    cc_note_debugging(module, job->source.debugging);
    if (ir_module_has_mark(module, IS_OPENCL_C))
        return compile(job, module, false);
    if (job->host_module) {
        fx_buffer bytes = read_bitcode(job->host_module);
        sycl_match_host(module, ir_read_bitcode(bytes.data, bytes.size, job->host_module));
    }
    const cc_debugging asked = job->source.debugging;
    if (asked.keeps_lines)
        sycl_keep_names(module);
    if ((job->host_module || asked.keeps_lines) && !asked.keeps_variables)
        ir_run_passes(module, NULL, "strip-nonlinetable-debuginfo");
    for (size_t i = 0; i < job->linked.count; i++)
        sycl_link(module, read_module(job->linked.words[i]));
    bool needs_link = job->for_link && sycl_needs_link(module);
    if (job->for_link)
        write_for_link(job, module, needs_link);
    if (needs_link)
        sycl_check_unlinked(module);
    if (needs_link || sycl_list_kernels(module).count == 0)
        return (fx_bundle){0};
    sycl_check_linked(module);

    sycl_lower_annotated_requirements(module);
    sycl_keep_only_kernels(module);
    return compile(job, module, true);
}
