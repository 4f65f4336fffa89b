/* Allocating and freeing as commands. */
#include "core/memory/pool.h"
#include "core/queue/submit.h"

typedef struct queue_request {
    fx_request request;
    falx_queue *queue;
    const falx_order *order;
    /* What an in-order queue last waited for. */
    uint64_t awaited_stream, awaited_position;
} queue_request;

static bool is_from_same_queue(const falx_queue *queue, const fx_block *block)
{
    return queue->in_order && block->freed_on == queue->streams[0].id;
}

static bool is_up_to(fx_signal *signal, uint64_t stream, uint64_t position)
{
    return fx_signal_get_state(signal) == FX_SIGNAL_ISSUED && signal->stream_id == stream &&
           signal->position <= position;
}

static bool follows(const fx_request *request, const fx_block *block)
{
    const queue_request *own = FX_CONTAINER(request, const queue_request, request);
    bool does = is_from_same_queue(own->queue, block) ||
                is_up_to(block->freed, own->awaited_stream, own->awaited_position);
    for (size_t i = 0; !does && i < own->order->after_count; i++) {
        fx_signal *awaited = fx_event_get_signal(own->order->after[i]);
        does = awaited == block->freed ||
               (awaited && fx_signal_get_state(awaited) == FX_SIGNAL_ISSUED &&
                is_up_to(block->freed, awaited->stream_id, awaited->position));
        fx_signal_release(awaited);
    }
    return does;
}

static void make_request(queue_request *own, falx_queue *queue, size_t bytes,
                         const falx_order *order)
{
    *own = (queue_request){{queue->context, bytes, follows}, queue, order};
    fx_light_lock(&queue->lock);
    if (queue->in_order && !queue->oldest) {
        own->awaited_stream = queue->streams[0].awaited_stream;
        own->awaited_position = queue->streams[0].awaited_position;
    }
    fx_light_unlock(&queue->lock);
}

static void describe_first_use(fx_command *command, const fx_block *block)
{
    fx_command_init(command, FX_ROLE_WORK);
    if (block->is_new && block->pool->is_zeroed)
        command->work = (fx_work){FX_WORK_FILL, .fill = {block->start, block->bytes, {0}, 1}};
}

/* All later commands wait, as the user need not have asked for an event. */
static falx_status submit_wait(fx_sequence *sequence, fx_signal *signal)
{
    falx_event holder = {.signal = signal}, *event = &holder;
    fx_command wait;
    fx_command_init(&wait, FX_ROLE_WAIT);
    return fx_sequence_submit(sequence, &wait, &(falx_order){&event, 1});
}

/* So do they wait for the zeros. */
static falx_status submit_first_use(fx_sequence *sequence, fx_command *command,
                                    const falx_order *order)
{
    if (command->work.kind == FX_WORK_NONE || sequence->queue->in_order)
        return fx_sequence_submit(sequence, command, order);
    sequence->latest.profiling = order->signal && order->signal->profiling;
    FX_TRY(fx_sequence_submit(sequence, command,
                              &(falx_order){order->after, order->after_count, &sequence->latest}));
    FX_TRY(submit_wait(sequence, sequence->latest.signal));
    fx_sequence_hand_on(sequence, order->signal);
    return FALX_OK;
}

static falx_status submit_allocation(falx_queue *queue, const fx_block *block,
                                     const falx_order *order)
{
    fx_command command;
    describe_first_use(&command, block);
    bool waits = block->freed && !is_from_same_queue(queue, block);
    bool is_seen = command.work.kind != FX_WORK_NONE || order->signal || order->after_count > 0;
    if (!waits && !is_seen)
        return FALX_OK;
    fx_sequence sequence;
    FX_TRY(fx_sequence_open(&sequence, queue));
    fx_light_lock(&queue->lock);
    falx_status status = waits ? submit_wait(&sequence, block->freed) : FALX_OK;
    if (status == FALX_OK && is_seen)
        status = submit_first_use(&sequence, &command, order);
    return fx_sequence_close(&sequence, status);
}

/* Every replay has the same memory, so the graph holds it too. */
static falx_status record_allocation(fx_recorder *recorder, falx_queue *queue, fx_block *block,
                                     const falx_order *order)
{
    fx_command command;
    describe_first_use(&command, block);
    fx_refs_add(&block->refs);
    falx_status status =
        recorder->take_holding(recorder, queue, &command, order, fx_block_release, block);
    if (status != FALX_OK)
        fx_block_release(block);
    return status;
}

