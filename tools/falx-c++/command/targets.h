/* From the targets that a command line names to those of falx-cc. */
#ifndef CXX_COMMAND_TARGETS_H
#define CXX_COMMAND_TARGETS_H

#include "support/words.h"

typedef struct cxx_targets {
    cc_words cpus, gpus; /* by falx-cc's names */
    bool is_chosen;      /* then there is no default GPU */
    bool wants_amd;
} cxx_targets;

/* Takes a list with commas, of DPC++'s names or falx-cc's. */
void cxx_add_targets(cxx_targets *targets, const char *list);
/* Ends the process if the flags, all read, leave a target unnamed. */
void cxx_check_targets(const cxx_targets *targets);
/* The value of falx-cc's --target. It always has a CPU that the host's code runs on. */
const char *cxx_target_list(const cxx_targets *targets, const char *host_triple,
                            bool host_code_has_avx512);

#endif
