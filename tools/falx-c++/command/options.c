#include "command/options.h"

#include "support/errors.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/installation.h"
#include "system/lists.h"

#include "base/data/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: falx-c++ [options] FILE...\n"
    "\n"
    "Compiles and links SYCL programs, in place of `icpx -fsycl` or `clang++ -fsycl`.\n"
    "It takes the options of clang++ 22, and these:\n"
    "\n"
    "  -fsycl-targets=T[,T...]  default: ptx, and x86-64-v3 or aarch64-v8.1; there is always a "
    "CPU\n"
    "                        x86-64, x86-64-v2 to -v4, aarch64, aarch64-v8.1\n"
    "                        cpu          this host's processor\n"
    "                        ptx          NVIDIA GPUs from Pascal on\n"
    "                        gfx942, ...  that AMD GPU\n"
    "                        spirv        level_zero, and OpenCL drivers that take SPIR-V\n"
    "                        or DPC++'s names, such as nvptx64-nvidia-cuda and spir64\n"
    "  -fsycl, -fno-sycl     whether to compile kernels for devices; the default is to\n"
    "  --vectorise=WHEN      across work-items, on the CPU: auto (where it pays), always or never\n"
    "  --explain             says what was vectorised, and why the rest was not\n"
    "  --help, --version\n"
    "\n"
    "Example:\n"
    "  falx-c++ -O2 app.cpp -fsycl-targets=ptx,gfx942 -o app\n";

enum {
    DEEPEST_RESPONSE_FILE = 32
};

// clang-format off
/* The next word is a value, whatever it looks like. */
static const char *const with_values[] = {
    "-o", "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-mllvm", "-MF", "-MT", "-MQ",
    NULL};

/* They tune what falx does not have, or find what it does not need. */
static const char *const ignored[] = {
    "-fsycl-*", "-fno-sycl-*", "-sycl-std=2020", "-Xs*", "--gcc-toolchain=", "--cuda-path=*",
    "--rocm-path=*", "--rocm-device-lib-path=*", "-nogpulib", "-nocudalib", "-nolibsycl", "-lsycl",
    "--offload-compress", "--offload-new-driver", "-fgpu-*", "-fno-gpu-*", "-fcuda-*", "-fno-cuda-*",
    "-ftarget-*", "-foffload-fp32-*", "-fno-offload-fp32-*", "-fpreview-breaking-changes",
    "-fimf-*", "-fp-speculation=*", "-qopt-*", "-qno-opt-*", "-diag-*", "-static-intel",
    "-shared-intel", "-ipo", "-no-ipo", "-ftz", "-no-ftz", "-fma", "-axCORE*", "-Wno-sycl-*",
    "-Wsycl-*", "-Rno-debug-disables-optimization", NULL};

static const struct {
    const char *pattern, *instead;
} refused[] = {
    {"-fsycl-device-only", "the object file has the kernels' code"},
    {"-fsycl-link*", "link the objects with falx-c++, and leave this step out"},
    {"-fsycl-host-compiler*", "only clang lays out a closure as the kernel expects it"},
    {"-fsycl-add-targets=*", "name the targets with -fsycl-targets="},
    {"-fsycl-default-sub-group-size*", "give kernels [[sycl::reqd_sub_group_size(N)]]"}};

static const struct {
    const char *icpx, *clang;
} synonyms[] = {
    {"-qopenmp", "-fopenmp"}, {"-fiopenmp", "-fopenmp"}, {"-qno-openmp", "-fno-openmp"},
    {"-qopenmp-simd", "-fopenmp-simd"}, {"-fiopenmp-simd", "-fopenmp-simd"},
    {"-xHost", "-march=native"}, {"-xHOST", "-march=native"}, {"-xhost", "-march=native"},
    {"-xSSE4.2", "-march=x86-64-v2"}, {"-xAVX", "-mavx"}, {"-xCORE-AVX2", "-march=x86-64-v3"},
    {"-xCORE-AVX512", "-march=skylake-avx512"}, {"-xCOMMON-AVX512", "-march=x86-64-v4"},
    {"-no-fma", "-ffp-contract=off"},
    {"-fp-model=precise", "-ffp-model=precise"}, {"-fp-model=source", "-ffp-model=precise"},
    {"-fp-model=strict", "-ffp-model=strict"}, {"-fp-model=consistent", "-ffp-contract=off"},
    {"-fp-model=fast", "-ffp-model=fast"}, {"-fp-model=fast=1", "-ffp-model=fast"},
    {"-fp-model=fast=2", "-ffp-model=aggressive"}};
// clang-format on

