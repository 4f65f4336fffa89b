/* The command line: SYCL's and icpx's flags are taken out or translated, and clang gets the rest.
 */
#ifndef CXX_COMMAND_OPTIONS_H
#define CXX_COMMAND_OPTIONS_H

#include "command/targets.h"

typedef struct cxx_options {
    cc_words clang; /* its command */
    cxx_targets targets;
    cc_words for_falx_cc;
    bool is_sycl;
    bool only_prints; /* -### */
} cxx_options;

/* Replaces each @FILE by the words in it. */
cc_words cxx_expand_response_files(const char *const *words);
/* `words` follow the program's name. Ends the process after --help or bad usage. */
cxx_options cxx_parse_options(const char *const *words);

#endif
