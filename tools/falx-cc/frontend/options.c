/* OpenCL's build options. */
#include "frontend/frontend.h"

#include "support/errors.h"
#include "support/memory.h"

#include <string.h>

static bool starts_with(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static const char *const levels[] = {"-cl-opt-disable", "-O0", "-O1", "-O2", "-O3", NULL};

cc_debugging cc_take_debugging(cc_words *options)
{
    bool has_lines = false, is_unoptimised = false;
    cc_words rest = {0};
    for (size_t i = 0; i < options->count; i++) {
        const char *word = options->words[i];
        if (strcmp(word, "-g") == 0)
            has_lines = true;
        else if (cc_is_listed(word, levels))
            is_unoptimised = strcmp(word, "-O0") == 0;
        else
            cc_words_add(&rest, word);
    }
    *options = rest;
    return (cc_debugging){has_lines, has_lines && is_unoptimised};
}

bool cc_take_build_option(const char *const *words, size_t count, size_t *at, cc_words *for_clang)
{
    static const char *const passed_on[] = {"-cl-std=CL1.0",
                                            "-cl-std=CL1.1",
                                            "-cl-std=CL1.2",
                                            "-cl-std=CL2.0",
                                            "-cl-std=CL3.0",
                                            "-cl-single-precision-constant",
                                            "-cl-fp32-correctly-rounded-divide-sqrt",
                                            "-cl-mad-enable",
                                            "-cl-no-signed-zeros",
                                            "-cl-unsafe-math-optimizations",
                                            "-cl-finite-math-only",
                                            "-cl-fast-relaxed-math",
                                            "-w",
                                            NULL};
    /* Hints that OpenCL lets a compiler ignore. */
    static const char *const ignored[] = {"-cl-denorms-are-zero", "-cl-kernel-arg-info",
                                          "-cl-strict-aliasing",  "-cl-uniform-work-group-size",
                                          "-cl-no-subgroup-ifp",  NULL};
    const char *word = words[*at];
    if (starts_with(word, "-D") || starts_with(word, "-U") || starts_with(word, "-I")) {
        /* Joined, so that clang cannot take the value for an option or a response file. */
        *at += word[2] == '\0';
        if (*at == count || *words[*at] == '\0')
            cc_die(CC_EXIT_BAD_INPUT, "the build option %s needs a value", word);
        cc_words_add(for_clang, word[2] ? word : CC_FORMAT("%s%s", word, words[*at]));
        return true;
    }
    /* With a comma, -W hands any option to another tool. */
    if (cc_is_listed(word, passed_on) || (starts_with(word, "-W") && !strchr(word, ','))) {
        cc_words_add(for_clang, word);
        return true;
    }
    if (cc_is_listed(word, levels) || strcmp(word, "-g") == 0) {
        cc_words_add(for_clang, word[1] == 'c' ? "-O0" : word);
        return true;
    }
    if (starts_with(word, "-cl-std="))
        cc_die(CC_EXIT_BAD_INPUT,
               "%s is not supported; falx compiles CL1.0 to CL1.2, CL2.0 and CL3.0", word);
    return cc_is_listed(word, ignored);
}
