#include "steps/passes.h"

#include "support/memory.h"
#include "system/lists.h"

enum {
    INPUT_WORDS = 3 /* -x LANGUAGE FILE */
};

static const char *const text_input[] = {"-x", "c++-cpp-output", "-", NULL};
static const char *const already_in_text[] = {"-include", "-include-pch", "-imacros", NULL};
static const char *const with_long_pointers[] = {"ld64b", "st64b",  "st64bv", "st64bv0",
                                                 "rndr",  "rndrrs", NULL};

// clang-format off
/* What a job does, writes and prints. */
static const char *const outputs[] = {
    "-emit-obj", "-emit-llvm", "-emit-llvm-bc", "-S", "-E", "-Eonly", "-fsyntax-only", "-v", "-H",
    "-P", "-C", "-CC", "-dD", "-dI", "-dM", "-fuse-line-directives", "-fminimize-whitespace",
    "-fkeep-system-includes", "-fdirectives-only", "-frewrite-includes", "-ftime-*", "-stats-file=*",
    "-flto*", "-fcoverage-mapping", "-fprofile-instrument*", "-coverage-*", "-fembed-bitcode*",
    NULL};
static const char *const outputs_with_values[] = {
    "-o", "-dependency-file", "-serialize-diagnostic-file", "-header-include-file",
    "-split-dwarf-file", "-split-dwarf-output", "-opt-record-file", "-stack-usage-file", NULL};

static const char *const of_language[] = {
    "-std=*", "-fgnuc-version=*", "-fgnu-keywords", "-fno-gnu-keywords", "-fms-*", "-fdeclspec",
    "-fcxx-exceptions", "-fexceptions", "-fno-rtti", "-fchar8_t", "-fno-char8_t", "-fblocks",
    "-fsized-deallocation", "-fno-sized-deallocation", "-faligned-allocation", "-fenable-matrix",
    "-fno-aligned-allocation", "-fno-access-control", "-fno-operator-names", "-fcoroutines",
    "-fdelayed-template-parsing", "-flax-vector-conversions=*", "-fno-elide-constructors",
    "-fexperimental-*", "-fconstexpr-*", "-ftemplate-*", "-fbracket-depth=*", "-foperator-arrow-*",
    /* Layouts */
    "-fno-signed-char", "-fpack-struct=*", "-fwchar-type=*", "-fsigned-wchar",
    "-fno-signed-wchar", "-mms-bitfields", "-fclang-abi-compat=*", "-fmax-type-align=*",
    "-mlong-double-64",
    /* Arithmetic */
    "-relaxed-aliasing", "-fwrapv", "-fwrapv-pointer", "-fno-delete-null-pointer-checks",
    "-ffast-math", "-ffinite-math-only", "-funsafe-math-optimizations", "-menable-no-*",
    "-fapprox-func", "-fno-signed-zeros", "-mreassociate", "-freciprocal-math", "-fprotect-parens",
    "-fdenormal-fp-math*", "-complex-range=basic",
    /* Paths and messages */
    "-fdebug-prefix-map=*", "-fmacro-prefix-map=*", "-fcolor-diagnostics", "-fno-caret-diagnostics",
    "-fno-show-column", NULL};

/* Only NVPTX's ABI passes everything as it is. falx-cc optimises, and needs lines for messages.
 * XCOFF has no COMDATs, with which clang lists constructors in a form that LLVM cannot read.
 * All work-items pass a variable to a broadcast, though often only one has given it a value.
 * Arm's headers pass __fp16. */
static const char *const for_device[] = {
    "-cc1", "-triple", "nvptx64-nvidia-cuda-xcoff", "-fsycl-is-device", "-O2", "-disable-llvm-passes",
    "-mlong-double-128", "-complex-range=improved", "-fno-builtin-printf", "-emit-llvm-bc",
    "-debug-info-kind=line-tables-only", "-fdebug-compilation-dir=.", "-discard-value-names",
    "-disable-free", "-ferror-limit", "19", "-no-enable-noundef-analysis",
    "-fnative-half-arguments-and-returns", NULL};
// clang-format on

void cxx_add_options(cc_words *job, const char *const *options)
{
    cxx_insert(job, job->count - INPUT_WORDS, options);
}

static cc_words derive(cc_words job, const char *const *more, const char *const *input)
{
    cc_words pass = {0};
    for (size_t i = 0; i < job.count - INPUT_WORDS; i++) {
        if (cc_is_listed(job.words[i], outputs_with_values) ||
            (input == text_input && cc_is_listed(job.words[i], already_in_text)))
            i++;
        else if (!cxx_matches(job.words[i], outputs))
            cc_words_add(&pass, job.words[i]);
    }
    cxx_add_all(&pass, more);
    cxx_add_all(&pass, input);
    return pass;
}

cc_words cxx_host_pass(cc_words job, const char *const *more)
{
    return derive(job, more, job.words + job.count - INPUT_WORDS);
}

cc_words cxx_host_pass_over_text(cc_words job, const char *const *more)
{
    return derive(job, more, text_input);
}

cc_words cxx_host_pass_with_device_macro(cc_words job, const char *const *more)
{
    cc_words pass = cxx_host_pass(job, more);
    /* The other two keep the standard headers from calling into their libraries. */
    cxx_add_options(&pass, CXX_LIST("-D" CXX_DEVICE_MACRO "=1", "-D_GLIBCXX_USE_C99_COMPLEX=0",
                                    "-U_FORTIFY_SOURCE"));
    /* In the device pass these would take `long long *`, and <arm_acle.h> gives them `long *`. */
    if (cxx_after(cxx_value(job, "-triple"), "aarch64"))
        for (const char *const *name = with_long_pointers; *name; name++)
            cxx_add_options(&pass, CXX_LIST(CC_FORMAT("-D__builtin_arm_%s(...)=0", *name)));
    return pass;
}

/* Unless the user has chosen, products and sums fuse across statements, as with nvcc and icpx. */
static const char *contraction(cc_words job, cc_words user)
{
    size_t chosen = cxx_find(job, CXX_LIST("-ffp-contract=*"));
    return chosen < job.count && cxx_has(user, CXX_LIST("-ffp-contract=*", "-ffp-model=*"))
               ? job.words[chosen]
               : "-ffp-contract=fast-honor-pragmas";
}

cc_words cxx_device_pass(cc_words job, cc_words user, const char *const *more)
{
    cc_words pass = {0};
    cc_words_add(&pass, job.words[0]);
    cxx_add_all(&pass, for_device);
    CXX_ADD(&pass, "-aux-triple", cxx_value(job, "-triple"), contraction(job, user));
    for (size_t i = 0; i < job.count - INPUT_WORDS; i++)
        if (cxx_matches(job.words[i], of_language))
            cc_words_add(&pass, job.words[i]);
    cxx_add_all(&pass, more);
    cxx_add_all(&pass, text_input);
    return pass;
}
