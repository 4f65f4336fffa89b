#include "commands/streams.h"

/* CUDA's handles for its default streams. The legacy one waits for each thread's own. */
enum {
    LEGACY_STREAM = 1,
    PER_THREAD_STREAM = 2
};

bool is_same_stream(void *one, void *other)
{
    return one == other || ((uintptr_t)one <= LEGACY_STREAM && (uintptr_t)other <= LEGACY_STREAM);
}

falx_queue *queue_for_stream(queue_object *queue, falx_device *device, void *stream)
{
    if ((uintptr_t)stream <= PER_THREAD_STREAM)
        stream = NULL;
    if (falx_queue_device(queue->neighbour) != device || queue->neighbour_stream != stream) {
        falx_queue *adopted = NULL;
        if (!succeeded(WITHOUT_GIL(falx_queue_adopt(device, stream, 0, &adopted))))
            return NULL;
        falx_queue_release(queue->neighbour);
        queue->neighbour = adopted;
        queue->neighbour_stream = stream;
    }
    falx_queue_retain(queue->neighbour);
    return queue->neighbour;
}
