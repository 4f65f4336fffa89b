/* From a source file to a program: an unoptimised module, for no target in particular. */
#ifndef CC_FRONTEND_H
#define CC_FRONTEND_H

#include "ir/program.h"
#include "support/words.h"

#include "base/data/buffer.h"

#include <time.h>

/* ---- options.c ---- */

/* Takes one OpenCL build option, with its value, from words[*at]. False if it is none. */
bool cc_take_build_option(const char *const *words, size_t count, size_t *at, cc_words *for_clang);
/* Takes out of those the ones that are not for clang: -g, and the level of optimisation. */
cc_debugging cc_take_debugging(cc_words *options);

/* ---- dialects.c ---- */

typedef struct cc_dialect {
    unsigned version; /* 120, which stands for any 1.x, 200 or 300 */
    bool is_extended; /* by half arithmetic, sub-groups and so on */
} cc_dialect;

/* Gives those that the build options allow, in the order in which they are to be tried, and then
 * one of version 0. */
const cc_dialect *cc_list_dialects(const cc_words *options);
const char *cc_version_option(cc_dialect dialect);
/* Ahead of the build options. */
void cc_add_dialect(cc_dialect dialect, cc_words *for_clang);

/* ---- source.c ---- */

typedef struct cc_source {
    const char *path; /* may be "-" */
    fx_buffer text;
    cc_words options; /* for clang */
    cc_debugging debugging;
    cc_dialect dialect;       /* once it is parsed */
    const char *prelude_path; /* of what clang reads ahead of the text */
    /* If its inputs are watched: where clang lists them, and when it began to read. */
    const char *rule_path;
    struct timespec read_from;
} cc_source;

void cc_read_source(cc_source *source);
/* Gives clang's output for the source, its options and the NULL-terminated `more`. */
fx_buffer cc_run_clang(const cc_source *source, const char *const *more);
/* In the first dialect that gives a kernel, and with the source's names set apart. */
LLVMModuleRef cc_parse_source(cc_source *source);

/* ---- inputs.c ---- */

/* Before and after the source is parsed. The second appends nothing if the result may not
 * be kept. */
void cc_watch_inputs(cc_source *source);
void cc_list_inputs(const cc_source *source, fx_buffer *output);
/* Writes to `path` a Makefile rule for `output`. */
void cc_write_rule(const cc_source *source, const char *output, const char *path);

/* ---- signatures.c ---- */

/* Describes the module's kernels, and renames each to its cc_kernel_body_name. */
cc_program cc_find_kernels(LLVMModuleRef module, cc_debugging debugging);

#endif
