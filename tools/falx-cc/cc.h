/* The stages of falx-cc. It is a short-lived process: an error ends it, and memory is not freed. */
#ifndef CC_H
#define CC_H

#include "base/data/buffer.h"
#include "image/image.h"

#include <llvm-c/Core.h>
#include <time.h>

/* ---- support.c ---- */

enum {
    CC_EXIT_FAILED = 1,
    CC_EXIT_BAD_INPUT = 2
};

extern fx_arena cc_arena;
/* What messages call the source. */
extern const char *cc_source_name;

_Noreturn void cc_die(int exit_status, const char *format, ...) FX_PRINTF(2);
/* For a fault in the user's source. */
_Noreturn void cc_reject(const char *format, ...) FX_PRINTF(1);
/* Dies with falx_last_error() unless `status` is FALX_OK. */
void cc_require(falx_status status, int exit_status);
/* Dies if `memory` is NULL. */
void *cc_allocated(void *memory) __attribute__((returns_nonnull));

#define CC_NEW(count, type) ((type *)cc_allocated(fx_arena_array(&cc_arena, count, sizeof(type))))
#define CC_FORMAT(...) ((char *)cc_allocated(fx_arena_format(&cc_arena, __VA_ARGS__)))

/* Runs a tool of LLVM and gives its output; its log goes to standard error. `path` is where it was
 * at build time, `name` its fallback on PATH, and `package` what to install. argv[0] is set here.
 */
typedef struct cc_tool {
    const char *path, *name, *package;
    int exit_status_on_failure;
} cc_tool;

fx_buffer cc_run_tool(const cc_tool *tool, const char **argv, const void *input, size_t input_size);

/* Makes a file of the build folder part of the program, as the array name_start. */
#define CC_EMBED(name, file)                                                                       \
    __asm__(".pushsection .rodata\n.balign 8\n" #name "_start: .incbin \"" CC_EMBEDDED "/" file    \
            "\"\n" #name "_end:\n.popsection");                                                    \
    extern const char name##_start[], name##_end[]
#define CC_EMBEDDED_SIZE(name) ((size_t)((uintptr_t)name##_end - (uintptr_t)name##_start))

/* The path, for a tool, of a file in memory with these contents. */
const char *cc_file_for_tool(const void *bytes, size_t size);

/* ---- frontend.c ---- */

typedef struct cc_words {
    const char **words;
    size_t count;
} cc_words;

void cc_words_add(cc_words *list, const char *word);
/* `list` ends in NULL. */
bool cc_is_listed(const char *word, const char *const *list);
/* Takes one OpenCL build option, with its value, from words[*at]. False if it is none. */
bool cc_take_build_option(const char *const *words, size_t count, size_t *at, cc_words *for_clang);

typedef struct cc_source {
    const char *path; /* may be "-" */
    fx_buffer text;
    cc_words options; /* for clang */
    /* If its inputs are watched: where clang lists them, and when it began to read. */
    const char *rule_path;
    struct timespec read_from;
} cc_source;

void cc_read_source(cc_source *source);
/* Gives clang's output for the source, its options and the NULL-terminated `more`. */
fx_buffer cc_run_clang(const cc_source *source, const char *const *more);
/* The module is unoptimised, and for no target in particular. */
LLVMModuleRef cc_parse_source(const cc_source *source);

/* ---- inputs.c ---- */

/* Before and after the source is parsed. The second appends nothing if the result may not be kept.
 */
void cc_watch_inputs(cc_source *source);
void cc_list_inputs(const cc_source *source, fx_buffer *output);
void cc_write_rule(const cc_source *source, const char *target, const char *path);

/* ---- signatures.c ---- */

typedef struct cc_program {
    LLVMModuleRef module;
    fx_signature *kernels;
    size_t kernel_count;
} cc_program;

/* Describes the module's kernels, and renames each to a name that only cc_kernel_body knows. */
cc_program cc_find_kernels(LLVMModuleRef module);
LLVMValueRef cc_kernel_body(LLVMModuleRef module, size_t index);

/* ---- builtins.c ---- */

/* Some targets have maths functions of their own. */
typedef enum cc_maths {
    CC_MATHS_COMMON,
    CC_MATHS_CPU,
    CC_MATHS_PTX
} cc_maths;

void cc_link_builtins(LLVMModuleRef module, cc_maths own_maths);
void cc_link_spirv_fixes(LLVMModuleRef module);

/* ---- printf.c and flatten.c ---- */

void cc_rewrite_printf(const cc_program *program);
/* Leaves the kernels as the only functions, calling nothing but intrinsics and placeholders. */
void cc_flatten(const cc_program *program, cc_maths own_maths);

/* ---- Targets: each fills in the image. ---- */

/* These start from the source, as the driver has the built-in functions. */
void cc_compile_spirv(const cc_source *source, fx_image *image);
void cc_compile_opencl(const cc_source *source, fx_image *image);

/* These work on a copy of the flattened program. */
void cc_compile_amdgpu(cc_program *program, fx_image *image);
/* Changes settings of LLVM that cannot be changed back, so it comes after all other targets. */
void cc_compile_ptx(cc_program *program, fx_image *image);

typedef enum cc_vectorise {
    CC_VECTORISE_AUTO,
    CC_VECTORISE_ALWAYS,
    CC_VECTORISE_NEVER
} cc_vectorise;

typedef struct cc_cpu_options {
    const char *tune; /* LLVM's name for a processor */
    cc_vectorise vectorise;
    bool explains;
} cc_cpu_options;

/* The image has its target and cpu_features already. */
void cc_compile_cpu(cc_program *program, cc_cpu_options options, fx_image *image);

/* False for a name that LLVM does not know as an AMD GPU that HIP supports. */
bool cc_is_amd_target(const char *name);

/* ---- output.c ---- */

/* Writes the file whole or not at all. "-" is standard output. */
void cc_write_output(const char *path, const fx_buffer *bytes);

/* ---- embed.c ---- */

bool cc_is_identifier(const char *name);
fx_buffer cc_embed(const char *name, const fx_buffer *bundle);

#endif
