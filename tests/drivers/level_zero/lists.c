/* Events and immediate lists. A list here runs in order, but one that need not do so refuses a
 * command that nothing orders after the one before. */
#include "stand_in_ze.h"

struct _ze_event_pool_handle_t { // NOLINT(bugprone-reserved-identifier): the header's own names
    ze_context_handle_t context;
    uint32_t count;
    uint64_t taken; /* a bit for each index */
};

struct _ze_event_handle_t { // NOLINT(bugprone-reserved-identifier)
    ze_event_pool_handle_t pool;
    uint32_t index;
    bool is_signalled, will_be_signalled, is_destroyed;
    long waiters; /* that have not passed */
};

struct _ze_command_list_handle_t { // NOLINT(bugprone-reserved-identifier)
    engine engine;
    ze_context_handle_t context;
    ze_device_handle_t device;
    bool keeps_order, ends_in_barrier;
};

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                              uint32_t device_count, ze_device_handle_t *devices,
                              ze_event_pool_handle_t *pool)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_EVENT_POOL_DESC && desc->count - 1 < 64);
    REQUIRE(desc->flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE && (device_count == 0) == !devices);
    REQUIRE(!context->is_destroyed);
    *pool = new_object(sizeof **pool);
    **pool = (struct _ze_event_pool_handle_t){context, desc->count};
    context->objects++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool)
{
    LOCK();
    REQUIRE(pool->count > 0 && pool->taken == 0);
    pool->count = 0;
    pool->context->objects--;
    return outcome();
}

ze_result_t zeEventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
                          ze_event_handle_t *event)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_EVENT_DESC &&
            (desc->signal & ZE_EVENT_SCOPE_FLAG_HOST));
    REQUIRE(desc->index < pool->count && !(pool->taken >> desc->index & 1));
    pool->taken |= UINT64_C(1) << desc->index;
    *event = new_object(sizeof **event);
    **event = (struct _ze_event_handle_t){pool, desc->index};
    counts.events++;
    return ZE_RESULT_SUCCESS;
}

static bool is_unused(ze_event_handle_t event)
{
    return !event->is_destroyed && !event->will_be_signalled && event->waiters == 0;
}

ze_result_t zeEventDestroy(ze_event_handle_t event)
{
    LOCK();
    REQUIRE(is_unused(event));
    event->is_destroyed = true;
    event->pool->taken &= ~(UINT64_C(1) << event->index);
    counts.events--;
    return outcome();
}

ze_result_t zeEventHostReset(ze_event_handle_t event)
{
    ENTER();
    REQUIRE(is_unused(event));
    event->is_signalled = false;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout)
{
    ENTER();
    REQUIRE(!event->is_destroyed && (event->is_signalled || event->will_be_signalled));
    REQUIRE(timeout == 0 || timeout == UINT64_MAX);
    event->waiters++;
    while (timeout != 0 && !event->is_signalled)
        await_progress();
    event->waiters--;
    return event->is_signalled || is_lost ? outcome() : ZE_RESULT_NOT_READY;
}

ze_result_t zeEventQueryStatus(ze_event_handle_t event)
{
    return zeEventHostSynchronize(event, 0);
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *desc,
                                         ze_command_list_handle_t *list)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC && desc->ordinal == COMPUTE_GROUP);
    REQUIRE(desc->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS && !context->is_destroyed);
    *list = new_object(sizeof **list);
    /* An old driver takes the flag and ignores it. */
    **list = (struct _ze_command_list_handle_t){.context = context,
                                                .device = device,
                                                .keeps_order = (desc->flags & IN_ORDER_FLAG) &&
                                                               minor_version() >= 7,
                                                .ends_in_barrier = true};
    open_engine(&(*list)->engine);
    context->objects++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list)
{
    LOCK();
    /* A barrier that signals nothing may be left. */
    for (const operation *left = list->engine.first; left; left = left->next)
        REQUIRE(!left->run && !left->finish);
    close_engine(&list->engine);
    list->context->objects--;
    return outcome();
}

