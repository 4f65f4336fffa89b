#include "request.h"

#include "embed.h"
#include "support/errors.h"
#include "support/memory.h"
#include "target/targets.h"

#include "base/data/guess.h"
#include "base/data/words.h"
#include "base/system/file.h"
#include "image/cpu_features.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: falx-cc FILE.cl [--target T[,T...]] [build options] -o FILE.falx\n"
    "\n"
    "Compiles OpenCL C 1.2, 2.0 or 3.0 into a bundle that runs where there is no compiler.\n"
    "FILE may be - for standard input or output. For SYCL programs, use falx-c++.\n"
    "\n"
    "  --target T[,T...]   default: cpu,ptx\n"
    "                        cpu          this host's processor\n"
    "                        x86-64       any x86-64 processor\n"
    "                        x86-64-v2    with SSE4.2\n"
    "                        x86-64-v3    with AVX2\n"
    "                        x86-64-v4    with AVX-512\n"
    "                        aarch64      any 64-bit Arm processor\n"
    "                        aarch64-v8.1 with atomic instructions, as from Graviton2 on\n"
    "                        ptx          NVIDIA GPUs from Pascal on\n"
    "                        gfx942, ...  that AMD GPU, for hip\n"
    "                        spirv        level_zero, and OpenCL drivers that take SPIR-V\n"
    "                        opencl       any OpenCL driver; this stores the source\n"
    "  -D NAME[=VALUE], -U NAME, -I FOLDER, -cl-..., -w, -W...\n"
    "                      OpenCL's build options; -cl-std=CL3.0 turns on all extensions, which\n"
    "                      otherwise are on only for a source that needs them\n"
    "  -g                  keeps lines for debuggers and profilers, and lets the bundle be "
    "checked\n"
    "  -O0                 with -g: also keeps variables, on the CPU\n"
    "  --options \"...\"     build options as one text\n"
    "  --vectorise WHEN    across work-items, on the CPU: auto (where it pays), always or never\n"
    "  --explain           says what was vectorised, and why the rest was not\n"
    "  --embed NAME        write a C header that has the bundle as the array NAME\n"
    "  --depfile FILE      also write a Makefile rule with the files that were read\n"
    "  --help, --version\n"
    "\n"
    "Example:\n"
    "  falx-cc blur.cl --target x86-64-v3,ptx -DRADIUS=4 -o blur.falx\n";

#define BAD_USAGE(format, ...)                                                                     \
    cc_die(CC_EXIT_BAD_INPUT, format "; see `falx-cc --help`", __VA_ARGS__)

static void parse_targets(const char *text, cc_words *targets)
{
    char *rest = CC_FORMAT("%s", text);
    for (const char *name; (name = strsep(&rest, ","));) {
        name += strspn(name, " ");
        if (!cc_is_target(name)) {
            fx_guess guess = {name};
            fx_guess_offer_all(&guess, cc_target_names);
            BAD_USAGE(
                "'%s' is not a target%s; use cpu, x86-64, x86-64-v2 to -v4, aarch64, ptx, spirv, "
                "opencl or an AMD GPU such as gfx90a",
                name, guess.hint);
        }
        if (targets->count == 0 || !cc_is_listed(name, targets->words))
            cc_words_add(targets, name);
    }
}

static void parse_option_text(const char *text, cc_words *for_clang)
{
    const char **words;
    size_t count;
    cc_require(fx_split_words(&cc_arena, text, 0, &words, &count), CC_EXIT_BAD_INPUT);
    for (size_t at = 0; at < count; at++)
        if (!cc_take_build_option(words, count, &at, for_clang))
            cc_die(
                CC_EXIT_BAD_INPUT,
                "'%s' is not an OpenCL build option; use -D, -U, -I, -cl-..., -g, -O0, -w or -W...",
                words[at]);
}

static cc_vectorise parse_vectorise(const char *text)
{
    static const char *const names[] = {[CC_VECTORISE_AUTO] = "auto",
                                        [CC_VECTORISE_ALWAYS] = "always",
                                        [CC_VECTORISE_NEVER] = "never"};
    for (size_t i = 0; i < FX_COUNT(names); i++)
        if (strcmp(text, names[i]) == 0)
            return (cc_vectorise)i;
    BAD_USAGE("--vectorise takes auto, always or never, not '%s'", text);
}

/* The value of "--name VALUE" or "--name=VALUE" at words[*at], or NULL for any other word. Like
 * argv, `words` ends in NULL. */
