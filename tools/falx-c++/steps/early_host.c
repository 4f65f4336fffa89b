#include "steps/early_host.h"

#include "steps/passes.h"
#include "steps/sections.h"
#include "support/output.h"
#include "system/files.h"
#include "system/lists.h"

/* As runtime/program/this_file.hpp names it. */
#define SECTION ".rodata.falx_bundle"

// clang-format off
static const char *const with_other_outputs[] = {
    "-flto*", "-fembed-bitcode*", "-ftime-trace*", "-stats-file=*", "-coverage-notes-file*",
    "-serialize-diagnostic-file", "-header-include-file", "-split-dwarf-output", "-opt-record-file",
    "-stack-usage-file", "-diagnostic-log-file", "-fmodule-output*", NULL};
// clang-format on

bool cxx_host_can_start_early(cc_words job)
{
    return cxx_has(job, CXX_LIST("-emit-obj")) && cxx_value(job, "-o") &&
           !cxx_has(job, with_other_outputs);
}

cxx_process cxx_start_early_host(cc_words job, const char *input)
{
    cc_words pass = {0};
    for (size_t i = 0; i < job.count; i++) {
        const char *option = i > 0 ? job.words[i - 1] : "";
        cc_words_add(&pass, cxx_equal(option, "-o")                 ? cxx_scratch("host.o")
                            : cxx_equal(option, "-dependency-file") ? cxx_scratch("host.d")
                                                                    : job.words[i]);
    }
    cxx_add_options(&pass, CXX_LIST(CXX_NO_KERNELS, "-DFALX_SYCL_BUNDLE_FOLLOWS"));
    return cxx_start(pass, (cxx_streams){input, cxx_scratch("host.out"), cxx_scratch("host.log")});
}

static void pass_on(const char *name, const char *path)
{
    fx_buffer contents = cxx_read(cxx_scratch(name));
    cxx_discard(path);
    cxx_append(path, contents.data, contents.size);
    fx_buffer_free(&contents);
}

bool cxx_deliver_early_host(cc_words job, cxx_process host, const fx_buffer *bundle)
{
    fx_buffer object = cxx_read(cxx_scratch("host.o"));
    bool is_filled = cxx_fill_section(&object, SECTION, bundle);
    if (is_filled) {
        const char *rule = cxx_value(job, "-dependency-file");
        cxx_show_log(host.log);
        pass_on("host.out", "-");
        if (rule)
            pass_on("host.d", rule);
        cc_write_output(cxx_value(job, "-o"), &object);
    }
    fx_buffer_free(&object);
    return is_filled;
}
