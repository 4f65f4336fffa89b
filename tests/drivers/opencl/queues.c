/* Queues, events and commands. */
#include "stand_in_cl.h"

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the header's own names
struct _cl_command_queue {
    object base;
    engine engine;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    uint64_t flushed; /* nobody may count on commands after this position to start */
};

struct _cl_event {
    object base;
    cl_command_queue queue;
    uint64_t position;
    cl_ulong start, end;
};
// NOLINTEND(bugprone-reserved-identifier)

/* As with real drivers, a submitter that is this far ahead waits. */
enum {
    QUEUE_DEPTH = 4096
};

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *result)
{
    ENTER_CREATE(result);
    REQUIRE(has_device(context, device));
    if (properties & ~queue_properties()) {
        *result = CL_INVALID_QUEUE_PROPERTIES;
        return NULL;
    }
    cl_command_queue queue = new_cl_object(sizeof *queue);
    open_engine(&queue->engine);
    queue->context = context;
    queue->device = device;
    queue->properties = properties;
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info which, size_t room,
                             void *into, size_t *size)
{
    ENTER();
    REQUIRE(queue->base.references > 0);
    if (which == CL_QUEUE_PROPERTIES)
        return ANSWER(cl_ulong, queue->properties);
    return ANSWER(void *,
                  which == CL_QUEUE_CONTEXT ? (void *)queue->context : (void *)queue->device);
}

static cl_int flush(cl_command_queue queue)
{
    LOCK();
    REQUIRE(queue->base.references > 0);
    queue->flushed = queue->engine.submitted;
    return CL_SUCCESS;
}

static cl_int finish(cl_command_queue queue)
{
    ENTER();
    queue->flushed = queue->engine.submitted;
    await_engine(&queue->engine, queue->engine.submitted);
    return CL_SUCCESS;
}

static cl_int release_queue(cl_command_queue queue)
{
    LOCK();
    if (drop(&queue->base)) {
        queue->flushed = queue->engine.submitted;
        await_engine(&queue->engine, queue->engine.submitted);
        close_engine(&queue->engine);
    }
    return CL_SUCCESS;
}

