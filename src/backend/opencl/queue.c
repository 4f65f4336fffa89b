/* The command queues that falx makes. On AMD's driver the last release of one waits for its
 * commands, which a release must not. So a busy queue is kept until they have ended. */
#include "backend/opencl/opencl_backend.h"

#include "base/threads/host_clock.h"
#include "base/threads/thread.h"

#include <stdlib.h>

/* Busy queues that the retiring of a later one will look at again. */
static _Atomic(fx_cl_queue *) kept;

/* Profiling costs next to nothing, and any event may ask for times. */
falx_status fx_cl_queue_create(const fx_native_context *context, fx_cl_queue **created)
{
    fx_cl_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return FX_NO_MEMORY("a queue");
    *queue = (fx_cl_queue){context};
    falx_status status = FX_CL_CREATE(
        queue->handle, clCreateCommandQueue, context->family->handle, context->device->id,
        context->device->has_timer ? FX_CL_QUEUE_PROFILING_ENABLE : 0);
    if (status == FALX_OK)
        *created = queue;
    else
        free(queue);
    return status;
}

static void release(fx_cl_queue *queue)
{
    if (fx_cl_enter_to_release(queue->context)) {
        if (queue->last)
            fx_cl.clReleaseEvent(queue->last);
        fx_cl.clReleaseCommandQueue(queue->handle);
        fx_cl_leave(queue->context, FALX_OK);
    }
    free(queue);
}

/* A queue that takes no marker, or whose commands have failed, has nothing left to wait for. */
static bool is_busy(fx_cl_queue *queue)
{
    return !fx_exiting() &&
           (queue->last ||
            fx_cl_mark_end(queue->context, queue->handle, &queue->last) == FALX_OK) &&
           fx_cl_await(queue->context, queue->last, FX_NO_WAIT) == FALX_ERROR_TIMEOUT;
}

static void *release_when_idle(void *data)
{
    fx_cl_queue *queue = data;
    fx_thread_begin("falx-release");
    fx_cl_await(queue->context, queue->last, FX_FOREVER);
    release(queue);
    return NULL;
}

/* No later call may come, and a queue keeps its context alive. So in a foreign one it gets a
 * thread.
 */
static void keep(fx_cl_queue *queue)
{
    bool is_foreign = queue->context != &queue->context->device->own;
    if (is_foreign && fx_thread_start(release_when_idle, queue) == FALX_OK)
        return;
    queue->next = atomic_load(&kept);
    while (!atomic_compare_exchange_weak(&kept, &queue->next, queue))
        continue;
}

void fx_cl_queue_retire(fx_cl_queue *queue, cl_event last, bool is_idle)
{
    fx_message saved;
    fx_error_save(&saved);
    fx_cl_queue *doubtful = atomic_exchange(&kept, NULL);
    queue->last = last;
    if (is_idle || queue->context->device->platform->releases_at_once) {
        release(queue);
    } else {
        queue->next = doubtful;
        doubtful = queue;
    }
    for (fx_cl_queue *next; doubtful; doubtful = next) {
        next = doubtful->next;
        if (is_busy(doubtful))
            keep(doubtful);
        else
            release(doubtful);
    }
    fx_error_restore(&saved, FALX_OK);
}
