/* Tracing. It observes the queues: each command gets a timed signal and an entry, and a job writes
 * the entries of those that have completed. docs/tracing.md has the file's format. */
#ifndef FX_TRACE_H
#define FX_TRACE_H

#include "base/support/common.h"

/* Starts the trace that FALX_TRACE asks for, the first time that it succeeds. */
falx_status fx_trace_from_environment(void);

#endif
