/* Runs clang. Its bitcode is made for NVPTX, whatever the target: that ABI passes vectors and
 * structs as they are, and libclc's target-neutral library is built with it. */
#include "frontend/frontend.h"

#include "builtins/embedded.h"
#include "ir/ir.h"
#include "ir/names.h"
#include "support/errors.h"
#include "support/installation.h"
#include "support/memory.h"
#include "support/tool.h"

#include "base/support/tuning.h"
#include "base/system/file.h"
#include "base/system/process.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CC_EMBED(prelude, "prelude.cl");

/* The prelude's, for a source that defines a printf of its own. */
#define OVERLOADABLE_PRINTF "_Z6printf"

static bool defines_printf(const char *text)
{
    for (const char *at = text; (at = strstr(at, "void"));) {
        for (at += strlen("void"); isspace((unsigned char)*at);)
            at++;
        size_t length = strlen("printf");
        if (strncmp(at, "printf", length) == 0 &&
            at[length + strspn(at + length, " \t\r\n")] == '(')
            return true;
    }
    return false;
}

void cc_read_source(cc_source *source)
{
    bool is_stdin = strcmp(source->path, "-") == 0;
    cc_source_name = is_stdin ? "<stdin>" : source->path;
    cc_require(is_stdin ? fx_file_read_descriptor(STDIN_FILENO, cc_source_name, FX_MAX_SOURCE_BYTES,
                                                  &source->text)
                        : fx_file_read(source->path, FX_MAX_SOURCE_BYTES, &source->text),
               CC_EXIT_BAD_INPUT);
    if (memchr(source->text.data, '\0', source->text.size))
        cc_reject("the file has NUL bytes, so it is not source text; save it as UTF-8");
    if (defines_printf(fx_buffer_text(&source->text))) {
        cc_words_add(&source->options, "-Dprintf=__falx_printf");
        cc_words_add(&source->options, "-D__FALX_OVERLOADS_PRINTF");
    }
    source->prelude_path = cc_file_for_tool(prelude_start, CC_EMBEDDED_SIZE(prelude));
}

static void add_all(cc_words *list, const char *const *words)
{
    for (; *words; words++)
        cc_words_add(list, *words);
}

static cc_words command_line(const cc_source *source, const char *const *more)
{
    // clang-format off
    static const char *const always[] = {
        "clang", "-x", "cl", "-nostdlibinc", "-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__",
        /* Vendors' compilers accept these, and kernels rely on it. */
        "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-fno-strict-aliasing",
        "-fno-crash-diagnostics", "-O2", "-o", "-"};
    // clang-format on
    cc_words argv = {0};
    for (size_t i = 0; i < FX_COUNT(always); i++)
        cc_words_add(&argv, always[i]);
    cc_add_dialect(source->dialect, &argv);
    for (size_t i = 0; i < source->options.count; i++)
        cc_words_add(&argv, source->options.words[i]);
    /* Without `inline`, a header's static functions would draw this warning. */
    cc_words_add(&argv, "-Wno-unused-function");
    cc_words_add(&argv, "-include");
    cc_words_add(&argv, source->prelude_path);
    add_all(&argv, more);

    /* Given by name, clang finds includes beside the file and names it in messages. */
    const char *path = source->path;
    bool is_stdin = strcmp(path, "-") == 0;
    cc_words_add(&argv, !is_stdin && strchr("-@", *path) ? CC_FORMAT("./%s", path) : path);
    return argv;
}

static size_t input_size(const cc_source *source)
{
    return strcmp(source->path, "-") == 0 ? source->text.size : 0;
}

fx_buffer cc_run_clang(const cc_source *source, const char *const *more)
{
    cc_words argv = command_line(source, more);
    fx_buffer output = cc_run_tool(&cc_clang, argv.words, source->text.data, input_size(source));
    free((void *)argv.words);
    return output;
}

/* Prints nothing. Gives the number of errors, or SIZE_MAX for a failure of another kind. */
static size_t try_clang(const cc_source *source, const char *const *more, fx_process_result *result)
{
    cc_words argv = command_line(source, more);
    argv.words[0] = cc_llvm_program(cc_clang.name);
    falx_status status = fx_process_run(argv.words, source->text.data, input_size(source), result);
    free((void *)argv.words);
    if (status != FALX_OK || result->signal != 0)
        return SIZE_MAX;
    if (result->exit_status == 0)
        return 0;
    size_t errors = 0;
    for (const char *at = fx_buffer_text(&result->log); (at = strstr(at, "error: ")); at++)
        errors++;
    return errors ? errors : SIZE_MAX;
}

static bool has_kernel(const fx_buffer *bitcode)
{
    return memmem(bitcode->data, bitcode->size, CC_KERNEL_CODE, strlen(CC_KERNEL_CODE)) != NULL;
}

/* If no dialect gives a kernel, the one with the fewest errors is the one that was meant. */
static fx_buffer run_in_best_dialect(cc_source *source, const char *const *more)
{
    const cc_dialect *dialects = cc_list_dialects(&source->options);
    bool has_choice = dialects[1].version != 0;
    size_t best = 0, fewest = SIZE_MAX;
    for (size_t i = 0; has_choice && dialects[i].version != 0; i++) {
        fx_process_result result;
        source->dialect = dialects[i];
        size_t errors = try_clang(source, more, &result);
        if (errors == 0 && has_kernel(&result.output)) {
            if (result.log.size > 0)
                fprintf(stderr, "%s\n", result.log.data);
            fx_buffer_free(&result.log);
            return result.output;
        }
        fx_process_result_free(&result);
        /* Another dialect must not stand in for one that could not be tried. */
        if (errors == SIZE_MAX) {
            best = i;
            break;
        }
        /* clang stops after some errors, and then the later dialect is the likelier. */
        best = errors < fewest || (errors == fewest && errors > 0) ? i : best;
        fewest = fx_min(errors, fewest);
    }
    source->dialect = dialects[best];
    return cc_run_clang(source, more);
}

static LLVMModuleRef read_module(fx_buffer bitcode)
{
    LLVMModuleRef module = ir_read_bitcode(bitcode.data, bitcode.size, "clang's output");
    cc_set_names_apart(module);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (strncmp(ir_name(at), OVERLOADABLE_PRINTF, strlen(OVERLOADABLE_PRINTF)) == 0)
            ir_rename(at, "printf");
    return module;
}

LLVMModuleRef cc_parse_source(cc_source *source)
{
    cc_words more = {0};
    const cc_debugging wanted = source->debugging;
    add_all(&more, (const char *const[]){"-target", "nvptx64--", "-nogpulib", "-Xclang",
                                         "-disable-llvm-passes", "-cl-kernel-arg-info",
                                         "-emit-llvm", "-c", NULL});
    if (source->rule_path)
        add_all(&more, (const char *const[]){"-MMD", "-MT", "x", "-MF", source->rule_path, NULL});
    /* The checks name arrays. valgrind does not read all of clang's DWARF 5. */
    if (wanted.keeps_lines || wanted.checks)
        add_all(&more, (const char *const[]){
                           "-fno-discard-value-names", "-Xclang", "-dwarf-version=4", "-Xclang",
                           wanted.keeps_variables ? "-debug-info-kind=standalone"
                                                  : "-debug-info-kind=line-tables-only",
                           NULL});
    LLVMModuleRef module = read_module(run_in_best_dialect(source, more.words));
    /* Without sub-groups their size cannot matter, and must not keep a kernel from a device. */
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (!source->dialect.is_extended)
            LLVMGlobalEraseMetadata(at, ir_metadata_kind("intel_reqd_sub_group_size"));
    return module;
}
