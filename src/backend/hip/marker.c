/* Markers. HIP's header leaves recording a pending event undefined, so a marker that is recorded
 * again too soon takes another event.
 *
 * An event keeps the address of its stream, which the runtime follows unchecked in a query or a
 * wait. falx's own streams are never destroyed, but an adopted one may be gone. */
#include "backend/hip/hip_backend.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

typedef struct fx_hip_event {
    hipEvent_t handle;
    hipStream_t adopted; /* the stream of its last recording, if that can be destroyed */
    struct fx_hip_event *next;
} fx_hip_event;

struct fx_marker {
    fx_native_context *context;
    bool timed;
    atomic_bool may_be_pending;
    fx_hip_event *event;
};

static falx_status create_event(bool timed, fx_hip_event **created)
{
    fx_hip_event *event = calloc(1, sizeof *event);
    falx_status status = event ? FX_HIP(hipEventCreateWithFlags, &event->handle,
                                        timed ? 0 : FX_hipEventDisableTiming)
                               : FX_NO_MEMORY("an event");
    if (status == FALX_OK)
        *created = event;
    else
        free(event);
    return status;
}

falx_status fx_hip_marker_create(fx_native_context *context, bool timed, fx_marker **created)
{
    fx_marker *marker = malloc(sizeof *marker);
    if (!marker)
        return FX_NO_MEMORY("an event");
    *marker = (fx_marker){context, timed};
    falx_status status = FX_HIP_WITHIN(context, create_event(timed, &marker->event));
    if (status == FALX_OK)
        *created = marker;
    else
        free(marker);
    return status;
}

static void keep_spare(fx_hip_spares *spares, fx_hip_event *event)
{
    event->next = NULL;
    fx_spin_lock(&spares->lock);
    *(spares->first ? &spares->last->next : &spares->first) = event;
    spares->last = event;
    fx_spin_unlock(&spares->lock);
}

/* Then the event is complete, as destroying a stream waits for it. */
static bool has_lost_its_stream(const fx_hip_event *event)
{
    return event->adopted && fx_hip.hipGetStreamDeviceId &&
           fx_hip.hipGetStreamDeviceId(event->adopted) < 0;
}

static falx_status query(const fx_hip_event *event)
{
    return has_lost_its_stream(event) ? FALX_OK
                                      : fx_hip_check_progress(fx_hip.hipEventQuery(event->handle));
}

/* Nobody needs the recording of an event that is to be used again, so its stream's owner may be
 * destroying that at this very moment, unless it is the one in use. */
static bool may_query(const fx_hip_event *event, const fx_stream *in_use)
{
    return !event->adopted || event->adopted == in_use->handle;
}

/* One that is still pending goes to the back, as its stream may be stuck. */
static falx_status take_spare(const fx_marker *marker, const fx_stream *stream,
                              fx_hip_event **taken)
{
    fx_hip_spares *spares = &marker->context->spares[marker->timed];
    fx_spin_lock(&spares->lock);
    fx_hip_event *oldest = spares->first;
    if (oldest)
        spares->first = oldest->next;
    fx_spin_unlock(&spares->lock);
    if (oldest && !may_query(oldest, stream)) {
        fx_hip.hipEventDestroy(oldest->handle);
        free(oldest);
        oldest = NULL;
    }
    falx_status status = oldest ? query(oldest) : FALX_ERROR_TIMEOUT;
    *taken = oldest;
    if (oldest && status != FALX_OK)
        keep_spare(spares, oldest);
    return status == FALX_ERROR_TIMEOUT ? create_event(marker->timed, taken) : status;
}

falx_status fx_hip_marker_record(fx_marker *marker, const fx_stream *stream)
{
    falx_status status = FALX_OK;
    if (atomic_load(&marker->may_be_pending))
        status = may_query(marker->event, stream) ? query(marker->event) : FALX_ERROR_TIMEOUT;
    if (status == FALX_ERROR_TIMEOUT) {
        fx_hip_event *other;
        FX_TRY(take_spare(marker, stream, &other));
        keep_spare(&marker->context->spares[marker->timed], marker->event);
        marker->event = other;
    } else {
        FX_TRY(status);
    }
    marker->event->adopted = stream->is_owned ? NULL : stream->handle;
    status = FX_HIP(hipEventRecord, marker->event->handle, stream->handle);
    atomic_store(&marker->may_be_pending, status == FALX_OK);
    return status;
}

falx_status fx_hip_marker_hold_back(const fx_marker *marker, const fx_stream *stream)
{
    if (!atomic_load(&marker->may_be_pending) || has_lost_its_stream(marker->event))
        return FALX_OK;
    return FX_HIP(hipStreamWaitEvent, stream->handle, marker->event->handle, 0);
}

/* The runtime's own wait holds the event's lock throughout, which every other use of it needs. */
falx_status fx_hip_marker_sync(fx_marker *marker, uint64_t deadline)
{
    fx_backoff backoff = fx_backoff_begin(deadline);
    while (atomic_load(&marker->may_be_pending)) {
        falx_status status = FX_HIP_WITHIN(marker->context, query(marker->event));
        if (status == FALX_OK)
            atomic_store(&marker->may_be_pending, false);
        else if (status != FALX_ERROR_TIMEOUT || !fx_backoff_pause(&backoff))
            return status;
    }
    return FALX_OK;
}

falx_status fx_hip_marker_elapsed(fx_marker *from, fx_marker *to, double *ns)
{
    float milliseconds = 0;
    FX_TRY(FX_HIP_WITHIN(from->context, FX_HIP(hipEventElapsedTime, &milliseconds,
                                               from->event->handle, to->event->handle)));
    *ns = (double)milliseconds * (double)FX_MILLISECOND;
    return FALX_OK;
}
