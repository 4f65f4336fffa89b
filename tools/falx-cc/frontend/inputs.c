/* Lists what a build depended on, for the library's cache and for build tools. */
#include "frontend/frontend.h"

#include "support/errors.h"
#include "support/installation.h"
#include "support/memory.h"
#include "support/output.h"
#include "support/tool.h"

#include "base/support/tuning.h"
#include "base/system/file.h"
#include "base/system/inputs.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* clang writes a Makefile rule: "x: a.cl a\ b.h \" and so on. */
static cc_words read_rule(const cc_source *source)
{
    fx_buffer rule = {0}, name = {0};
    cc_words files = {0};
    cc_require(fx_file_read(source->rule_path, FX_MAX_SOURCE_BYTES, &rule), CC_EXIT_FAILED);
    const char *at = strchr(rule.data, ':');
    for (at = at ? at + 1 : ""; *at; at++) {
        bool is_escape =
            (*at == '\\' && at[1] && strchr(" #", at[1])) || (*at == '$' && at[1] == '$');
        at += is_escape;
        if (is_escape || !(*at == ' ' || *at == '\n' || (*at == '\\' && at[1] == '\n'))) {
            fx_buffer_append(&name, at, 1);
        } else if (name.size > 0) {
            if (strcmp(name.data, source->prelude_path) != 0)
                cc_words_add(&files, CC_FORMAT("%s", name.data));
            name.size = 0;
        }
    }
    return files;
}

static void add_to_rule(fx_buffer *rule, const char *path)
{
    for (; *path; path++)
        fx_buffer_format(rule, *path == '$' ? "$%c" : strchr(" #", *path) ? "\\%c" : "%c", *path);
}

/* The paths are absolute, as a build tool reads the rule from another folder. */
void cc_write_rule(const cc_source *source, const char *output, const char *path)
{
    fx_buffer rule = {0};
    cc_words files = read_rule(source);
    const char *folder = cc_allocated(getcwd(NULL, 0));
    add_to_rule(&rule, output);
    fx_buffer_format(&rule, ":");
    for (size_t i = 0; i < files.count; i++) {
        fx_buffer_format(&rule, " \\\n  ");
        add_to_rule(&rule, *files.words[i] == '/' ? "" : CC_FORMAT("%s/", folder));
        add_to_rule(&rule, files.words[i]);
    }
    fx_buffer_format(&rule, "\n");
    cc_allocated(rule.failed ? NULL : rule.data);
    cc_write_output(path, &rule);
}

/* With these the result depends on more than the files that were read. */
static bool is_repeatable(const char *text)
{
    static const char *const words[] = {"__has_include", "__has_embed", "__DATE__", "__TIME"};
    for (size_t i = 0; i < FX_COUNT(words); i++)
        if (strstr(text, words[i]))
            return false;
    return true;
}

/* Called after its digest was taken, so that the digest is of what clang read. */
static bool has_stood_still(const char *path, struct timespec since)
{
    fx_buffer text = {0};
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           (file.st_ctim.tv_sec != since.tv_sec ? file.st_ctim.tv_sec < since.tv_sec
                                                : file.st_ctim.tv_nsec < since.tv_nsec) &&
           fx_file_read(path, FX_MAX_SOURCE_BYTES, &text) == FALX_OK && is_repeatable(text.data);
}

static void add_once(cc_words *list, const char *word)
{
    if (list->count == 0 || !cc_is_listed(word, list->words))
        cc_words_add(list, word);
}

/* A file of the same name that appears in another of the searched folders may come first. */
static cc_words list_rivals(const cc_source *source, const cc_words *files)
{
    cc_words folders = {0}, rivals = {0};
    add_once(&folders, "");
    for (size_t i = 0; i < source->options.count; i++)
        if (strncmp(source->options.words[i], "-I", 2) == 0)
            add_once(&folders, CC_FORMAT("%s/", source->options.words[i] + 2));
    /* clang searches these too. An empty entry is the current folder. */
    char *path = CC_FORMAT("%s", getenv("CPATH") ? getenv("CPATH") : "");
    for (const char *folder; (folder = strtok_r(path, ":", &path));)
        add_once(&folders, CC_FORMAT("%s/", folder));
    for (size_t i = 0; i < files->count; i++) {
        const char *slash = strrchr(files->words[i], '/');
        if (slash)
            add_once(&folders,
                     CC_FORMAT("%.*s", (int)(slash + 1 - files->words[i]), files->words[i]));
    }
    /* The name in the directive is some tail of the path. The source itself was not searched for.
     */
    for (size_t i = strcmp(source->path, "-") != 0; i < files->count; i++)
        for (const char *tail = files->words[i]; tail; tail = strchr(tail + 1, '/'))
            for (size_t f = 0; f < folders.count; f++)
                add_once(&rivals, CC_FORMAT("%s%s", folders.words[f], tail + (*tail == '/')));
    return rivals;
}

void cc_watch_inputs(cc_source *source)
{
    source->rule_path = cc_file_for_tool("", 0);
    /* The clock that dates files. */
    clock_gettime(CLOCK_REALTIME_COARSE, &source->read_from);
}

void cc_list_inputs(const cc_source *source, fx_buffer *output)
{
    fx_buffer inputs = {0};
    cc_words files = read_rule(source), rivals = list_rivals(source, &files);
    /* A SYCL module has no text. */
    bool may_be_kept = !source->text.data || is_repeatable(source->text.data);
    for (size_t i = 0; i < source->options.count; i++)
        may_be_kept &= is_repeatable(source->options.words[i]);
    for (size_t i = 0; i < files.count; i++) {
        fx_inputs_add(&inputs, FX_INPUT_CONTENTS, files.words[i]);
        may_be_kept &= has_stood_still(files.words[i], source->read_from);
    }
    for (size_t i = 0; i < rivals.count; i++) {
        struct stat file;
        if (stat(rivals.words[i], &file) != 0)
            fx_inputs_add(&inputs, FX_INPUT_CONTENTS, rivals.words[i]);
    }
    Dl_info llvm = {""};
    dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &llvm);
    const char *const tools[] = {cc_find_llvm_program(cc_clang.name),
                                 cc_find_llvm_program(cc_lld.name), llvm.dli_fname, cc_own_path()};
    for (size_t i = 0; i < FX_COUNT(tools); i++)
        if (tools[i])
            fx_inputs_add(&inputs, FX_INPUT_TOOL, tools[i]);
    if (may_be_kept && !inputs.failed)
        fx_buffer_append(output, inputs.data, inputs.size);
    cc_allocated(output->failed ? NULL : output->data);
}
