/* Events and their pools. */
#include "stand_in_ze.h"

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                              uint32_t device_count, ze_device_handle_t *devices,
                              ze_event_pool_handle_t *pool)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_EVENT_POOL_DESC && desc->count - 1 < 64);
    REQUIRE(desc->flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE && (device_count == 0) == !devices);
    *pool = new_object(sizeof **pool);
    **pool = (struct _ze_event_pool_handle_t){living(context->state), desc->count};
    context->state->objects++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool)
{
    LOCK();
    living(pool->context)->objects--;
    REQUIRE(pool->count > 0 && pool->taken == 0);
    pool->count = 0;
    return outcome();
}

ze_result_t zeEventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
                          ze_event_handle_t *event)
{
    ENTER();
    REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_EVENT_DESC &&
            (desc->signal & ZE_EVENT_SCOPE_FLAG_HOST));
    living(pool->context);
    REQUIRE(desc->index < pool->count && !(pool->taken >> desc->index & 1));
    pool->taken |= UINT64_C(1) << desc->index;
    *event = new_object(sizeof **event);
    **event = (struct _ze_event_handle_t){pool, desc->index};
    counts.events++;
    return ZE_RESULT_SUCCESS;
}

bool is_unused(ze_event_handle_t event)
{
    living(event->pool->context);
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
    event->is_signalled = event->was_seen = false;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout)
{
    ENTER();
    REQUIRE(!event->is_destroyed && (event->is_signalled || event->will_be_signalled));
    REQUIRE(timeout == 0 || timeout == UINT64_MAX);
    event->waiters++;
    living(event->pool->context);
    while (timeout != 0 && !event->is_signalled && !is_lost)
        await_progress();
    event->waiters--;
    event->was_seen = event->is_signalled;
    /* Only a call that waits looks for a hang. */
    if (timeout == 0)
        return event->is_signalled ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
    return outcome();
}

ze_result_t zeEventQueryStatus(ze_event_handle_t event)
{
    return zeEventHostSynchronize(event, 0);
}
