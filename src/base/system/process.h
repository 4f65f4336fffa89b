/* Runs another program to its end, never through a shell. */
#ifndef FX_PROCESS_H
#define FX_PROCESS_H

#include "base/data/buffer.h"

typedef struct fx_process_result {
    fx_buffer output, log; /* its standard output and error */
    /* Both are 0 if the status was lost, as it is when this process ignores SIGCHLD. */
    int exit_status, signal;
} fx_process_result;

/* Looks argv[0] up on PATH unless it has a slash, and feeds it `input`. FALX_OK means that it ran,
 * whatever its status; FALX_ERROR_NOT_FOUND that there is no such program. Free `result` always. */
falx_status fx_process_run(const char *const *argv, const void *input, size_t input_size,
                           fx_process_result *result);
void fx_process_result_free(fx_process_result *result);

#endif
