/* From a file's device bitcode to the macros that put its kernels into the host's object. */
#ifndef CXX_STEPS_KERNELS_H
#define CXX_STEPS_KERNELS_H

#include "command/options.h"

#include "base/data/buffer.h"

/* The start of a command that compiles `bitcode` into `bundle`. */
cc_words cxx_falx_cc_command(const cxx_options *options, const char *bitcode, const char *targets,
                             const char *bundle);

typedef struct cxx_kernels {
    fx_buffer bundle;
    cc_words macros; /* beside the bundle's, for runtime/program/this_file.hpp; mostly none */
} cxx_kernels;

/* Runs falx-cc. `host_bitcode` is NULL if the passes cannot differ. False after an error has been
 * shown. */
bool cxx_compile_kernels(const cxx_options *options, const char *bitcode, const char *host_bitcode,
                         const char *targets, cc_words debugging, cxx_kernels *made);
/* Gives a host pass the bundle and the other macros. */
void cxx_define_kernels(cc_words *job, const cxx_kernels *made);

#endif
