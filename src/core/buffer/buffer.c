/* A buffer's life. */
#include "core/buffer/buffer.h"

#include <stdlib.h>

falx_status falx_buffer_create(void *host, size_t bytes, uint32_t flags, falx_buffer **buffer)
{
    FX_ENTER();
    FX_REQUIRE(buffer);
    if (flags & ~(uint32_t)FALX_BUFFER_EMPTY)
        return FX_INVALID("%s: flags 0x%x are unknown; use 0 or FALX_BUFFER_EMPTY", __func__,
                          flags);
    if (bytes > PTRDIFF_MAX)
        return FX_INVALID("a buffer cannot have %zu bytes; is its size negative?", bytes);
    /* So that its end cannot fail. */
    FX_TRY(fx_workers_start());
    falx_buffer *made = malloc(sizeof *made);
    fx_replica *replicas = calloc(FX_FIRST_DEVICE_REPLICA, sizeof *replicas);
    fx_segment *whole = malloc(sizeof *whole);
    if (!made || !replicas || !whole) {
        free(made);
        free(replicas);
        free(whole);
        return FX_NO_MEMORY("a buffer");
    }
    replicas[FX_ON_HOST].start = host;
    *whole = (fx_segment){bytes, host && !flags ? fx_replica_bit(FX_ON_HOST) : 0};
    *made = (falx_buffer){.refs = 1,
                          .bytes = bytes,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .replicas = replicas,
                          .replica_count = FX_FIRST_DEVICE_REPLICA,
                          .segments = whole,
                          .segment_count = 1,
                          .segment_capacity = 1};
    atomic_store_explicit(&fx_queue_buffer_hook, fx_buffers_submit, memory_order_relaxed);
    *buffer = made;
    return FALX_OK;
}

bool falx_buffer_protect_host(falx_buffer *buffer)
{
    if (!buffer || fx_forked)
        return false;
    pthread_mutex_lock(&buffer->lock);
    fx_replica *host = &buffer->replicas[FX_ON_HOST], *source = &buffer->replicas[FX_IN_SOURCE];
    if (host->start && !buffer->owns_host && !buffer->host_changed) {
        source->start = host->start;
        host->start = NULL;
        for (size_t i = 0; i < buffer->segment_count; i++)
            if (buffer->segments[i].valid & fx_replica_bit(FX_ON_HOST))
                buffer->segments[i].valid ^=
                    fx_replica_bit(FX_ON_HOST) | fx_replica_bit(FX_IN_SOURCE);
    }
    bool is_safe = !host->start || buffer->owns_host;
    pthread_mutex_unlock(&buffer->lock);
    return is_safe;
}

falx_status falx_buffer_address(falx_buffer *buffer, falx_queue *queue, uint32_t mode,
                                void **address)
{
    FX_ENTER();
    FX_REQUIRE(buffer);
    FX_REQUIRE(address);
    size_t replica = FX_ON_HOST;
    pthread_mutex_lock(&buffer->lock);
    falx_status status =
        buffer->bytes > 0 ? fx_replica_for(buffer, queue, mode, &replica) : FALX_OK;
    if (status == FALX_OK)
        *address = buffer->replicas[replica].start;
    pthread_mutex_unlock(&buffer->lock);
    return status;
}

void falx_buffer_retain(falx_buffer *buffer)
{
    if (buffer)
        fx_refs_add(&buffer->refs);
}

static void destroy(falx_buffer *buffer)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_replicas_free(buffer);
    fx_error_restore(&saved, FALX_OK);
    free(buffer->segments);
    free(buffer);
}

/* Drops the uses from the last on. False if one has to end first, which is then watched. */
static bool drop_uses(falx_buffer *buffer)
{
    bool has_memory = buffer->owns_host || buffer->replica_count > FX_FIRST_DEVICE_REPLICA;
    for (; buffer->segment_count > 0; buffer->segment_count--) {
        fx_segment *last = &buffer->segments[buffer->segment_count - 1];
        for (; last->use_count > 0; last->use_count--) {
            fx_signal *signal = last->uses[last->use_count - 1].signal;
            falx_status outcome = has_memory ? fx_signal_poll(signal) : FALX_OK;
            if (outcome == FALX_ERROR_TIMEOUT) {
                atomic_store_explicit(&signal->has_dependents, true, memory_order_relaxed);
                if (fx_watch_signal(signal, FX_SIGNAL_DONE, &buffer->waiter))
                    return false;
                outcome = fx_signal_poll(signal);
            }
            buffer->may_be_in_use |= outcome == FALX_ERROR_DRIVER;
            fx_signal_release(signal);
        }
        free(last->uses);
    }
    return true;
}

static void end(falx_buffer *buffer, bool may_wait)
{
    if (!drop_uses(buffer))
        return;
    if (buffer->may_be_in_use && !may_wait)
        fx_workers_post(&buffer->ending);
    else
        destroy(buffer);
}

static void go_on_ending(fx_job *job)
{
    end(FX_CONTAINER(job, falx_buffer, ending), true);
}

static void resume(fx_waiter *waiter)
{
    fx_workers_post(&FX_CONTAINER(waiter, falx_buffer, waiter)->ending);
}

void falx_buffer_release(falx_buffer *buffer)
{
    if (!buffer || fx_forked || !fx_refs_drop(&buffer->refs))
        return;
    buffer->waiter.resume = resume;
    buffer->ending = (fx_job){go_on_ending, FX_JOB_ISSUE};
    end(buffer, false);
}
