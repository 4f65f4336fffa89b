#include "backend/cuda/cuda_backend.h"

static void *native_handle(fx_native_context *context, falx_native_kind kind)
{
    return kind == FALX_NATIVE_CONTEXT ? context->handle : NULL;
}

const fx_backend fx_cuda_backend = {
    .waits_across_contexts = true,
    .elapsed_polls = true,
    .stamps_are_commands = true,
    .load = fx_cuda_load,
    .query = fx_cuda_query,
    .context_open = fx_cuda_context_open,
    .native_handle = native_handle,
    .allocate = fx_cuda_allocate,
    .free = fx_cuda_free,
    .count_free_bytes = fx_cuda_count_free_bytes,
    .describe_pointer = fx_cuda_describe_pointer,
    .own_language = FALX_LANGUAGE_CUDA,
    .compile = fx_cuda_compile,
    .image_rank = fx_cuda_image_rank,
    .module_open = fx_cuda_module_open,
    .module_close = fx_cuda_module_close,
    .function_open = fx_cuda_function_open,
    .function_query = fx_cuda_function_query,
    .function_prepare_timing = fx_cuda_function_prepare_timing,
    .resident_groups = fx_cuda_resident_groups,
    .takes_strided = fx_cuda_takes_strided,
    .graph_takes = fx_cuda_graph_takes,
    .graph_create = fx_cuda_graph_create,
    .graph_destroy = fx_cuda_graph_destroy,
    .stream_create = fx_cuda_stream_create,
    .stream_destroy = fx_cuda_stream_destroy,
    .stream_submit = fx_cuda_stream_submit,
    .stream_wait = fx_cuda_stream_wait,
    .stream_sync = fx_cuda_stream_sync,
    .context_of = fx_cuda_context_of,
    .stream_adopt = fx_cuda_stream_adopt,
    .stream_handle = fx_cuda_stream_handle,
    .stream_is_captured = fx_cuda_stream_is_captured,
    .stream_join_capture = fx_cuda_stream_join_capture,
    .marker_relay = fx_cuda_marker_relay,
    .marker_create = fx_cuda_marker_create,
    .marker_sync = fx_cuda_marker_sync,
    .marker_elapsed = fx_cuda_marker_elapsed,
    .marker_timing = fx_cuda_marker_timing,
};
