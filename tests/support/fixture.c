#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fixture the;

/* In the order in which they are disposed of. */
typedef enum belonging_kind {
    GATE,
    QUEUE,
    EVENT,
    PROGRAM,
    MEMORY,
    CONTEXT
} belonging_kind;

static struct {
    belonging_kind kind;
    void *object;
} belongings[1024];
static size_t belonging_count;

static void *own(belonging_kind kind, void *object)
{
    if (belonging_count == COUNT(belongings))
        fail_at(__FILE__, __LINE__, "the test makes too many objects");
    belongings[belonging_count].kind = kind;
    belongings[belonging_count++].object = object;
    return object;
}

static void dispose(belonging_kind kind, void *object)
{
    switch (kind) {
    case GATE: open_gate(object); break;
    case QUEUE:
        falx_queue_wait(object);
        falx_queue_release(object);
        break;
    case EVENT: falx_event_release(object); break;
    case PROGRAM: falx_program_release(object); break;
    case MEMORY: falx_free(the.context, object); break;
    case CONTEXT: falx_context_release(object); break;
    }
}

int set_up(void **state)
{
    (void)state;
    the.queue = new_queue(0);
    return 0;
}

int tear_down(void **state)
{
    (void)state;
    for (belonging_kind kind = GATE; kind <= CONTEXT; kind++)
        for (size_t i = 0; i < belonging_count; i++)
            if (belongings[i].kind == kind)
                dispose(kind, belongings[i].object);
    /* So that a leak checker finds no pointers here. */
    memset(belongings, 0, sizeof belongings);
    belonging_count = 0;
    return 0;
}

size_t list_devices(falx_device *devices[MAX_DEVICES])
{
    size_t platforms, count = 0;
    OK(falx_platform_count(&platforms));
    for (size_t p = 0; p < platforms; p++) {
        falx_platform *platform;
        OK(falx_platform_at(p, &platform));
        for (size_t d = 0;
             d < falx_platform_get_info(platform)->device_count && count < MAX_DEVICES; d++)
            OK(falx_platform_device_at_index(platform, d, &devices[count++]));
    }
    return count;
}

int run_on_devices(const char *only, const struct CMUnitTest *tests, size_t count)
{
    falx_device *devices[MAX_DEVICES];
    size_t device_count = list_devices(devices), ran_on = 0;
    int failures = 0;
    if (getenv("FALX_TEST_FILTER"))
        cmocka_set_test_filter(getenv("FALX_TEST_FILTER"));
    for (size_t i = 0; i < device_count; i++) {
        the = (fixture){devices[i], falx_device_get_info(devices[i])};
        if (only && strncmp(the.info->selector, only, strlen(only)) != 0)
            continue;
        OK(falx_platform_default_context(the.info->platform, &the.context));
        OK(falx_program_open(NULL, the.device, beside_program("kernels.falx"), NULL, &the.program));
        print_message("On %s, %s\n", the.info->selector, the.info->name);
        failures += _cmocka_run_group_tests(the.info->selector, tests, count, NULL, NULL);
        falx_program_release(the.program);
        ran_on++;
    }
    if (ran_on > 0)
        return failures > 0;
    falx_device_select(only, &devices[0]);
    print_message("%s: %s\n", only ? "skipped" : "failed", falx_last_error());
    return only ? EXIT_SKIPPED : 1;
}

bool on_host(void)
{
    return falx_platform_get_info(the.info->platform)->backend == FALX_BACKEND_NATIVE_CPU;
}

falx_context *new_context(falx_device *device)
{
    falx_context *context;
    OK(falx_context_create(&device, 1, &context));
    return own(CONTEXT, context);
}

falx_queue *new_queue_on(falx_context *context, falx_device *device, uint32_t flags)
{
    falx_queue *queue;
    OK(falx_queue_create(context, device, flags, &queue));
    return own(QUEUE, queue);
}

falx_queue *new_queue(uint32_t flags)
{
    return new_queue_on(NULL, the.device, flags);
}

falx_event *new_event_for(const falx_queue *queue, uint32_t flags)
{
    falx_event *event;
    OK(falx_event_create(falx_queue_context(queue), flags, &event));
    return own(EVENT, event);
}

falx_event *new_event(uint32_t flags)
{
    return new_event_for(the.queue, flags);
}

void *new_memory(falx_memory_kind kind, size_t bytes)
{
    const char zero = 0;
    void *memory;
    OK(falx_malloc(NULL, the.device, kind, bytes, &memory));
    if (kind != FALX_MEMORY_DEVICE)
        return own(MEMORY, memset(memory, 0, bytes));
    OK(falx_enqueue_fill(the.queue, memory, &zero, 1, bytes, NULL));
    OK(falx_queue_wait(the.queue));
    return own(MEMORY, memory);
}

falx_kernel *kernel_for(const falx_queue *queue, const char *name)
{
    falx_program *program = the.program;
    falx_kernel *found;
    if (falx_queue_context(queue) != the.context || falx_queue_device(queue) != the.device) {
        OK(falx_program_open(falx_queue_context(queue), falx_queue_device(queue),
                             beside_program("kernels.falx"), NULL, &program));
        own(PROGRAM, program);
    }
    OK(falx_program_get_kernel(program, name, &found));
    return found;
}

falx_kernel *kernel(const char *name)
{
    return kernel_for(the.queue, name);
}

falx_event_state state_of(falx_event *event)
{
    falx_event_state state;
    OK(falx_event_get_state(event, &state));
    return state;
}

falx_times times_of(falx_event *event)
{
    falx_times times;
    OK(falx_event_get_times(event, &times));
    return times;
}

static int stand_at_gate(void *data, falx_status before)
{
    (void)before;
    gate *closed = data;
    closed->entered = 1;
    while (!closed->open)
        sleep_ns(100 * MICROSECOND);
    return 0;
}

gate *enqueue_gate(falx_queue *queue, const falx_order *order)
{
    gate *closed = own(GATE, HOST_ARRAY(gate, 1));
    OK(falx_enqueue_host_task(queue, stand_at_gate, closed, order));
    return closed;
}

gate *enqueue_device_gate(falx_queue *queue, const falx_order *order)
{
    gate *closed = own(GATE, HOST_ARRAY(gate, 1));
    OK(falx_enqueue_kernel(queue, kernel_for(queue, "hold"), ITEMS(1), ARGS(PTR(closed)), order));
    return closed;
}

void await_entry(const gate *closed)
{
    while (!closed->entered)
        sleep_ns(100 * MICROSECOND);
}

void open_gate(gate *closed)
{
    closed->open = 1;
}

void assert_stays_pending(falx_event *event)
{
    FAILS(falx_event_wait_for(event, 5 * MILLISECOND), FALX_ERROR_TIMEOUT, "5000000 ns");
    assert_int_not_equal(state_of(event), FALX_EVENT_COMPLETE);
}
