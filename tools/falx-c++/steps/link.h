/* Linking, which also finishes the kernels that call SYCL_EXTERNAL functions of other files. */
#ifndef CXX_STEPS_LINK_H
#define CXX_STEPS_LINK_H

#include "command/options.h"

/* Adds libfalx to a command of the linker itself. */
void cxx_prepare_link(cc_words *job);
/* Runs a linker, or a compiler that links, and again if kernels were unfinished. False after an
 * error has been shown. */
bool cxx_link(const cxx_options *options, cc_words command);

#endif
