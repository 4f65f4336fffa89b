/* From a file's device bitcode to the macros that put its kernels into the host's object. */
#ifndef CXX_STEPS_KERNELS_H
#define CXX_STEPS_KERNELS_H

#include "command/options.h"

/* The start of a command that compiles `bitcode` into `bundle`. */
cc_words cxx_falx_cc_command(const cxx_options *options, const char *bitcode, const char *targets,
                             const char *bundle);

/* Runs falx-cc, and adds the macros that runtime/program/this_file.hpp reads. `host_bitcode` is
 * NULL if the passes cannot differ. False after an error has been shown. */
bool cxx_compile_kernels(const cxx_options *options, const char *bitcode, const char *host_bitcode,
                         const char *targets, cc_words *host_flags);

#endif
