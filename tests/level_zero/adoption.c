/* falx as a guest on an immediate command list, in its owner's context. The stand-in refuses a
 * command that is not ordered after the one before, and a context that still has objects. */
#include "fixture.h"

#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdlib.h>

static void *loader;

#define ZE(function, ...)                                                                          \
    assert_int_equal(                                                                              \
        (__extension__(__typeof__(&(function))) dlsym(loader, #function))(__VA_ARGS__),            \
        ZE_RESULT_SUCCESS)

static void visit(ze_command_list_handle_t list, int *cell)
{
    falx_queue *queue;
    falx_program *program;
    falx_kernel *add;
    falx_event *done;
    OK(falx_queue_adopt(the.device, list, 0, &queue));
    falx_context *context = falx_queue_context(queue);
    assert_ptr_not_equal(context, the.context);
    OK(falx_program_open(context, the.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "add", &add));
    OK(falx_event_create(context, FALX_EVENT_PROFILING, &done));
    uint64_t before = now_ns();
    OK(falx_enqueue_kernel(queue, add, ITEMS(1), ARGS(PTR(cell), INT(2)), NULL));
    OK(falx_enqueue_kernel(queue, add, ITEMS(1), ARGS(PTR(cell), INT(3)), SIGNAL(done)));
    ASSERT_ORDERED(before - MILLISECOND, times_of(done).start_ns);
    ASSERT_ORDERED(times_of(done).end_ns, now_ns() + MILLISECOND);
    falx_event_release(done);
    falx_program_release(program);
    falx_queue_release(queue);
}

TEST(a_guest_keeps_order_and_leaves_nothing)
{
    bool is_recent = getenv("STAND_IN_ZE_VERSION") != NULL;
    ze_driver_handle_t driver = NULL;
    ze_device_handle_t device = NULL;
    ze_context_handle_t context = NULL;
    ze_command_list_handle_t list = NULL;
    falx_queue *refused;
    uint32_t one = 1;
    int *cell = NULL;
    ze_result_t (*get_drivers)(uint32_t *, ze_driver_handle_t *, void *);
    *(void **)&get_drivers = dlsym(loader, "zeInitDrivers");
    if (is_recent && !get_drivers)
        SKIP("this loader is older than the driver that it stands before");
    if (is_recent)
        assert_int_equal(get_drivers(&one, &driver, &(ze_context_desc_t){0x20021, NULL, 1}), 0);
    else
        ZE(zeDriverGet, &one, &driver);
    ZE(zeDeviceGet, driver, &one, &device);
    ZE(zeContextCreate, driver, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context);
    ZE(zeCommandListCreateImmediate, context, device,
       &(ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = 1,
                                  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS},
       &list);
    ZE(zeMemAllocHost, context, &(ze_host_mem_alloc_desc_t){ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC},
       sizeof *cell, 4, (void **)&cell);
    FAILS(falx_queue_adopt(the.device, NULL, 0, &refused), FALX_ERROR_INVALID, "no default queue");
    if (!is_recent)
        FAILS(falx_queue_adopt(the.device, list, 0, &refused), FALX_ERROR_FEATURE_NOT_SUPPORTED,
              "1.9");
    for (int round = 1; round <= 2 && is_recent; round++) {
        ZE(zeCommandListAppendMemoryFill, list, cell, &round, sizeof round, sizeof round, NULL, 0,
           NULL);
        visit(list, cell);
        assert_int_equal(value_at(cell), round + 5);
    }
    ZE(zeCommandListDestroy, list);
    ZE(zeMemFree, context, cell);
    ZE(zeContextDestroy, context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_guest_keeps_order_and_leaves_nothing)};
    loader = dlopen("libze_loader.so.1", RTLD_NOW);
    return run_on_devices("level_zero", tests, COUNT(tests));
}
