/* A finding fails its command and stops the stream's later ones, until a wait for the whole stream
 * has reported it. Markers of those commands report it for good. */
#include "backend/native_cpu/native_cpu.h"

#include "base/support/error.h"

#include <stdlib.h>

#define NOT_REPORTED UINT64_MAX

/* Like their streams, these are never freed. */
typedef struct fx_cpu_failure {
    struct fx_cpu_failure *earlier;
    uint64_t first;
    _Atomic uint64_t last; /* the positions of the commands */
    const char *message;
} fx_cpu_failure;

static fx_cpu_failure *find(fx_cpu_milestone milestone)
{
    fx_cpu_failure *one = atomic_load(&milestone.stream->failures);
    while (one && one->first > milestone.position)
        one = one->earlier;
    return one && milestone.position <= atomic_load(&one->last) ? one : NULL;
}

static fx_cpu_milestone running_in(fx_stream *stream)
{
    return (fx_cpu_milestone){stream, atomic_load(&stream->completed) + 1};
}

bool fx_cpu_has_failed(fx_cpu_milestone milestone)
{
    return find(milestone) != NULL;
}

bool fx_cpu_is_stopped(fx_stream *stream)
{
    return fx_cpu_has_failed(running_in(stream));
}

bool fx_cpu_fail(fx_stream *stream, const char *message)
{
    fx_cpu_failure *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (fx_cpu_failure){atomic_load(&stream->failures), running_in(stream).position,
                              NOT_REPORTED, message};
    /* Only another thread of the same command can come between. */
    if (!fx_cpu_is_stopped(stream) &&
        atomic_compare_exchange_strong(&stream->failures, &added->earlier, added))
        return true;
    free(added);
    return false;
}

void fx_cpu_follow_failure(fx_stream *stream, fx_cpu_milestone awaited)
{
    const fx_cpu_failure *failure = find(awaited);
    if (failure && atomic_load(&failure->last) == NOT_REPORTED)
        fx_cpu_fail(stream, failure->message);
}

falx_status fx_cpu_outcome(fx_cpu_milestone milestone)
{
    const fx_cpu_failure *failure = find(milestone);
    return failure ? FX_FAIL(FALX_ERROR_CHECK, "%s", failure->message) : FALX_OK;
}

falx_status fx_cpu_report_failure(fx_cpu_milestone end)
{
    fx_cpu_failure *failure = find(end);
    uint64_t expected = NOT_REPORTED;
    return failure && atomic_compare_exchange_strong(&failure->last, &expected, end.position)
               ? fx_cpu_outcome(end)
               : FALX_OK;
}

void fx_cpu_drop_failure(fx_stream *stream)
{
    fx_cpu_failure *failure = atomic_load(&stream->failures);
    if (failure && atomic_load(&failure->last) == NOT_REPORTED)
        atomic_store(&failure->last, atomic_load(&stream->submitted));
}
