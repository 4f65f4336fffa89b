/* falx-cc and falx-c++ are short-lived processes: an error ends them. */
#ifndef CC_SUPPORT_ERRORS_H
#define CC_SUPPORT_ERRORS_H

#include "base/support/common.h"

enum {
    CC_EXIT_FAILED = 1,
    CC_EXIT_BAD_INPUT = 2
};

/* What messages call this program, and the source. */
extern const char *cc_program_name, *cc_source_name;

_Noreturn void cc_die(int exit_status, const char *format, ...) FX_PRINTF(2);
/* For a fault in the user's source. */
_Noreturn void cc_reject(const char *format, ...) FX_PRINTF(1);
/* Dies with falx_last_error() unless `status` is FALX_OK. */
void cc_require(falx_status status, int exit_status);

/* For the end of a message: "", or "; " and the limit on memory that may be the cause. */
const char *cc_memory_limit(void);

#endif