static bool is_complete(cl_event event)
{
    return event->queue->engine.completed >= event->position;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name.
void __lsan_ignore_object(const void *object) __attribute__((weak));

/* falx releases nothing once the process is exiting, and a worker may get to a queue only then. So
 * it is `counts` that shows a leak. */
static cl_event new_event(void)
{
    cl_event event = new_operation(sizeof *event);
    if (__lsan_ignore_object)
        __lsan_ignore_object(event);
    counts.events++;
    return event;
}

static void drop_event(cl_event event)
{
    if (event && drop(&event->base)) {
        counts.events--;
        free(event);
    }
}

static cl_int retain_event(cl_event event)
{
    LOCK();
    REQUIRE(event->base.references++ > 0);
    return CL_SUCCESS;
}

static cl_int release_event(cl_event event)
{
    LOCK();
    drop_event(event);
    return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    ENTER();
    REQUIRE(count == 1);
    await_engine(&(*events)->queue->engine, (*events)->position);
    return is_lost ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

/* Polling does not flush, so it would go on for ever. */
static cl_int get_event_info(cl_event event, cl_event_info which, size_t room, void *into,
                             size_t *size)
{
    ENTER();
    REQUIRE(which == CL_EVENT_COMMAND_EXECUTION_STATUS && event->position <= event->queue->flushed);
    return ANSWER(cl_int, is_lost              ? CL_OUT_OF_RESOURCES
                          : is_complete(event) ? CL_COMPLETE
                                               : CL_QUEUED);
}

static cl_int get_profile(cl_event event, cl_profiling_info which, size_t room, void *into,
                          size_t *size)
{
    ENTER();
    if (!(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) || !is_complete(event))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, which == CL_PROFILING_COMMAND_START ? event->start : event->end);
}

/* One goes before each command and one after it. */
typedef struct step {
    operation base;
    cl_event awaited, own;
    cl_ulong *stamp;
    size_t buffer_count;
    cl_mem buffers[];
} step;

static bool may_pass(const operation *base)
{
    const step *own = (const step *)base;
    return !own->awaited || is_complete(own->awaited);
}

static void finish_step(operation *base)
{
    const step *own = (const step *)base;
    if (own->stamp)
        *own->stamp = device_time();
    drop_event(own->awaited);
    drop_event(own->own);
    for (size_t i = 0; i < own->buffer_count; i++)
        drop_buffer(own->buffers[i]);
}

static step *add_step(cl_command_queue queue, size_t buffer_count)
{
    step *added = new_operation(sizeof *added + buffer_count * sizeof(cl_mem));
    added->base = (operation){.is_ready = may_pass, .finish = finish_step};
    enqueue(&queue->engine, &added->base);
    return added;
}

#define EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

/* `work` is NULL for a marker or a barrier. */
static cl_int add_command(cl_command_queue queue, operation *work, const cl_mem *buffers,
                          size_t buffer_count, EVENTS)
{
    REQUIRE(queue->base.references > 0 && wait_count <= 1 && (wait_count == 0) == !waits);
    step *before = add_step(queue, 0);
    if (wait_count > 0) {
        before->awaited = *waits;
        REQUIRE((*waits)->base.references++ > 0 && (*waits)->queue->context == queue->context);
        REQUIRE((*waits)->queue == queue || (*waits)->position <= (*waits)->queue->flushed);
    }
    if (work)
        enqueue(&queue->engine, work);
    step *after = add_step(queue, buffer_count);
    for (size_t i = 0; i < buffer_count; i++) {
        REQUIRE(!buffers[i] ||
                (buffers[i]->context == queue->context && buffers[i]->base.references++ > 0));
        after->buffers[after->buffer_count++] = buffers[i];
    }
    if (event) {
        *event = after->own = new_event();
        **event = (struct _cl_event){
            {&dispatch, 2}, queue, queue->engine.submitted, device_time(), device_time()};
        before->stamp = work ? &(*event)->start : NULL;
        after->stamp = work ? &(*event)->end : NULL;
    }
    if (queue->engine.submitted - queue->engine.completed >= QUEUE_DEPTH)
        await_engine(&queue->engine, queue->engine.submitted - QUEUE_DEPTH / 2);
    return CL_SUCCESS;
}

static cl_int enqueue_marker(cl_command_queue queue, EVENTS)
{
    ENTER();
    return add_command(queue, NULL, NULL, 0, wait_count, waits, event);
}

static char *inside(cl_mem buffer, size_t offset, size_t bytes)
{
    REQUIRE(buffer && offset + bytes <= buffer->bytes);
    return buffer->start + offset;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                          size_t bytes, void *to, EVENTS)
{
    ENTER();
    REQUIRE(!blocks);
    return add_command(queue, new_copy(to, inside(from, offset, bytes), bytes), &from, 1,
                       wait_count, waits, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                           size_t bytes, const void *from, EVENTS)
{
    ENTER();
    REQUIRE(!blocks);
    /* It might read the source now, as NVIDIA's does, so no command may still be about to write it.
     */
    for (const operation *earlier = queue->engine.first; earlier; earlier = earlier->next)
        REQUIRE(!earlier->run);
    return add_command(queue, new_copy(inside(to, offset, bytes), from, bytes), &to, 1, wait_count,
                       waits, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t bytes, EVENTS)
{
    ENTER();
    return add_command(
        queue, new_copy(inside(to, to_offset, bytes), inside(from, from_offset, bytes), bytes),
        (cl_mem[]){from, to}, 2, wait_count, waits, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem to, const void *pattern, size_t size,
                          size_t offset, size_t bytes, EVENTS)
{
    ENTER();
    return add_command(queue,
                       new_fill(inside(to, offset, bytes), pattern, size, size, bytes / size), &to,
                       1, wait_count, waits, event);
}

static bool is_within_reach(cl_command_queue queue, const void *pointer, size_t bytes)
{
    const allocation *around = allocation_of(pointer);
    return fits(pointer, bytes) &&
           (!around || around->kind != FALX_MEMORY_DEVICE || around->context == queue->context);
}

static cl_int copy_usm(cl_command_queue queue, cl_bool blocks, void *to, const void *from,
                       size_t bytes, EVENTS)
{
    ENTER();
    to = behind(to);
    from = behind(from);
    REQUIRE(!blocks && is_within_reach(queue, to, bytes) && is_within_reach(queue, from, bytes));
    return add_command(queue, new_copy(to, from, bytes), NULL, 0, wait_count, waits, event);
}

static cl_int fill_usm(cl_command_queue queue, void *to, const void *pattern, size_t size,
                       size_t bytes, EVENTS)
{
    ENTER();
    to = behind(to);
    REQUIRE(allocation_of(to) && allocation_of(to)->context == queue->context && fits(to, bytes));
    return add_command(queue, new_fill(to, pattern, size, size, bytes / size), NULL, 0, wait_count,
                       waits, event);
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                             const size_t *offset, const size_t *global, const size_t *local,
                             EVENTS)
{
    ENTER();
    fx_cpu_grid grid = {{1, 1, 1}, {1, 1, 1}, .dims = dims};
    REQUIRE(!offset && local && kernel->base.references > 0 && kernel->context == queue->context);
    REQUIRE(kernel->follows_pointers || queue->device->is_cpu || getenv("STAND_IN_CL_AMD"));
    for (size_t d = 0; d < dims; d++) {
        REQUIRE(global[d] % local[d] == 0);
        grid.groups[d] = global[d] / local[d];
        grid.local[d] = local[d];
    }
    size_t count = kernel->bound.twin.signature->param_count;
    for (size_t i = 0; i < count; i++) {
        char *pointer =
            kernel->buffers[i] ? inside(kernel->buffers[i], kernel->offsets[i], 1) : NULL;
        if (pointer)
            bind_argument(&kernel->bound, i, sizeof pointer, (void *)&pointer);
    }
    return add_command(queue, new_bound_launch(&kernel->bound, grid, LOCAL_BYTES, false),
                       kernel->buffers, count, wait_count, waits, event);
}

typedef struct native_kernel {
    operation base;
    void (*function)(void *args);
    max_align_t args[];
} native_kernel;

static void run_native_kernel(operation *base)
{
    native_kernel *own = (native_kernel *)base;
    own->function(own->args);
}

static cl_int enqueue_native_kernel(cl_command_queue queue, void (*function)(void *), void *args,
                                    size_t size, cl_uint buffer_count, const cl_mem *buffers,
                                    const void **places, EVENTS)
{
    ENTER();
    REQUIRE(args && buffer_count == 0 && !buffers && !places);
    native_kernel *made = new_operation(sizeof *made + size);
    *made = (native_kernel){{.run = run_native_kernel}, function};
    memcpy(made->args, args, size);
    return add_command(queue, &made->base, NULL, 0, wait_count, waits, event);
}

void list_queue_functions(void)
{
    dispatch.clCreateCommandQueue = create_queue;
    dispatch.clGetCommandQueueInfo = get_queue_info;
    dispatch.clReleaseCommandQueue = release_queue;
    dispatch.clFlush = flush;
    dispatch.clFinish = finish;
    dispatch.clRetainEvent = retain_event;
    dispatch.clReleaseEvent = release_event;
    dispatch.clWaitForEvents = wait_for_events;
    dispatch.clGetEventInfo = get_event_info;
    dispatch.clGetEventProfilingInfo = get_profile;
    dispatch.clEnqueueMarkerWithWaitList = dispatch.clEnqueueBarrierWithWaitList = enqueue_marker;
    dispatch.clEnqueueReadBuffer = read_buffer;
    dispatch.clEnqueueWriteBuffer = write_buffer;
    dispatch.clEnqueueCopyBuffer = copy_buffer;
    dispatch.clEnqueueFillBuffer = fill_buffer;
    dispatch.clEnqueueNDRangeKernel = enqueue_kernel;
    dispatch.clEnqueueNativeKernel = enqueue_native_kernel;
}

any_function *find_queue_extension(const char *name)
{
    OFFER(clEnqueueMemcpyINTEL, copy_usm);
    OFFER(clEnqueueMemFillINTEL, fill_usm);
    return NULL;
}
