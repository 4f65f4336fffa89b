/* Runs clang. Its bitcode is made for NVPTX, whatever the target: that ABI passes vectors and
 * structs as they are, and libclc's target-neutral library is built with it. */
#include "frontend/frontend.h"

#include "ir/ir.h"
#include "ir/names.h"
#include "support/errors.h"
#include "support/memory.h"
#include "support/tool.h"

#include "base/support/tuning.h"
#include "base/system/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* C99 leaves an `inline` function to be defined in another file, which a program does not have, so
 * the word is dropped. The pragma lets the source define it in its own way without a warning. */
#define DROP(word) "#ifndef " word "\n#define " word "\n#pragma push_macro(\"" word "\")\n#endif\n"
#define PRELUDE DROP("inline") DROP("__inline") DROP("__inline__")

/* The other built-in functions are overloadable, which leaves their names free for a kernel. */
#define PRINTF_IN_HEADER "-Dprintf=__falx_printf"
#define OVERLOADABLE_PRINTF "_Z6printf"
static const char prelude_with_printf[] =
    PRELUDE "#undef printf\n#if defined _OPENCL_BASE_H_ && __OPENCL_C_VERSION__ >= 120\n"
            "int printf(__constant const char *, ...)\n"
            "    __attribute__((overloadable, format(printf, 1, 2)));\n#endif\n";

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
    const char *prelude = PRELUDE;
    if (defines_printf(fx_buffer_text(&source->text))) {
        prelude = prelude_with_printf;
        cc_words_add(&source->options, PRINTF_IN_HEADER);
    }
    source->prelude_path = cc_file_for_tool(prelude, strlen(prelude));
}

fx_buffer cc_run_clang(const cc_source *source, const char *const *more)
{
    static const cc_tool clang = {CC_CLANG, "clang-22", "clang-22", true};
    static const char extensions[] =
        "-cl-ext=-all,+cl_khr_fp64,+cl_khr_byte_addressable_store,"
        "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
        "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
        "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,"
        "+cl_clang_storage_class_specifiers";
    // clang-format off
    static const char *const always[] = {
        "clang", "-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=120", "-Xclang", extensions,
        "-nostdlibinc", "-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__",
        /* Vendors' compilers accept both, and kernels rely on it. */
        "-Wno-error=incompatible-pointer-types", "-fno-strict-aliasing",
        "-fno-crash-diagnostics", "-O2", "-o", "-"};
    // clang-format on
    cc_words argv = {0};
    for (size_t i = 0; i < FX_COUNT(always); i++)
        cc_words_add(&argv, always[i]);
    for (size_t i = 0; i < source->options.count; i++)
        cc_words_add(&argv, source->options.words[i]);
    /* Without `inline`, a header's static functions would draw this warning. */
    cc_words_add(&argv, "-Wno-unused-function");
    cc_words_add(&argv, "-include");
    cc_words_add(&argv, source->prelude_path);
    for (; *more; more++)
        cc_words_add(&argv, *more);

    /* Given by name, clang finds includes beside the file and names it in messages. */
    const char *path = source->path;
    bool is_stdin = strcmp(path, "-") == 0;
    cc_words_add(&argv, !is_stdin && strchr("-@", *path) ? CC_FORMAT("./%s", path) : path);
    fx_buffer output =
        cc_run_tool(&clang, argv.words, source->text.data, is_stdin ? source->text.size : 0);
    free((void *)argv.words);
    return output;
}

LLVMModuleRef cc_make_module(const cc_source *source, const char *const *more)
{
    fx_buffer bitcode = cc_run_clang(source, more);
    LLVMModuleRef module = ir_read_bitcode(bitcode.data, bitcode.size, "clang's output");
    cc_set_names_apart(module);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        if (strncmp(ir_name(at), OVERLOADABLE_PRINTF, strlen(OVERLOADABLE_PRINTF)) == 0)
            ir_rename(at, "printf");
    return module;
}

LLVMModuleRef cc_parse_source(const cc_source *source)
{
    // clang-format off
    const char *const to_bitcode[] = {
        "-target", "nvptx64--", "-nogpulib", "-Xclang", "-disable-llvm-passes",
        "-cl-kernel-arg-info", "-emit-llvm", "-c",
        source->rule_path ? "-MMD" : NULL, "-MT", "x", "-MF", source->rule_path, NULL};
    // clang-format on
    return cc_make_module(source, to_bitcode);
}
