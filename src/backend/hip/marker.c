/* Markers. HIP's header leaves recording a pending event undefined, so a marker that is recorded
 * again too soon takes another event. */
#include "backend/hip/hip_backend.h"

#include "base/threads/host_clock.h"

#include <stdlib.h>

typedef struct fx_hip_event {
    hipEvent_t handle;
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
    fx_hip_event *event = malloc(sizeof *event);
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

/* One that is still pending goes to the back, as its stream may be stuck. */
static falx_status take_spare(const fx_marker *marker, fx_hip_spares *spares, fx_hip_event **taken)
{
    fx_spin_lock(&spares->lock);
    fx_hip_event *oldest = spares->first;
    if (oldest)
        spares->first = oldest->next;
    fx_spin_unlock(&spares->lock);
    falx_status status = oldest ? fx_hip_await(marker->context, NULL, oldest->handle, FX_NO_WAIT)
                                : FALX_ERROR_TIMEOUT;
    *taken = oldest;
    if (oldest && status != FALX_OK)
        keep_spare(spares, oldest);
    return status == FALX_ERROR_TIMEOUT ? create_event(marker->timed, taken) : status;
}

falx_status fx_hip_marker_record(fx_marker *marker, hipStream_t stream)
{
    falx_status status =
        atomic_load(&marker->may_be_pending) ? fx_hip_marker_sync(marker, FX_NO_WAIT) : FALX_OK;
    if (status == FALX_ERROR_TIMEOUT) {
        fx_hip_spares *spares = &marker->context->spares[marker->timed];
        fx_hip_event *other;
        FX_TRY(take_spare(marker, spares, &other));
        keep_spare(spares, marker->event);
        marker->event = other;
    } else {
        FX_TRY(status);
    }
    atomic_store(&marker->may_be_pending, true);
    return FX_HIP(hipEventRecord, marker->event->handle, stream);
}

hipEvent_t fx_hip_marker_event(const fx_marker *marker)
{
    return marker->event->handle;
}

falx_status fx_hip_marker_sync(fx_marker *marker, uint64_t deadline)
{
    FX_TRY(fx_hip_await(marker->context, NULL, marker->event->handle, deadline));
    atomic_store(&marker->may_be_pending, false);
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