ze_result_t zeCommandListGetContextHandle(ze_command_list_handle_t list,
                                          ze_context_handle_t *context)
{
    REQUIRE(minor_version() >= 9);
    *context = list->context;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListGetDeviceHandle(ze_command_list_handle_t list, ze_device_handle_t *device)
{
    REQUIRE(minor_version() >= 9);
    *device = list->device;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t list, ze_bool_t *answer)
{
    REQUIRE(minor_version() >= 9 && list);
    *answer = true;
    return ZE_RESULT_SUCCESS;
}

/* Whatever a list does besides kernels and transfers. */
typedef struct step {
    operation base;
    ze_event_handle_t awaited, signalled;
    uint64_t *stamp;
    ze_module_handle_t module; /* of the launch before */
} step;

/* A wait watches the event's live state. */
static bool may_pass(const operation *base)
{
    const step *own = (const step *)base;
    return !own->awaited || own->awaited->is_signalled;
}

/* The bits above the valid ones are not zero. */
static uint64_t read_counter(void)
{
    long bits = setting("STAND_IN_ZE_TIMER_BITS", 32);
    uint64_t ticks = device_time() * (TICKS_PER_SECOND / 1000000) / 1000;
    return bits < 64 ? ticks | UINT64_MAX << bits : ticks;
}

static void finish_step(operation *base)
{
    const step *own = (const step *)base;
    if (own->awaited)
        own->awaited->waiters--;
    if (own->module)
        own->module->launches--;
    if (own->stamp)
        *own->stamp = read_counter();
    if (own->signalled) {
        own->signalled->will_be_signalled = false;
        own->signalled->is_signalled = true;
    }
}

static void add_step(ze_command_list_handle_t list, step wanted)
{
    ze_event_handle_t awaited = wanted.awaited, signalled = wanted.signalled;
    if (awaited) {
        /* Otherwise the list would wait for something that the host has yet to do. */
        REQUIRE(awaited->is_signalled || awaited->will_be_signalled);
        REQUIRE(!awaited->is_destroyed && awaited->pool->context == list->context);
        awaited->waiters++;
    }
    if (signalled) {
        REQUIRE(is_unused(signalled) && !signalled->is_signalled);
        REQUIRE(signalled->pool->context == list->context);
        signalled->will_be_signalled = true;
    }
    if (!awaited && !signalled && !wanted.stamp && !wanted.module)
        return;
    step *added = new_operation(sizeof *added);
    *added = wanted;
    added->base = (operation){.is_ready = may_pass, .finish = finish_step};
    enqueue(&list->engine, &added->base);
}

static void check_command(ze_command_list_handle_t list, uint32_t wait_count)
{
    REQUIRE(!list->engine.is_closed && wait_count == 0);
    REQUIRE(list->keeps_order || list->ends_in_barrier);
    list->ends_in_barrier = false;
}

static void check_memory(ze_command_list_handle_t list, const void *pointer, size_t bytes)
{
    const allocation *around = allocation_of(pointer);
    REQUIRE(fits(pointer, bytes));
    REQUIRE(!around || around->kind != FALX_MEMORY_DEVICE ||
            (around->context == list->context && around->device == list->device->card));
}

/* With events to wait for, a barrier does not follow the earlier commands. */
ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                       uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER();
    REQUIRE(!list->engine.is_closed && wait_count <= 1);
    REQUIRE(wait_count == 0 || list->keeps_order || list->ends_in_barrier);
    list->ends_in_barrier = true;
    add_step(list, (step){.awaited = wait_count ? *waits : NULL, .signalled = signal});
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t list, uint64_t *stamp,
                                                    ze_event_handle_t signal, uint32_t wait_count,
                                                    ze_event_handle_t *waits)
{
    ENTER();
    check_command(list, wait_count);
    REQUIRE(!waits && allocation_of(stamp) && allocation_of(stamp)->context == list->context);
    add_step(list, (step){.signalled = signal, .stamp = stamp});
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t bytes, ze_event_handle_t signal,
                                          uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER();
    REQUIRE(!waits);
    check_command(list, wait_count);
    check_memory(list, to, bytes);
    check_memory(list, from, bytes);
    enqueue(&list->engine, new_copy(to, from, bytes));
    add_step(list, (step){.signalled = signal});
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void *to,
                                          const void *pattern, size_t size, size_t bytes,
                                          ze_event_handle_t signal, uint32_t wait_count,
                                          ze_event_handle_t *waits)
{
    ENTER();
    REQUIRE(!waits && size <= (size_t)setting("STAND_IN_ZE_PATTERN", 16) && bytes % size == 0);
    check_command(list, wait_count);
    check_memory(list, to, bytes);
    enqueue(&list->engine, new_fill(to, pattern, size, size, bytes / size));
    add_step(list, (step){.signalled = signal});
    return ZE_RESULT_SUCCESS;
}

static ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                 const ze_group_count_t *groups, ze_event_handle_t signal,
                                 uint32_t wait_count, bool is_cooperative)
{
    ENTER();
    const uint32_t *local = kernel->group;
    fx_cpu_grid grid = {{groups->groupCountX, groups->groupCountY, groups->groupCountZ},
                        {local[0], local[1], local[2]}};
    /* As Intel's driver does, it takes the work dimension from the sizes. */
    grid.dims = grid.groups[2] * local[2] > 1 ? 3 : grid.groups[1] * local[1] > 1 ? 2 : 1;
    REQUIRE(!kernel->is_destroyed && kernel->module->context == list->context);
    REQUIRE(kernel->module->device == list->device);
    REQUIRE(!is_cooperative ||
            grid.groups[0] * grid.groups[1] * grid.groups[2] <= resident_groups(list->device));
    check_command(list, wait_count);
    kernel->module->launches++;
    enqueue(&list->engine, new_bound_launch(&kernel->bound, grid, LOCAL_BYTES, is_cooperative));
    add_step(list, (step){.signalled = signal, .module = kernel->module});
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                            ze_kernel_handle_t kernel,
                                            const ze_group_count_t *groups,
                                            ze_event_handle_t signal, uint32_t wait_count,
                                            ze_event_handle_t *waits)
{
    REQUIRE(!waits);
    return append_launch(list, kernel, groups, signal, wait_count, false);
}

ze_result_t
zeCommandListAppendLaunchCooperativeKernel(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                           const ze_group_count_t *groups, ze_event_handle_t signal,
                                           uint32_t wait_count, ze_event_handle_t *waits)
{
    REQUIRE(!waits);
    return append_launch(list, kernel, groups, signal, wait_count, true);
}
