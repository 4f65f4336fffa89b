/* Immediate lists. A list here runs in order, but one that need not do so refuses a
 * command that nothing orders after the one before. */
#include "stand_in_ze.h"

#include <string.h>

struct _ze_command_list_handle_t { // NOLINT(bugprone-reserved-identifier)
    engine engine;
    context_state *context;
    ze_device_handle_t device;
    bool keeps_order, ends_in_barrier;
    uint32_t index; /* of its engine */
    long patterns;
    ze_command_list_handle_t next;
};

static ze_command_list_handle_t lists;
static bool is_engine_taken[8];

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *desc,
                                         ze_command_list_handle_t *list)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC && desc->ordinal == COMPUTE_GROUP);
    REQUIRE(desc->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    REQUIRE(desc->index < setting("STAND_IN_ZE_ENGINES", 1) &&
            desc->index < FX_COUNT(is_engine_taken));
    *list = new_object(sizeof **list);
    /* An old driver takes the flag and ignores it. */
    **list = (struct _ze_command_list_handle_t){.context = living(context->state),
                                                .device = device,
                                                .keeps_order = (desc->flags & IN_ORDER_FLAG) &&
                                                               minor_version() >= 7,
                                                .ends_in_barrier = true,
                                                .index = desc->index,
                                                .next = lists};
    lists = *list;
    context->state->objects++;
    open_engine(&(*list)->engine);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list)
{
    LOCK();
    /* A barrier that signals nothing may be left. */
    for (const operation *left = list->engine.first; left; left = left->next)
        REQUIRE(!left->run && !left->finish);
    living(list->context);
    /* An old driver waits for all that the list's engine has been given. */
    for (ze_command_list_handle_t other = lists; other && minor_version() < 9; other = other->next)
        if (other->device == list->device && other->index == list->index)
            await_engine(&other->engine, other->engine.submitted);
    close_engine(&list->engine);
    list->context->objects--;
    counts.patterns -= list->patterns;
    return outcome();
}

ze_result_t zeCommandListGetContextHandle(ze_command_list_handle_t list,
                                          ze_context_handle_t *context)
{
    REQUIRE(minor_version() >= 9);
    *context = list->context->handle;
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
    return !own->awaited || own->awaited->is_signalled || is_lost;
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
    if (own->signalled && !(is_lost && hangs())) {
        own->signalled->will_be_signalled = false;
        own->signalled->is_signalled = true;
    }
}

static void add_step(ze_command_list_handle_t list, step wanted)
{
    ze_event_handle_t awaited = wanted.awaited, signalled = wanted.signalled;
    living(list->context);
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

/* On an ordered list of a discrete card, the calling thread makes a small copy between pinned and
 * device memory, after waiting for the list. */
static bool is_left_to_host(ze_command_list_handle_t list, const void *to, const void *from,
                            size_t bytes)
{
    const allocation *target = allocation_of(to), *source = allocation_of(from);
    if (!list->keeps_order || !target || !source ||
        list->device->card == setting("STAND_IN_ZE_INTEGRATED", -1))
        return false;
    if (source->kind == FALX_MEMORY_HOST)
        return target->kind == FALX_MEMORY_DEVICE && bytes <= 50 * FX_KIB;
    return source->kind == FALX_MEMORY_DEVICE && target->kind == FALX_MEMORY_HOST && bytes <= 128;
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t bytes, ze_event_handle_t signal,
                                          uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER();
    REQUIRE(wait_count == (waits != NULL));
    check_command(list, 0);
    check_memory(list, to, bytes);
    check_memory(list, from, bytes);
    add_step(list, (step){.awaited = waits ? *waits : NULL});
    enqueue(&list->engine, new_copy(to, from, bytes));
    add_step(list, (step){.signalled = signal});
    if ((!waits || (*waits)->was_seen) && is_left_to_host(list, to, from, bytes))
        await_engine(&list->engine, list->engine.submitted);
    return ZE_RESULT_SUCCESS;
}

/* One command, which the host never carries out. */
typedef struct region_copy {
    operation base;
    char *to;
    const char *from;
    size_t width, height, to_pitch, from_pitch;
} region_copy;

static void run_region_copy(operation *base)
{
    const region_copy *own = (const region_copy *)base;
    for (size_t row = 0; row < own->height; row++)
        memcpy(own->to + row * own->to_pitch, own->from + row * own->from_pitch, own->width);
}

ze_result_t zeCommandListAppendMemoryCopyRegion(ze_command_list_handle_t list, void *to,
                                                const ze_copy_region_t *target, uint32_t to_pitch,
                                                uint32_t to_slice, const void *from,
                                                const ze_copy_region_t *source, uint32_t from_pitch,
                                                uint32_t from_slice, ze_event_handle_t signal,
                                                uint32_t wait_count, ze_event_handle_t *waits)
{
    ENTER();
    REQUIRE(!waits && target->depth + to_slice + from_slice == 0);
    REQUIRE(memcmp(target, source, sizeof *target) == 0);
    check_command(list, wait_count);
    size_t width = target->width, height = target->height;
    check_memory(list, to, (height - 1) * to_pitch + width);
    check_memory(list, from, (height - 1) * from_pitch + width);
    region_copy *added = new_operation(sizeof *added);
    *added = (region_copy){{.run = run_region_copy}, to, from, width, height, to_pitch, from_pitch};
    enqueue(&list->engine, &added->base);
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
    list->patterns += size > 1;
    counts.patterns += size > 1;
    /* It counts in 32 bits: words where it can, and otherwise bytes. */
    bool has_words = size > 1 && (uintptr_t)to % 4 == 0 && bytes % 4 == 0;
    bytes = has_words ? (size_t)(uint32_t)(bytes / 4) * 4 : (uint32_t)bytes;
    size_t pitch = setting("STAND_IN_ZE_SPARSE", 0) ? FX_MIB : size;
    if (bytes > 0)
        enqueue(&list->engine, new_fill(to, pattern, size, pitch, fx_divide_up(bytes, pitch)));
    add_step(list, (step){.signalled = signal});
    return ZE_RESULT_SUCCESS;
}

/* Before a kernel it takes the list's engine, and after it gives it back. */
typedef struct turn {
    operation base;
    bool *is_taken, takes;
} turn;

static bool is_its_turn(const operation *base)
{
    const turn *own = (const turn *)base;
    return *own->is_taken != own->takes;
}

static void change_turn(operation *base)
{
    const turn *own = (const turn *)base;
    *own->is_taken = own->takes;
}

static void add_turn(ze_command_list_handle_t list, bool takes)
{
    if (!setting("STAND_IN_ZE_ENGINES", 0))
        return;
    turn *added = new_operation(sizeof *added);
    *added = (turn){
        {.is_ready = is_its_turn, .finish = change_turn}, &is_engine_taken[list->index], takes};
    enqueue(&list->engine, &added->base);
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
    add_turn(list, true);
    enqueue(&list->engine, new_bound_launch(&kernel->bound, grid, LOCAL_BYTES, is_cooperative));
    add_turn(list, false);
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