static const char *const *split(const char *text, const char *origin)
{
    const char **words;
    size_t count;
    if (fx_split_words(&cc_arena, text, 0, &words, &count) != FALX_OK)
        cc_die(CC_EXIT_FAILED, "'%s' has a quote that is not closed", origin);
    return words;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
static void expand(const char *const *words, int depth, cc_words *into)
{
    for (; *words; words++) {
        if (**words != '@' || access(*words + 1, F_OK) != 0) {
            cc_words_add(into, *words);
            continue;
        }
        if (depth == DEEPEST_RESPONSE_FILE)
            cc_die(CC_EXIT_FAILED, "the response file '%s' names itself", *words + 1);
        fx_buffer text = cxx_read(*words + 1);
        expand(split(fx_buffer_text(&text), *words), depth + 1, into);
        fx_buffer_free(&text);
    }
}

cc_words cxx_expand_response_files(const char *const *words)
{
    cc_words expanded = {0};
    expand(words, 0, &expanded);
    return expanded;
}

static const char *architectures_in(const char *word)
{
    bool names_some = cxx_matches(word, CXX_LIST("--offload-arch=*", "--cuda-gpu-arch=*"));
    return names_some ? strchr(word, '=') + 1 : NULL;
}

/* Of the options for DPC++'s own passes, only a GPU's name matters. */
static void take_passed_options(const char *option, const char *text, cxx_options *options)
{
    for (const char *const *word = split(text, option); *word; word++) {
        if (architectures_in(*word))
            cxx_add_targets(&options->targets, architectures_in(*word));
        else if (cxx_after(option, "-Xsycl-target-frontend") &&
                 cxx_matches(*word, CXX_LIST("-D*", "-U*", "-I*", "-include")))
            cc_die(CC_EXIT_FAILED,
                   "%s %s: host and device have the same macros and headers; give "
                   "the option to both",
                   option, *word);
    }
}

static void take_word(const char *word, cxx_options *options)
{
    for (size_t i = 0; i < FX_COUNT(refused); i++)
        if (cxx_matches(word, CXX_LIST(refused[i].pattern)) && !cxx_after(word, "-fsycl-link-huge"))
            cc_die(CC_EXIT_FAILED, "%s is not supported; %s", word, refused[i].instead);
    for (size_t i = 0; i < FX_COUNT(synonyms); i++)
        if (cxx_equal(word, synonyms[i].icpx))
            word = synonyms[i].clang;

    const char *value;
    if (cxx_equal(word, "--help")) {
        fputs(help, stdout);
        _exit(fflush(stdout) == 0 ? 0 : CC_EXIT_FAILED);
    } else if (cxx_matches(word, CXX_LIST("-fsycl", "-fno-sycl"))) {
        options->is_sycl = cxx_equal(word, "-fsycl");
    } else if (cxx_equal(word, "-###")) {
        options->only_prints = true;
    } else if (cxx_matches(word, CXX_LIST("--explain", "--vectorise=*"))) {
        cc_words_add(&options->for_falx_cc, word);
    } else if ((value = cxx_after(word, "-fsycl-targets=")) || (value = architectures_in(word))) {
        cxx_add_targets(&options->targets, value);
    } else if ((value = cxx_after(word, "--gcc-toolchain=")) && *value &&
               access(value, F_OK) != 0) {
        /* Makefiles keep their authors' paths, and clang would then find no C++ library. */
        fprintf(stderr, "%s: warning: '%s' does not exist, so --gcc-toolchain is ignored\n",
                cc_program_name, value);
    } else if (!cxx_matches(word, ignored)) {
        cc_words_add(&options->clang, word);
    }
}

/* clang's driver cannot see the terminal, as its output is read. */
static bool wants_colour(void)
{
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && terminal && !cxx_equal(terminal, "dumb") &&
           !(refusal && *refusal);
}

cxx_options cxx_parse_options(const char *const *words)
{
    cxx_options options = {.is_sycl = true};
    CXX_ADD(&options.clang, cxx_clang(), wants_colour() ? "-fcolor-diagnostics" : NULL);
    for (words = cxx_expand_response_files(words).words; words && *words; words++) {
        const char *word = *words;
        bool is_passed_on = cxx_matches(word, CXX_LIST("-Xs", "-Xsycl-target-*"));
        if (!is_passed_on && !cxx_equal(word, "-fp-model") && !cc_is_listed(word, with_values)) {
            take_word(word, &options);
            continue;
        }
        if (!*++words)
            cc_die(CC_EXIT_FAILED, "%s needs a value", word);
        if (is_passed_on)
            take_passed_options(word, *words, &options);
        else if (cxx_equal(word, "-fp-model"))
            take_word(CC_FORMAT("%s=%s", word, *words), &options);
        else
            CXX_ADD(&options.clang, word, *words);
    }
    cxx_check_targets(&options.targets);
    return options;
}
