#include "backend/opencl/opencl_backend.h"

static void *native_handle(fx_native_context *context, falx_native_kind kind)
{
    if (kind != FALX_NATIVE_CONTEXT)
        return kind == FALX_NATIVE_DEVICE ? (void *)context->device->id
                                          : context->device->platform->id;
    context->family->is_shared = true;
    return context->family->handle;
}

const fx_backend fx_opencl_backend = {
    .takes_buffer_handles = true,
    .load = fx_cl_load,
    .query = fx_cl_query,
    .partition = fx_cl_partition,
    .context_open = fx_cl_context_open,
    .native_handle = native_handle,
    .allocate = fx_cl_allocate,
    .free = fx_cl_free,
    .reaches = fx_cl_reaches,
    .knows_all_device_memory = fx_cl_knows_all_device_memory,
    .own_language = FALX_LANGUAGE_OPENCL_C,
    .compile = fx_cl_compile,
    .image_rank = fx_cl_image_rank,
    .module_open = fx_cl_module_open,
    .module_close = fx_cl_module_close,
    .function_open = fx_cl_function_open,
    .stream_create = fx_cl_stream_create,
    .stream_destroy = fx_cl_stream_destroy,
    .stream_submit = fx_cl_stream_submit,
    .stream_wait = fx_cl_stream_wait,
    .stream_sync = fx_cl_stream_sync,
    .context_of = fx_cl_context_of,
    .stream_adopt = fx_cl_stream_adopt,
    .stream_handle = fx_cl_stream_handle,
    .marker_clear = fx_cl_marker_clear,
    .context_leave = fx_cl_context_leave,
    .marker_create = fx_cl_marker_create,
    .marker_sync = fx_cl_marker_sync,
    .marker_elapsed = fx_cl_marker_elapsed,
};