static falx_status allocate(falx_queue *queue, falx_pool *pool, size_t bytes, fx_recorder *recorder,
                            const falx_order *order, void **pointer)
{
    queue_request own;
    make_request(&own, queue, bytes, order);
    if (recorder)
        own.request.follows = NULL;
    fx_block *block;
    FX_TRY(fx_pool_allocate(pool, &own.request, &block));
    falx_status status = recorder ? record_allocation(recorder, queue, block, order)
                                  : submit_allocation(queue, block, order);
    if (status != FALX_OK) {
        fx_block_release(block);
        return status;
    }
    fx_allocations_lend(block->start, queue->context, bytes);
    *pointer = block->start;
    return FALX_OK;
}

static falx_status check_pool(const falx_queue *queue, const falx_pool *pool)
{
    const fx_device_context *owner = pool->device_context;
    bool is_foreign = owner->signals.is_foreign || queue->context->foreign;
    if (pool->context ? pool->context != queue->context
                      : is_foreign && owner != queue->device_context)
        return FX_INVALID("the pool is of another context than the queue; create it in "
                          "falx_queue_context(queue)");
    if (owner != queue->device_context &&
        (pool->kind != FALX_MEMORY_HOST || !fx_context_has_device(queue->context, owner->device)))
        return FX_INVALID("the pool is of %s, but the queue is on %s; use a pool of that device",
                          owner->device->info.selector, queue->device->info.selector);
    return FALX_OK;
}

static falx_status submit_nothing(falx_queue *queue, const falx_order *order)
{
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    return fx_queue_submit(queue, &command, order);
}

falx_status falx_enqueue_malloc(falx_queue *queue, falx_pool *pool, size_t bytes, void **pointer,
                                const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    FX_REQUIRE(pointer);
    FX_TRY(pool ? check_pool(queue, pool)
                : fx_pool_default(queue->device_context, FALX_MEMORY_DEVICE, &pool));
    if (bytes == 0) {
        FX_TRY(submit_nothing(queue, order));
        *pointer = NULL;
        return FALX_OK;
    }
    order = order ? order : &fx_no_order;
    fx_recorder *recorder;
    FX_TRY(fx_queue_route(queue, order, &recorder));
    falx_status status = recorder == &fx_capture
                             ? fx_capture_refuse("allocate")
                             : allocate(queue, pool, bytes, recorder, order, pointer);
    if (recorder)
        fx_counted_release(&recorder->counted);
    return status;
}

static falx_status submit_free(falx_queue *queue, fx_block *block, fx_command *command,
                               const falx_order *order)
{
    fx_sequence sequence;
    FX_TRY(fx_sequence_open(&sequence, queue));
    sequence.latest.profiling = order->signal && order->signal->profiling;
    fx_light_lock(&queue->lock);
    falx_status status = fx_sequence_submit(
        &sequence, command, &(falx_order){order->after, order->after_count, &sequence.latest});
    if (status == FALX_OK) {
        fx_sequence_hand_on(&sequence, order->signal);
        if (block->freed)
            fx_signal_release_to(block->freed, fx_queue_signals(queue), &queue->spares);
        block->freed = fx_signal_retain(sequence.latest.signal);
        block->freed_on = queue->streams[0].id;
    }
    FX_TRY(fx_sequence_close(&sequence, status));
    fx_block_release(block);
    return FALX_OK;
}

/* A graph takes over the user's reference. */
static falx_status free_block(falx_queue *queue, void *pointer, fx_recorder *recorder,
                              const falx_order *order)
{
    fx_allocation taken;
    FX_TRY(fx_allocations_take(queue->context, pointer, true, &taken));
    fx_block *block = taken.block;
    fx_command command;
    fx_command_init(&command, FX_ROLE_WORK);
    falx_status status;
    if (!recorder)
        status = submit_free(queue, block, &command, order);
    else if (atomic_load(&block->refs) == 1)
        status = FX_INVALID("a graph cannot free %p in each replay, as no graph allocated it; free "
                            "it after the recording",
                            pointer);
    else
        status = recorder->take_holding(recorder, queue, &command, order, fx_block_release, block);
    if (status != FALX_OK)
        fx_allocations_lend(pointer, queue->context, block->asked_bytes);
    return status;
}

falx_status falx_enqueue_free(falx_queue *queue, void *pointer, const falx_order *order)
{
    FX_ENTER();
    FX_REQUIRE(queue);
    if (!pointer)
        return submit_nothing(queue, order);
    order = order ? order : &fx_no_order;
    fx_recorder *recorder;
    FX_TRY(fx_queue_route(queue, order, &recorder));
    falx_status status = recorder == &fx_capture ? fx_capture_refuse("free memory")
                                                 : free_block(queue, pointer, recorder, order);
    if (recorder)
        fx_counted_release(&recorder->counted);
    return status;
}
