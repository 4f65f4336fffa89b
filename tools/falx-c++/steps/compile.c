#include "steps/compile.h"

#include "steps/device_text.h"
#include "steps/early_host.h"
#include "steps/kernels.h"
#include "steps/passes.h"
#include "support/errors.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/installation.h"
#include "system/lists.h"
#include "system/run.h"
#include "text/attributes.h"
#include "text/external.h"
#include "text/mentions.h"
#include "text/neon.h"
#include "text/variants.h"

#include <stdio.h>

#define THIS_FILE "%s/falx/sycl/runtime/program/this_file.hpp"
/* What falx-cc reads to compare the passes. */
#define WITH_TYPES "-debug-info-kind=standalone", "-debug-forward-template-params"

typedef struct unit {
    const cxx_options *options;
    cc_words job;
    const char *input; /* of a source that can be read only once, or NULL */
    const char *log;   /* of the last pass whose messages were held back */
    const char *rule;  /* the device's dependencies, or NULL */
    bool was_preprocessed;
    bool has_fewer_headers; /* then a failure may be for lack of one, and is not shown */
    fx_buffer text;
} unit;

typedef enum outcome {
    SUCCEEDED,
    FAILED, /* an error has been shown */
    NEEDS_ALL_HEADERS
} outcome;

static const char **language_of(cc_words job)
{
    return &job.words[job.count - 2];
}

static const char **source_of(cc_words job)
{
    return &job.words[job.count - 1];
}

void cxx_prepare_compile(const cxx_options *options, cc_words *job)
{
    const char *folder = cxx_include_folder();
    /* Naming the system's own folder would put it ahead of the C++ library's. */
    if (!cxx_equal(folder, "/usr/include"))
        cxx_add_options(job, CXX_LIST("-isystem", folder));
    if (!cxx_after(*language_of(*job), "c++"))
        return;
    cxx_insert(job, 2, CXX_LIST("-isystem", CC_FORMAT("%s/falx/opt-in", folder)));
    if (options->is_sycl)
        cxx_insert(job, 2, CXX_LIST("-fsycl-is-host", "-DFALX_SYCL_COMPILER=1"));
}

static bool run_aloud(const unit *self, cc_words command)
{
    return cxx_run(command, (cxx_streams){.input = self->input}) == 0;
}

static bool run_quietly(const unit *self, cc_words command, const char *input)
{
    return cxx_run(command, (cxx_streams){.input = input, .log = self->log}) == 0;
}

/* The source shows a fault better than its preprocessed text does: with macros and true columns.
 * `early` is the host pass if that is running. */
static outcome explain_failure(const unit *self, const cxx_process *early)
{
    if (self->has_fewer_headers) {
        if (early)
            cxx_stop(*early);
        return NEEDS_ALL_HEADERS;
    }
    const char *const *check = CXX_LIST("-fsyntax-only", CXX_NO_KERNELS);
    bool host_is_right =
        early ? cxx_wait(*early) == 0 : run_aloud(self, cxx_host_pass(self->job, check));
    if (early)
        cxx_show_log(early->log);
    if (!host_is_right)
        return FAILED;
    if (!self->was_preprocessed) {
        cc_words again = cxx_host_pass_with_device_macro(self->job, check);
        cxx_add_options(&again, CXX_LIST("-w"));
        if (!cxx_has(again, CXX_LIST("-include-pch")) && !run_aloud(self, again))
            return FAILED;
    }
    cxx_show_log(self->log);
    return FAILED;
}

static void keep_input(unit *self)
{
    if (cxx_is_regular(*source_of(self->job)))
        return;
    fx_buffer source = cxx_read(*source_of(self->job));
    self->input = cxx_save("input", source.data, source.size);
    *source_of(self->job) = "-";
}

static bool preprocess(unit *self)
{
    const char *path = cxx_scratch("device.ii");
    self->rule = cxx_value(self->job, "-dependency-file") ? cxx_scratch("device.d") : NULL;
    cc_words pass = cxx_host_pass_with_device_macro(
        self->job,
        CXX_LIST("-E", "-w", "-o", path, self->rule ? "-dependency-file" : NULL, self->rule));
    if (!run_quietly(self, pass, self->input))
        return false;
    self->text = cxx_read(path);
    return true;
}

/* Preprocessed text has no macros, so it becomes a source that ends in the bundle. */
static void take_preprocessed(unit *self)
{
    fx_buffer host = cxx_read(*source_of(self->job));
    self->was_preprocessed = true;
    self->text = cxx_split_device_text(&host);
    if (self->text.size == 0 &&
        strstr(fx_buffer_text(&host), "extern falx_embedded_bundle this_bundle;"))
        cc_die(CC_EXIT_FAILED,
               "'%s' has no text for the device; preprocess it by falx-c++ -E, without -P",
               *source_of(self->job));
    if (self->text.size > 0) {
        fx_buffer_format(&host, "\n#define FALX_SYCL_HAS_DEVICE_PASS\n#include \"" THIS_FILE "\"\n",
                         cxx_include_folder());
        *language_of(self->job) = "c++";
        cxx_add_options(&self->job, CXX_LIST("-undef", "-Wno-gnu-line-marker"));
    } else if (cxx_is_regular(*source_of(self->job))) {
        return;
    }
    self->input = cxx_save("input", host.data, host.size);
    *source_of(self->job) = "-";
}

