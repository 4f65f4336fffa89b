#include "command/jobs.h"
#include "command/options.h"
#include "steps/compile.h"
#include "steps/link.h"
#include "support/errors.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/lists.h"
#include "system/run.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool is_compile(cc_words job)
{
    return job.count > 1 && cxx_equal(job.words[1], "-cc1");
}

static bool is_link(cc_words job)
{
    return !is_compile(job) && cxx_has(job, CXX_LIST("--eh-frame-hdr"));
}

static bool run_job(const cxx_options *options, cc_words job)
{
    return is_compile(job) ? cxx_compile(options, job)
           : is_link(job)  ? cxx_link(options, job)
                           : cxx_run(job, (cxx_streams){0}) == 0;
}

/* As with clang, a failure stops only the jobs that need its output. */
static bool run_jobs(const cxx_options *options, cxx_jobs jobs)
{
    cc_words missing = {0};
    bool succeeded = true;
    for (cc_words *job = jobs.at; job < jobs.at + jobs.count; job++) {
        const char *output = cxx_value(*job, "-o");
        bool can_run = true;
        for (size_t i = 0; i < missing.count; i++)
            can_run &= !cc_is_listed(missing.words[i], job->words);
        if (can_run && run_job(options, *job))
            continue;
        if (can_run)
            cxx_discard(output);
        if (output && !cxx_equal(output, "-"))
            cc_words_add(&missing, output);
        succeeded = false;
    }
    return succeeded;
}

/* clang answers questions, and says what is wrong with a command. */
static bool leave_to_clang(cxx_options *options)
{
    if (options->only_prints)
        cc_words_add(&options->clang, "-###");
    bool succeeded = cxx_run(options->clang, (cxx_streams){0}) == 0;
    /* Build tools take the first version that they see for clang's. */
    if (cxx_has(options->clang, CXX_LIST("--version")))
        printf("falx-c++ %s\n", falx_version());
    return succeeded && fflush(stdout) == 0;
}

static bool drive(const char *const *words)
{
    cxx_options options = cxx_parse_options(words);
    bool is_verbose = cxx_has(options.clang, CXX_LIST("-v", "--verbose"));
    cxx_open_scratch();
    cxx_jobs jobs = cxx_plan(options.clang, is_verbose || options.only_prints);
    if (jobs.count == 0)
        return leave_to_clang(&options);
    cxx_is_verbose = is_verbose;
    for (cc_words *job = jobs.at; job < jobs.at + jobs.count; job++) {
        if (is_compile(*job))
            cxx_prepare_compile(&options, job);
        else if (is_link(*job))
            cxx_prepare_link(job);
        if (options.only_prints)
            cxx_print_command(*job);
    }
    return options.only_prints || run_jobs(&options, jobs);
}

/* For add_sycl_to_target, as the launcher of another compiler: it takes that one's place for the
 * sources that are marked. Its own options come first, and then any other launchers. */
static bool compile_in_place_of(const char *compiler, const char *const *command)
{
    cc_words words = {0};
    CXX_ADD(&words, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
            "-Qunused-arguments");
    while (command[1] && **command == '-')
        cc_words_add(&words, *command++);
    if (!cxx_has(cxx_expand_response_files(command), CXX_LIST("-DFALX_SYCL_SOURCE")))
        cxx_become(command);
    while (command[1] && !cxx_equal(*command, compiler))
        command++;
    cxx_add_all(&words, command + 1);
    /* Only clang's linker plug-in would read its bitcode. */
    CXX_ADD(&words, "-fno-lto", "-UFALX_SYCL_SOURCE");
    return drive(words.words);
}

static bool link_with(const char *const *command)
{
    cxx_open_scratch();
    return cxx_link(&(cxx_options){0}, cxx_expand_response_files(command));
}

int main(int argc, char **argv)
{
    const char *const *words = (const char *const *)argv + 1, *compiler;
    cc_program_name = "falx-c++";
    signal(SIGCHLD, SIG_DFL);
    bool succeeded;
    if (argc > 2 && (compiler = cxx_after(words[0], "--in-place-of=")))
        succeeded = compile_in_place_of(compiler, words + 1);
    else if (argc > 2 && cxx_equal(words[0], "--link-with"))
        succeeded = link_with(words + 1);
    else
        succeeded = drive(words);
    /* Nothing is freed, so a sanitiser is not to look for leaks. */
    _exit(succeeded ? 0 : CC_EXIT_FAILED);
}
