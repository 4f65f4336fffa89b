/* The native_cpu back end's table, and its markers. */
#include "backend/native_cpu/pool.h"
#include "base/support/error.h"
#include "base/threads/host_clock.h"

#include <stdlib.h>

static falx_status context_open(const fx_device_desc *device, fx_native_context **context)
{
    *context = device->native;
    return FALX_OK;
}

static falx_status context_sync(fx_native_context *context)
{
    for (fx_stream *each = atomic_load(&context->streams); each; each = each->next_of_pool)
        FX_TRY(fx_cpu_await(fx_cpu_end_of(each), FX_FOREVER));
    return FALX_OK;
}

static falx_status resident_groups(const fx_function *function, size_t group_size,
                                   size_t local_bytes, size_t *groups)
{
    (void)group_size, (void)local_bytes;
    *groups = function->module->pool->size;
    return FALX_OK;
}

static falx_status stream_sync(fx_stream *stream, uint64_t deadline)
{
    fx_cpu_milestone end = fx_cpu_end_of(stream);
    FX_TRY(fx_cpu_await(end, deadline));
    return deadline == FX_FOREVER && fx_cpu_ever_failed(stream) ? fx_cpu_report_failure(end)
                                                                : FALX_OK;
}

static falx_status marker_create(fx_native_context *context, bool timed, fx_marker **marker)
{
    (void)context;
    *marker = calloc(1, sizeof **marker);
    if (!*marker)
        return FX_NO_MEMORY("an event");
    (*marker)->timed = timed;
    return FALX_OK;
}

static falx_status marker_sync(fx_marker *marker, uint64_t deadline)
{
    fx_cpu_milestone milestone = marker->milestone;
    FX_TRY(fx_cpu_await(milestone, deadline));
    return fx_cpu_ever_failed(milestone.stream) ? fx_cpu_outcome(milestone) : FALX_OK;
}

static uint64_t marker_time(fx_marker *marker)
{
    return marker->time_ns;
}

static bool takes_strided(const fx_strided *work)
{
    (void)work;
    return true;
}

const fx_backend fx_native_cpu_backend = {
    .runs_on_host = true,
    .load = fx_cpu_load,
    .query = fx_cpu_query,
    .partition = fx_cpu_partition,
    .context_open = context_open,
    .allocate = fx_cpu_allocate,
    .free = fx_cpu_free,
    .memory_export = fx_cpu_memory_export,
    .memory_withdraw = fx_cpu_memory_withdraw,
    .memory_open = fx_cpu_memory_open,
    .memory_close = fx_cpu_memory_close,
    .context_sync = context_sync,
    .count_free_bytes = fx_cpu_count_free_bytes,
    .image_rank = fx_cpu_image_rank,
    .module_open = fx_cpu_module_open,
    .module_close = fx_cpu_module_release,
    .function_open = fx_cpu_function_open,
    .resident_groups = resident_groups,
    .takes_strided = takes_strided,
    .graph_takes = fx_cpu_graph_takes,
    .graph_create = fx_cpu_graph_create,
    .graph_destroy = fx_cpu_graph_destroy,
    .stream_create = fx_cpu_stream_create,
    .stream_destroy = fx_cpu_stream_destroy,
    .stream_submit = fx_cpu_stream_submit,
    .stream_wait = fx_cpu_stream_wait,
    .stream_sync = stream_sync,
    .marker_create = marker_create,
    .marker_sync = marker_sync,
    .marker_time = marker_time,
};