/* The host pass has to pass over all attributes that clang does not know, if some are SYCL's. So
 * the device pass, where those are gone, gives that one warning in its place. */
static cc_words device_warnings(cc_words job, cc_words host_flags)
{
    cc_words flags = {0};
    if (host_flags.count == 0 ||
        cxx_has(job, CXX_LIST("-w", "-Wno-unknown-attributes", "-Wno-attributes")))
        CXX_ADD(&flags, "-w", "-Wno-everything");
    else
        CXX_ADD(&flags, "-Wno-everything", "-Wunknown-attributes");
    for (size_t i = 0; i < job.count; i++)
        if (cxx_matches(job.words[i],
                        CXX_LIST("-Werror", "-Wno-error", "-Werror=unknown-attributes",
                                 "-Wno-error=unknown-attributes")))
            cc_words_add(&flags, job.words[i]);
    return flags;
}

static const char *rewrite(unit *self, cc_words *host_flags)
{
    cxx_edits edits = {0};
    cxx_erase_variants(self->text.data);
    cxx_token *tokens = cxx_tokenise(self->text.data);
    cxx_retype_neon_vectors(tokens, &edits);
    cxx_mark_external_functions(tokens, &edits);
    cxx_rewrite_attributes(tokens, &edits, host_flags);
    fx_buffer edited = cxx_apply(&edits, &self->text);
    const char *path = cxx_save("device.ii", edited.data, edited.size);
    fx_buffer_free(&edited);
    cxx_free_tokens(tokens);
    return path;
}

/* From preprocessed text too, as there a token after a macro of several lines is on another line.
 */
static bool describe_host(const unit *self, const char *bitcode)
{
    const char *text = cxx_scratch("host.ii");
    cc_words pass = cxx_host_pass(self->job, CXX_LIST("-E", "-w", CXX_NO_KERNELS, "-o", text));
    if (!run_quietly(self, pass, self->input))
        return false;
    pass = cxx_host_pass_over_text(self->job,
                                   CXX_LIST("-emit-llvm-bc", "-disable-llvm-passes", WITH_TYPES,
                                            "-fdebug-compilation-dir=.", "-w", "-o", bitcode));
    return run_quietly(self, pass, text);
}

static bool has_debug_info(cc_words job)
{
    return cxx_has(job, CXX_LIST("-debug-info-kind=*"));
}

/* For falx-cc. Kernels are optimised unless -O0 was given. */
static cc_words debugging_options(cc_words job)
{
    cc_words options = {0};
    CXX_ADD(&options, has_debug_info(job) ? "-g" : NULL,
            cxx_has(job, CXX_LIST("-O0")) ? "-O0" : NULL);
    return options;
}

/* Also adds to the job what the host pass needs in any case. */
static cc_words plan_device_pass(unit *self, bool may_differ, const char **text)
{
    cc_words host_flags = {0};
    *text = rewrite(self, &host_flags);
    cc_words more = device_warnings(self->job, host_flags);
    CXX_ADD(&more, "-o", cxx_scratch("device.bc"));
    if (may_differ || has_debug_info(self->job))
        CXX_ADD(&more, WITH_TYPES);
    for (size_t i = 0; i < self->job.count && has_debug_info(self->job); i++)
        if (cxx_after(self->job.words[i], "-fdebug-compilation-dir="))
            cc_words_add(&more, self->job.words[i]);
    /* A precompiled header may have the SYCL headers, but not this file's bundle. */
    if (cxx_has(self->job, CXX_LIST("-include-pch")))
        CXX_ADD(&host_flags, "-include", CC_FORMAT(THIS_FILE, cxx_include_folder()));
    cxx_add_options(&self->job, host_flags.words);
    return cxx_device_pass(self->job, self->options->clang, more.words);
}

/* Where the early pass is of no use, the host is compiled again with the kernels as macros. */
static bool finish_host(unit *self, const cxx_process *early, const cxx_kernels *kernels)
{
    if (early && kernels->macros.count > 0) {
        cxx_stop(*early);
    } else if (early && cxx_wait(*early) != 0) {
        cxx_show_log(early->log);
        return false;
    } else if (early && cxx_deliver_early_host(self->job, *early, &kernels->bundle)) {
        return true;
    }
    cxx_define_kernels(&self->job, kernels);
    return run_aloud(self, self->job);
}

