/* clang's driver plans the work, so every flag and file name means what it does there. */
#ifndef CXX_COMMAND_JOBS_H
#define CXX_COMMAND_JOBS_H

#include "support/words.h"

/* Each is a command. One of `clang -cc1` ends in "-x", a language and its input. */
typedef struct cxx_jobs {
    cc_words *at;
    size_t count;
} cxx_jobs;

/* Prints the driver's warnings, and its version if `is_verbose`. Gives no jobs, and prints nothing,
 * for a command that is wrong or that only asks a question. */
cxx_jobs cxx_plan(cc_words clang, bool is_verbose);

#endif
