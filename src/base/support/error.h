/* The calling thread's last error. */
#ifndef FX_ERROR_H
#define FX_ERROR_H

#include "base/support/common.h"

/* Sets falx_last_error(), which may itself be an argument. */
void fx_set_error(const char *format, ...) FX_PRINTF(1) __attribute__((cold));

/* Macros, so that readers and analysers see which status comes back. */
#define FX_FAIL(status, ...) (fx_set_error(__VA_ARGS__), (status))
#define FX_INVALID(...) FX_FAIL(FALX_ERROR_INVALID, __VA_ARGS__)
#define FX_NO_MEMORY(what) FX_FAIL(FALX_ERROR_OUT_OF_MEMORY, "out of host memory for %s", what)

/* In a public function: refuses a NULL parameter by name. */
#define FX_REQUIRE(parameter)                                                                      \
    do {                                                                                           \
        if ((parameter) == NULL)                                                                   \
            return FX_INVALID("%s: '%s' must not be NULL", __func__, #parameter);                  \
    } while (0)

/* Most messages fit a fixed buffer, so that running out of memory can be reported. */
typedef struct fx_message {
    char start[512];
    char *whole; /* only if `start` is too short */
} fx_message;

/* Bracket steps that may fail inside a call that succeeds, which must leave the last error alone.
 * The second puts it back if `status` is FALX_OK, and returns `status`. */
void fx_error_save(fx_message *saved);
falx_status fx_error_restore(fx_message *saved, falx_status status);

/* A failure that is kept to be reported later or on another thread. Zeros mean success. */
typedef struct fx_failure {
    falx_status status;
    char *message;
} fx_failure;

/* Keeps `status` with this thread's last error, unless a failure is already kept. */
void fx_failure_keep(fx_failure *failure, falx_status status);
/* Returns the kept status; if it is a failure, its message becomes this thread's last error. */
falx_status fx_failure_raise(const fx_failure *failure);
void fx_failure_clear(fx_failure *failure);

#endif
