/* Markers, and waiting for events. */
#include "backend/opencl/opencl_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

falx_status fx_cl_marker_create(fx_native_context *context, bool timed, fx_marker **marker)
{
    *marker = malloc(sizeof **marker);
    if (!*marker)
        return FX_NO_MEMORY("an event");
    **marker = (fx_marker){context, timed};
    return FALX_OK;
}

void fx_cl_marker_set(fx_marker *marker, cl_event event, cl_uint moment)
{
    if (event)
        fx_cl.clRetainEvent(event);
    if (marker->event)
        fx_cl.clReleaseEvent(marker->event);
    marker->event = event;
    marker->moment = moment;
}

/* This is safe after the context was left too, as the reference is the marker's own. */
void fx_cl_marker_clear(fx_marker *marker)
{
    fx_cl_drop_event(marker->context, marker->event);
    marker->event = NULL;
}

falx_status fx_cl_mark_end(const fx_native_context *context, cl_command_queue queue,
                           cl_event *event)
{
    FX_TRY(fx_cl_enter(context));
    falx_status status = FX_CL(clEnqueueMarkerWithWaitList, queue, 0, NULL, event);
    if (status == FALX_OK)
        fx_cl.clFlush(queue);
    return fx_cl_leave(context, status);
}

void fx_cl_drop_event(const fx_native_context *context, cl_event event)
{
    if (event && fx_cl_enter_to_release(context)) {
        fx_cl.clReleaseEvent(event);
        fx_cl_leave(context, FALX_OK);
    }
}

/* After a command has failed, OpenCL promises nothing more of its context. */
static falx_status report_loss(cl_int result)
{
    fx_cl_fail(result, "a command");
    return FX_FAIL(FALX_ERROR_DEVICE_LOST,
                   "the OpenCL device is lost: %s; only a new process can use it again",
                   falx_last_error());
}

/* Drivers report a fault as one of these, or by a number of their own. */
falx_status fx_cl_check_wait(cl_int result)
{
    if (result == FX_CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
        result == FX_CL_OUT_OF_RESOURCES || result == FX_CL_INVALID_COMMAND_QUEUE ||
        result < FX_CL_PLATFORM_NOT_FOUND_KHR)
        return report_loss(result);
    return fx_cl_check(result, "waiting for the device");
}

static falx_status look_at(cl_event event, bool blocks)
{
    cl_int state;
    if (blocks)
        return fx_cl_check_wait(fx_cl.clWaitForEvents(1, &event));
    FX_TRY(fx_cl_check_wait(fx_cl.clGetEventInfo(event, FX_CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                 sizeof state, &state, NULL)));
    if (state < FX_CL_COMPLETE)
        return report_loss(state);
    return state == FX_CL_COMPLETE ? FALX_OK : FALX_ERROR_TIMEOUT;
}

/* The driver's own wait has no time limit, so library threads poll: they must let the process exit.
 */
falx_status fx_cl_await(const fx_native_context *context, cl_event event, uint64_t deadline)
{
    bool blocks = deadline == FX_FOREVER && !fx_on_library_thread;
    fx_backoff backoff = fx_backoff_begin(deadline);
    falx_status status;
    do {
        FX_TRY(fx_cl_enter(context));
        status = fx_cl_leave(context, look_at(event, blocks));
    } while (status == FALX_ERROR_TIMEOUT && fx_backoff_pause(&backoff));
    return status;
}

falx_status fx_cl_marker_sync(fx_marker *marker, uint64_t deadline)
{
    return fx_cl_await(marker->context, marker->event, deadline);
}

static falx_status read_stamp(const fx_marker *marker, cl_ulong *ns)
{
    return FX_CL(clGetEventProfilingInfo, marker->event, marker->moment, sizeof *ns, ns, NULL);
}

falx_status fx_cl_marker_elapsed(fx_marker *from, fx_marker *to, double *ns)
{
    cl_ulong earlier = 0, later = 0;
    FX_TRY(fx_cl_enter(from->context));
    falx_status status = read_stamp(from, &earlier);
    if (status == FALX_OK)
        status = read_stamp(to, &later);
    *ns = (double)(int64_t)(later - earlier);
    return fx_cl_leave(from->context, status);
}
