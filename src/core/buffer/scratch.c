/* The buffer that a queue keeps for its commands' temporary data. */
#include "core/buffer/buffer.h"

#include <stdlib.h>

typedef struct scratch {
    fx_attachment attachment;
    falx_buffer *buffer;
} scratch;

static void release(fx_attachment *attachment)
{
    scratch *own = FX_CONTAINER(attachment, scratch, attachment);
    falx_buffer_release(own->buffer);
    free(own);
}

/* Such a use may wait for the program, and must not hold up commands that are free to run. */
static bool has_held_use(falx_buffer *buffer)
{
    bool has = false;
    pthread_mutex_lock(&buffer->lock);
    for (const fx_segment *each = buffer->segments; each < buffer->segments + buffer->segment_count;
         each++)
        for (size_t i = 0; i < each->use_count; i++)
            has |= fx_signal_get_state(each->uses[i].signal) < FX_SIGNAL_ISSUED;
    pthread_mutex_unlock(&buffer->lock);
    return has;
}

static falx_status clear(falx_queue *queue, falx_buffer *buffer)
{
    void *address;
    FX_TRY(falx_buffer_address(buffer, queue, FALX_ACCESS_WRITE, &address));
    const falx_access whole = {buffer, 0, buffer->bytes, FALX_ACCESS_WRITE};
    const falx_accesses accesses = {FALX_ORDER_ACCESSES, &whole, 1};
    return falx_enqueue_fill(queue, address, "", 1, buffer->bytes,
                             &(falx_order){.reserved = &accesses});
}

static falx_status replace(falx_queue *queue, size_t bytes, falx_buffer **buffer)
{
    scratch *made = malloc(sizeof *made);
    if (!made)
        return FX_NO_MEMORY("a queue's scratch buffer");
    *made = (scratch){{release}};
    falx_status status = falx_buffer_create(NULL, bytes, 0, &made->buffer);
    if (status == FALX_OK)
        status = clear(queue, made->buffer);
    fx_attachment *unwanted = &made->attachment;
    if (status == FALX_OK) {
        falx_buffer_retain(*buffer = made->buffer);
        fx_light_lock(&queue->lock);
        unwanted = queue->scratch;
        queue->scratch = &made->attachment;
        fx_light_unlock(&queue->lock);
    }
    if (unwanted)
        release(unwanted);
    return status;
}

falx_status falx_queue_get_scratch(falx_queue *queue, size_t bytes, falx_buffer **buffer)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(buffer);
    fx_light_lock(&queue->lock);
    falx_buffer *kept =
        queue->scratch ? FX_CONTAINER(queue->scratch, scratch, attachment)->buffer : NULL;
    falx_buffer_retain(kept);
    fx_light_unlock(&queue->lock);
    if (kept && kept->bytes >= bytes && (queue->in_order || !has_held_use(kept))) {
        *buffer = kept;
        return FALX_OK;
    }
    falx_buffer_release(kept);
    return replace(queue, fx_max(bytes, FX_LEAST_SCRATCH_BYTES), buffer);
}