static outcome make_code(unit *self, bool may_differ)
{
    bool is_early = cxx_host_can_start_early(self->job) && !cxx_seems_to_share_symbols(&self->text);
    const char *text, *host_bitcode = may_differ ? cxx_scratch("host.bc") : NULL;
    cc_words device_pass = plan_device_pass(self, may_differ, &text);
    cxx_process host = is_early ? cxx_start_early_host(self->job, self->input) : (cxx_process){0};
    const cxx_process *early = is_early ? &host : NULL;

    if (!run_quietly(self, device_pass, text))
        return explain_failure(self, early);
    cxx_show_log(self->log);
    if (may_differ && !describe_host(self, host_bitcode))
        return explain_failure(self, early);

    cxx_kernels kernels = {0};
    const char *targets = cxx_target_list(&self->options->targets, cxx_value(self->job, "-triple"),
                                          cxx_host_code_has_avx512(&self->text));
    if (!cxx_compile_kernels(self->options, cxx_scratch("device.bc"), host_bitcode, targets,
                             debugging_options(self->job), &kernels)) {
        if (early)
            cxx_stop(host);
        return FAILED;
    }
    bool succeeded = finish_host(self, early, &kernels);
    fx_buffer_free(&kernels.bundle);
    return succeeded ? SUCCEEDED : FAILED;
}

static outcome run_host_alone(const unit *self)
{
    return run_aloud(self, self->job) ? SUCCEEDED : FAILED;
}

static bool makes_code(cc_words job)
{
    return cxx_has(job,
                   CXX_LIST("-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-fsyntax-only"));
}

static outcome run_with_device_passes(unit *self)
{
    bool may_differ = cxx_may_differ_from_host(&self->text, self->job);
    /* Only where both passes read the same does the device's show that no header is missing. */
    if (self->has_fewer_headers && may_differ)
        return NEEDS_ALL_HEADERS;
    outcome result = makes_code(self->job) ? make_code(self, may_differ) : run_host_alone(self);
    if (result != SUCCEEDED)
        return result;
    if (may_differ && self->rule) {
        fx_buffer rule = cxx_read(self->rule);
        cxx_append(cxx_value(self->job, "-dependency-file"), rule.data, rule.size);
    }
    if (cxx_has(self->job, CXX_LIST("-E")) &&
        !cxx_has(self->job, CXX_LIST("-P", "-dM", "-frewrite-includes", "-fdirectives-only")))
        cxx_append_device_text(cxx_value(self->job, "-o"), &self->text);
    return SUCCEEDED;
}

static outcome compile_text(unit *self)
{
    outcome result = cxx_is_sycl(&self->text) ? run_with_device_passes(self) : run_host_alone(self);
    fx_buffer_free(&self->text);
    return result;
}

static void name_missing_package(const unit *self)
{
    fx_buffer log = cxx_read(self->log);
    if (strstr(fx_buffer_text(&log), "'omp.h' file not found"))
        fputs("falx-c++: note: for <omp.h>, install libomp-22-dev\n", stderr);
    fx_buffer_free(&log);
}

/* With the fewer headers, and if the program seems to lack just one, with that too. */
static bool preprocess_with_fewer_headers(unit *self)
{
    self->has_fewer_headers = true;
    cxx_add_options(&self->job, CXX_LIST("-DFALX_SYCL_FEWER_HEADERS"));
    if (!preprocess(self))
        return false;
    cc_words lacked =
        cxx_is_sycl(&self->text) ? cxx_guess_lacked_headers(&self->text) : (cc_words){0};
    if (lacked.count == 0)
        return true;
    fx_buffer_free(&self->text);
    cxx_add_options(&self->job,
                    CXX_LIST(CC_FORMAT("-DFALX_SYCL_LACKED_HEADER=<%s>", lacked.words[0])));
    return lacked.count == 1 && preprocess(self);
}

static outcome compile_source(unit self, bool with_fewer_headers)
{
    if (with_fewer_headers ? preprocess_with_fewer_headers(&self) : preprocess(&self))
        return compile_text(&self);
    outcome result = explain_failure(&self, NULL);
    if (result == FAILED)
        name_missing_package(&self);
    return result;
}

bool cxx_compile(const cxx_options *options, cc_words job)
{
    unit self = {options, job, .log = cxx_scratch("log")};
    if (!options->is_sycl || (!makes_code(job) && !cxx_has(job, CXX_LIST("-E", "-Eonly"))))
        return run_aloud(&self, job);
    if (cxx_equal(*language_of(job), "c++-cpp-output"))
        take_preprocessed(&self);
    if (self.was_preprocessed || !cxx_equal(*language_of(job), "c++"))
        return compile_text(&self) == SUCCEEDED;

    keep_input(&self);
    bool tries_fewer = makes_code(job) && !cxx_has(job, CXX_LIST("-include-pch"));
    outcome result = compile_source(self, tries_fewer);
    return (result == NEEDS_ALL_HEADERS ? compile_source(self, false) : result) == SUCCEEDED;
}
