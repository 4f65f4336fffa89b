/* Events between processes. */
#include "core/context/context.h"
#include "core/context/event.h"
#include "core/context/ipc_handle.h"

falx_status falx_event_export(falx_event *event, falx_ipc_handle *handle)
{
    FX_ENTER();
    FX_REQUIRE(event);
    FX_REQUIRE(handle);
    if (event->is_opened)
        return FX_INVALID("the event was opened from a handle; pass that handle on");
    if (!event->channel)
        return FX_INVALID("the event is for this process alone; create it with FALX_EVENT_IPC, or "
                          "in SYCL with enable_ipc");
    fx_ipc_handle own;
    memset(&own, 0, sizeof own);
    own.kind = FX_IPC_EVENT;
    own.event = fx_channel_name(event->channel);
    fx_ipc_handle_write(&own, handle);
    return FALX_OK;
}

falx_status falx_event_open(falx_context *context, const falx_ipc_handle *handle,
                            falx_event **event)
{
    FX_ENTER();
    FX_REQUIRE(context);
    FX_REQUIRE(handle);
    FX_REQUIRE(event);
    fx_ipc_handle own;
    FX_TRY(fx_ipc_handle_read(handle, FX_IPC_EVENT, &own));
    falx_event *opened;
    FX_TRY(falx_event_create(context, 0, &opened));
    fx_channel *channel;
    falx_status status = fx_channel_open(&own.event, &channel);
    if (status != FALX_OK) {
        falx_event_release(opened);
        return status;
    }
    opened->channel = channel;
    opened->is_opened = true;
    *event = opened;
    return FALX_OK;
}
