#include "backend/level_zero/level_zero_backend.h"

static void *native_handle(fx_native_context *context, falx_native_kind kind)
{
    if (kind == FALX_NATIVE_CONTEXT)
        return context->handle;
    return kind == FALX_NATIVE_DEVICE ? (void *)context->device->handle
                                      : context->device->driver->handle;
}

const fx_backend fx_level_zero_backend = {
    .load = fx_ze_load,
    .query = fx_ze_query,
    .partition = fx_ze_partition,
    .context_open = fx_ze_context_open,
    .native_handle = native_handle,
    .allocate = fx_ze_allocate,
    .free = fx_ze_free,
    .reaches = fx_ze_reaches,
    .image_rank = fx_ze_image_rank,
    .module_open = fx_ze_module_open,
    .module_close = fx_ze_module_release,
    .function_open = fx_ze_function_open,
    .function_query = fx_ze_function_query,
    .resident_groups = fx_ze_resident_groups,
    .takes_strided = fx_ze_takes_strided,
    .stream_create = fx_ze_stream_create,
    .stream_destroy = fx_ze_stream_destroy,
    .stream_submit = fx_ze_stream_submit,
    .stream_wait = fx_ze_stream_wait,
    .stream_sync = fx_ze_stream_sync,
    .context_of = fx_ze_context_of,
    .stream_adopt = fx_ze_stream_adopt,
    .stream_handle = fx_ze_stream_handle,
    .marker_clear = fx_ze_marker_clear,
    .context_leave = fx_ze_context_leave,
    .clock_stream_create = fx_ze_clock_stream_create,
    .marker_create = fx_ze_marker_create,
    .marker_sync = fx_ze_marker_sync,
    .marker_elapsed = fx_ze_marker_elapsed,
};
