/* A job of `clang -cc1`, with the device's passes before it if its source uses SYCL. */
#ifndef CXX_STEPS_COMPILE_H
#define CXX_STEPS_COMPILE_H

#include "command/options.h"

/* Gives the job falx's headers, and for C++ the host's side of SYCL. */
void cxx_prepare_compile(const cxx_options *options, cc_words *job);
/* False after an error has been shown. */
bool cxx_compile(const cxx_options *options, cc_words job);

#endif
