/* Runs clang. Its bitcode is made for NVPTX, whatever the target: that ABI passes vectors and
 * structs as they are, and libclc's target-neutral library is built with it. */
#include "frontend/frontend.h"

#include "ir/ir.h"
#include "support/errors.h"
#include "support/memory.h"
#include "support/tool.h"

#include "base/support/tuning.h"
#include "base/system/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

LLVMModuleRef cc_parse_source(const cc_source *source)
{
    // clang-format off
    const char *const to_bitcode[] = {
        "-target", "nvptx64--", "-nogpulib", "-Xclang", "-disable-llvm-passes",
        "-cl-kernel-arg-info", "-emit-llvm", "-c",
        source->rule_path ? "-MMD" : NULL, "-MT", "x", "-MF", source->rule_path, NULL};
    // clang-format on
    fx_buffer bitcode = cc_run_clang(source, to_bitcode);
    return ir_read_bitcode(bitcode.data, bitcode.size, "clang's output");
}