static const char *take_value(const char *const *words, size_t *at, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(words[*at], name, length) != 0)
        return NULL;
    if (words[*at][length] != '\0')
        return words[*at][length] == '=' ? words[*at] + length + 1 : NULL;
    if (!words[++*at])
        BAD_USAGE("%s needs a value", name);
    return words[*at];
}

static void parse_option(const char *const *words, size_t count, size_t *at, cc_request *into)
{
    const char *word = words[*at], *value;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "--version") == 0) {
        fputs(word[2] == 'v' ? CC_FORMAT("falx-cc %s\n", falx_version()) : help, stdout);
        _exit(fflush(stdout) == 0 ? 0 : CC_EXIT_FAILED);
    } else if (strcmp(word, "--list-inputs") == 0) {
        into->lists_inputs = true;
    } else if ((value = take_value(words, at, "--checks"))) {
        into->source.debugging.checks = strcmp(value, "on") == 0;
    } else if ((value = take_value(words, at, "--cpu-features"))) {
        into->cpu.features = strtoull(value, NULL, 16);
    } else if (strcmp(word, "--module") == 0) {
        into->is_module = true;
    } else if (strcmp(word, "--explain") == 0) {
        into->cpu.explains = true;
    } else if ((value = take_value(words, at, "--vectorise"))) {
        into->cpu.vectorise = parse_vectorise(value);
    } else if ((value = take_value(words, at, "-o"))) {
        into->output = value;
    } else if ((value = take_value(words, at, "--embed"))) {
        into->array_name = value;
    } else if ((value = take_value(words, at, "--depfile"))) {
        into->depfile = value;
    } else if ((value = take_value(words, at, "--host"))) {
        into->host_module = value;
    } else if ((value = take_value(words, at, "--link"))) {
        cc_words_add(&into->linked, value);
    } else if ((value = take_value(words, at, "--for-link"))) {
        into->for_link = CC_FORMAT("%s.bc", value);
        into->symbols = CC_FORMAT("%s.symbols", value);
    } else if ((value = take_value(words, at, "--target"))) {
        parse_targets(value, &into->targets);
    } else if ((value = take_value(words, at, "--options"))) {
        parse_option_text(value, &into->source.options);
    } else if (!cc_take_build_option(words, count, at, &into->source.options)) {
        fx_guess guess = {CC_FORMAT("%.*s", (int)strcspn(word, "="), word)};
        fx_guess_offer_all(&guess, (const char *const[]){"--target", "--options", "--vectorise",
                                                         "--explain", "--embed", "--depfile",
                                                         "--help", "--version", NULL});
        BAD_USAGE("unknown option '%s'%s", word, guess.hint);
    }
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

cc_request cc_parse_command_line(const char *const *words, size_t count)
{
    cc_request parsed = {.cpu.features = fx_cpu_features_of_host()};
    bool options_ended = false;
    for (size_t at = 1; at < count; at++) {
        const char *word = words[at];
        if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!options_ended && word[0] == '-' && word[1] != '\0')
            parse_option(words, count, &at, &parsed);
        else if (parsed.source.path)
            BAD_USAGE("'%s' is a second source file after '%s'", word, parsed.source.path);
        else
            parsed.source.path = word;
    }
    if (!parsed.source.path || !parsed.output)
        BAD_USAGE("%s is missing", parsed.source.path ? "-o FILE.falx" : "the source file");
    if (is_same_file(parsed.source.path, parsed.output) ||
        (parsed.depfile && is_same_file(parsed.source.path, parsed.depfile)))
        BAD_USAGE("the output would overwrite its source '%s'", parsed.source.path);
    if (parsed.array_name && !cc_is_identifier(parsed.array_name))
        BAD_USAGE("--embed '%s': give a name for a C array", parsed.array_name);
    parsed.is_module |= fx_path_has_extension(parsed.source.path, ".bc");
    if (!parsed.is_module && (parsed.host_module || parsed.for_link || parsed.linked.count > 0))
        BAD_USAGE("'%s' is OpenCL C, and --host, --link and --for-link are for SYCL modules",
                  parsed.source.path);
    if (parsed.is_module && parsed.depfile)
        BAD_USAGE("'%s' is a SYCL module, and --depfile is for OpenCL C", parsed.source.path);
    bool checks = parsed.source.debugging.checks;
    parsed.source.debugging = cc_take_debugging(&parsed.source.options);
    parsed.source.debugging.checks = checks;
    if (parsed.targets.count == 0)
        parse_targets("cpu,ptx", &parsed.targets);
    return parsed;
}
