/* The commands of the other passes over a source, made from clang's job for the host. */
#ifndef CXX_STEPS_PASSES_H
#define CXX_STEPS_PASSES_H

#include "support/words.h"

#define CXX_DEVICE_MACRO "__SYCL_DEVICE_ONLY__"
#define CXX_NO_KERNELS "-DFALX_SYCL_BUNDLE_BYTES=\"\""

/* These keep the host's flags, and write nothing but what `more` asks for. */
cc_words cxx_host_pass(cc_words job, const char *const *more);
cc_words cxx_host_pass_with_device_macro(cc_words job, const char *const *more);
/* This one reads preprocessed text from standard input. */
cc_words cxx_host_pass_over_text(cc_words job, const char *const *more);

/* Compiles such text to bitcode. Of the host's flags it has only those
 * that change the language. `user` is the command of clang's driver. */
cc_words cxx_device_pass(cc_words job, cc_words user, const char *const *more);

/* Puts the options before the job's input. */
void cxx_add_options(cc_words *job, const char *const *options);

#endif
