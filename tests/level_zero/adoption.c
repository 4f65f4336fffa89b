/* falx as a guest on an immediate command list, in its owner's context. The stand-in refuses a
 * command that is not ordered after the one before, and any use of a destroyed context. */
#include "fixture.h"

#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdlib.h>

static void *loader;

#define ZE(function, ...)                                                                          \
    assert_int_equal(                                                                              \
        (__extension__(__typeof__(&(function))) dlsym(loader, #function))(__VA_ARGS__),            \
        ZE_RESULT_SUCCESS)

typedef struct owner {
    ze_context_handle_t context;
    ze_command_list_handle_t list;
    int *cell;
} owner;

static bool is_recent(void)
{
    return getenv("STAND_IN_ZE_VERSION") != NULL;
}

#define NEED_ADOPTION()                                                                            \
    if (!is_recent() || !dlsym(loader, "zeCommandListGetContextHandle"))                           \
    SKIP("this driver or loader cannot tell a list's context")

static owner open_owner(void)
{
    ze_driver_handle_t driver = NULL;
    ze_device_handle_t device = NULL;
    owner made = {0};
    uint32_t one = 1;
    ze_result_t (*get_drivers)(uint32_t *, ze_driver_handle_t *, void *);
    *(void **)&get_drivers = dlsym(loader, "zeInitDrivers");
    if (is_recent() && get_drivers)
        assert_int_equal(get_drivers(&one, &driver, &(ze_context_desc_t){0x20021, NULL, 1}), 0);
    else
        ZE(zeDriverGet, &one, &driver);
    ZE(zeDeviceGet, driver, &one, &device);
    ZE(zeContextCreate, driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC},
       &made.context);
    ZE(zeCommandListCreateImmediate, made.context, device,
       &(ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = 1,
                                  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS},
       &made.list);
    ZE(zeMemAllocHost, made.context,
       &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, sizeof *made.cell, 4,
       (void **)&made.cell);
    *made.cell = 0;
    return made;
}

static void await_list(const owner *of)
{
    ze_event_pool_handle_t pool = NULL;
    ze_event_handle_t event = NULL;
    ZE(zeEventPoolCreate, of->context,
       &(ze_event_pool_desc_t){ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL,
                               ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1},
       0, NULL, &pool);
    ZE(zeEventCreate, pool,
       &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST},
       &event);
    ZE(zeCommandListAppendBarrier, of->list, event, 0, NULL);
    ZE(zeEventHostSynchronize, event, UINT64_MAX);
    ZE(zeEventDestroy, event);
    ZE(zeEventPoolDestroy, pool);
}

/* Gives the number of objects that falx has left in the context. */
static long close_owner(const owner *closed)
{
    long before = the.stand_in->count().left_behind;
    await_list(closed);
    ZE(zeCommandListDestroy, closed->list);
    ZE(zeMemFree, closed->context, closed->cell);
    ZE(zeContextDestroy, closed->context);
    return the.stand_in->count().left_behind - before;
}

static falx_queue *adopt(const owner *of)
{
    falx_queue *queue;
    OK(falx_queue_adopt(the.device, of->list, 0, &queue));
    assert_ptr_not_equal(falx_queue_context(queue), the.context);
    return queue;
}

static void add(falx_queue *queue, int *cell, int value, falx_event *done)
{
    falx_program *program;
    falx_kernel *found;
    OK(falx_program_open(falx_queue_context(queue), the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "add", &found));
    OK(falx_enqueue_kernel(queue, found, ITEMS(1), ARGS(PTR(cell), INT(value)), SIGNAL(done)));
    falx_program_release(program);
}

/* Adds 5, and waits for that. */
static void visit(const owner *host)
{
    falx_queue *queue = adopt(host);
    falx_event *done;
    OK(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &done));
    uint64_t before = now_ns();
    add(queue, host->cell, 2, NULL);
    add(queue, host->cell, 3, done);
    ASSERT_ORDERED(before - MILLISECOND, times_of(done).start_ns);
    ASSERT_ORDERED(times_of(done).end_ns, now_ns() + MILLISECOND);
    falx_event_release(done);
    falx_queue_release(queue);
}

/* Adds 1, and has left before that has run. A release that waited would never return. */
static void visit_a_busy_device(const owner *host)
{
    the.stand_in->occupy(true);
    falx_queue *queue = adopt(host);
    add(queue, host->cell, 1, NULL);
    falx_queue_release(queue);
    the.stand_in->occupy(false);
}

TEST(what_cannot_be_a_queue_is_refused)
{
    owner host = open_owner();
    falx_queue *refused;
    FAILS(falx_queue_adopt(the.device, NULL, 0, &refused), FALX_ERROR_INVALID, "no default queue");
    if (!is_recent())
        FAILS(falx_queue_adopt(the.device, host.list, 0, &refused),
              FALX_ERROR_FEATURE_NOT_SUPPORTED, "1.9");
    assert_int_equal(close_owner(&host), 0);
}

TEST(a_guest_keeps_order_and_leaves_nothing)
{
    NEED_ADOPTION();
    owner host = open_owner();
    for (int round = 1; round <= 2; round++) {
        ZE(zeCommandListAppendMemoryFill, host.list, host.cell, &round, sizeof round, sizeof round,
           NULL, 0, NULL);
        visit(&host);
        assert_int_equal(*host.cell, round + 5);
    }
    assert_int_equal(close_owner(&host), 0);
}

TEST(a_pending_fill_leaves_nothing)
{
    NEED_ADOPTION();
    owner host = open_owner();
    the.stand_in->occupy(true);
    falx_queue *queue = adopt(&host);
    OK(falx_enqueue_fill(queue, host.cell, &(int){9}, sizeof(int), 1, NULL));
    falx_queue_release(queue);
    the.stand_in->occupy(false);
    await_list(&host);
    assert_int_equal(*host.cell, 9);
    assert_int_equal(close_owner(&host), 0);
}

TEST(a_queue_made_in_the_context_leaves_nothing_once_its_work_is_done)
{
    NEED_ADOPTION();
    owner host = open_owner();
    falx_queue *adopted = adopt(&host), *made;
    OK(falx_queue_create(falx_queue_context(adopted), the.device, 0, &made));
    add(made, host.cell, 4, NULL);
    OK(falx_queue_wait(made));
    the.stand_in->occupy(true);
    falx_queue_release(adopted);
    falx_queue_release(made);
    the.stand_in->occupy(false);
    assert_int_equal(*host.cell, 4);
    assert_int_equal(close_owner(&host), 0);
}

TEST(an_anchor_in_flight_leaves_nothing)
{
    NEED_ADOPTION();
    owner host = open_owner();
    falx_queue *queue = adopt(&host);
    visit(&host);
    the.stand_in->occupy(true);
    /* Long enough for the timekeeper to try for an anchor. */
    sleep_ns(250 * MILLISECOND);
    falx_queue_release(queue);
    the.stand_in->occupy(false);
    assert_int_equal(close_owner(&host), 0);
}

TEST(what_was_still_in_use_goes_with_the_next_visit)
{
    NEED_ADOPTION();
    owner host = open_owner();
    for (int round = 0; round < 3; round++)
        visit_a_busy_device(&host);
    visit(&host);
    assert_int_equal(*host.cell, 3 + 5);
    assert_int_equal(close_owner(&host), 0);
}

TEST(a_new_context_with_an_old_handle_inherits_nothing)
{
    NEED_ADOPTION();
    owner first = open_owner();
    visit_a_busy_device(&first);
    assert_int_not_equal(close_owner(&first), 0);
    owner second = open_owner();
    visit(&second);
    assert_int_equal(*second.cell, 5);
    assert_int_equal(close_owner(&second), 0);
    /* Long enough for the timekeeper to have touched the dead context. */
    sleep_ns(250 * MILLISECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(what_cannot_be_a_queue_is_refused),
        CASE(a_pending_fill_leaves_nothing),
        CASE(a_queue_made_in_the_context_leaves_nothing_once_its_work_is_done),
        CASE(a_guest_keeps_order_and_leaves_nothing),
        CASE(an_anchor_in_flight_leaves_nothing),
        CASE(what_was_still_in_use_goes_with_the_next_visit),
        CASE(a_new_context_with_an_old_handle_inherits_nothing),
    };
    loader = dlopen("libze_loader.so.1", RTLD_NOW);
    return run_on_devices("level_zero", tests, COUNT(tests));
}
