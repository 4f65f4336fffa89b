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
    PLAIN_MEMORY,
    CONTEXT
} belonging_kind;

static struct {
    belonging_kind kind;
    void *object;
} belongings[1024];
static size_t belonging_count;

static struct {
    char *plain, *mirror;
    size_t bytes;
} arrays[64];
static size_t array_count;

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
    case PLAIN_MEMORY: free(object); break;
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
    belonging_count = array_count = 0;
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

static bool is_wanted(const char *start)
{
    return !start || strncmp(the.info->selector, start, strlen(start)) == 0;
}

int run_on_devices(const char *only, const struct CMUnitTest *tests, size_t count)
{
    falx_device *devices[MAX_DEVICES];
    size_t device_count = list_devices(devices), ran_on = 0;
    int failures = 0;
    if (getenv("FALX_TEST_DEVICE")) {
        OK(falx_device_select(getenv("FALX_TEST_DEVICE"), devices));
        device_count = 1;
    }
    if (getenv("FALX_TEST_FILTER"))
        cmocka_set_test_filter(getenv("FALX_TEST_FILTER"));
    for (size_t i = 0; i < device_count; i++) {
        the = (fixture){devices[i], falx_device_get_info(devices[i])};
        if (!is_wanted(only) || !is_wanted(getenv("FALX_TEST_BACKEND")))
            continue;
        the.stand_in = controls_of(backend_of(the.device));
        OK(falx_platform_default_context(the.info->platform, &the.context));
        OK(falx_program_open(NULL, the.device, kernels_path(), NULL, &the.program));
        print_message("On %s, %s\n", the.info->selector, the.info->name);
        failures += _cmocka_run_group_tests(the.info->selector, tests, count, NULL, NULL);
        falx_program_release(the.program);
        ran_on++;
    }
    if (ran_on > 0)
        return failures > 0;
    const char *setup = getenv("FALX_TEST_BACKEND");
    bool is_promised = !only || (setup && *setup);
    falx_device_select(is_promised ? setup : only, &devices[0]);
    print_message("%s: %s\n", is_promised ? "failed" : "skipped", falx_last_error());
    return is_promised ? 1 : EXIT_SKIPPED;
}

falx_backend backend_of(const falx_device *device)
{
    return falx_platform_get_info(falx_device_get_info(device)->platform)->backend;
}

bool on_host(void)
{
    return backend_of(the.device) == FALX_BACKEND_NATIVE_CPU;
}

bool on_simulator(void)
{
    return strstr(the.info->name, "Oclgrind") != NULL;
}

bool has_memory(const falx_device *device, falx_memory_kind kind)
{
    return kind == FALX_MEMORY_DEVICE ||
           falx_device_has(device, kind == FALX_MEMORY_HOST ? FALX_ASPECT_USM_HOST
                                                            : FALX_ASPECT_USM_SHARED);
}

const char *kernels_path(void)
{
    const char *chosen = getenv("FALX_TEST_KERNELS");
    return beside_program(chosen ? chosen : "kernels.falx");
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

/* These two use a queue of their own, as the test's may be blocked. */
static void copy_now(void *to, const void *from, size_t bytes)
{
    falx_queue *queue;
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    OK(falx_enqueue_copy(queue, to, from, bytes, NULL));
    OK(falx_queue_wait(queue));
    falx_queue_release(queue);
}

void *new_memory(falx_memory_kind kind, size_t bytes)
{
    const char zero = 0;
    void *memory;
    falx_queue *queue;
    OK(falx_malloc(NULL, the.device, kind, bytes, &memory));
    if (kind != FALX_MEMORY_DEVICE)
        return own(MEMORY, memset(memory, 0, bytes));
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    OK(falx_enqueue_fill(queue, memory, &zero, 1, bytes, NULL));
    OK(falx_queue_wait(queue));
    falx_queue_release(queue);
    return own(MEMORY, memory);
}

static void *new_plain_memory(size_t bytes)
{
    void *memory = calloc(1, bytes);
    assert_non_null(memory);
    return own(PLAIN_MEMORY, memory);
}

void *new_array(size_t bytes)
{
    if (has_memory(the.device, FALX_MEMORY_HOST))
        return new_memory(FALX_MEMORY_HOST, bytes);
    char *mirror = new_memory(FALX_MEMORY_DEVICE, bytes), *plain = new_plain_memory(bytes);
    if (array_count >= COUNT(arrays))
        fail_at(__FILE__, __LINE__, "the test makes too many arrays");
    arrays[array_count].bytes = bytes;
    arrays[array_count].mirror = mirror;
    return arrays[array_count++].plain = plain;
}

void put_arrays(void)
{
    for (size_t i = 0; i < array_count; i++)
        copy_now(arrays[i].mirror, arrays[i].plain, arrays[i].bytes);
}

void get_arrays(void)
{
    for (size_t i = 0; i < array_count; i++)
        copy_now(arrays[i].plain, arrays[i].mirror, arrays[i].bytes);
}

void *on_device(const void *pointer)
{
    for (size_t i = 0; i < array_count; i++) {
        size_t offset = (uintptr_t)pointer - (uintptr_t)arrays[i].plain;
        if (offset < arrays[i].bytes)
            return arrays[i].mirror + offset;
    }
    return (void *)pointer;
}

int value_at(const int *cell)
{
    int value;
    if (on_device(cell) == cell)
        return *cell;
    copy_now(&value, on_device(cell), sizeof value);
    return value;
}

falx_kernel *kernel_for(const falx_queue *queue, const char *name)
{
    falx_program *program = the.program;
    falx_kernel *found;
    if (falx_queue_context(queue) != the.context || falx_queue_device(queue) != the.device) {
        OK(falx_program_open(falx_queue_context(queue), falx_queue_device(queue), kernels_path(),
                             NULL, &program));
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
    gate *closed = own(GATE, new_plain_memory(sizeof(gate)));
    OK(falx_enqueue_host_task(queue, stand_at_gate, closed, order));
    return closed;
}

bool has_device_gates(void)
{
    /* PoCL's basic device runs a kernel in the thread that enqueues it. */
    return has_memory(the.device, FALX_MEMORY_HOST) &&
           strncmp(the.info->name, "basic", strlen("basic")) != 0;
}

gate *enqueue_device_gate(falx_queue *queue, const falx_order *order)
{
    if (!has_device_gates())
        return enqueue_gate(queue, order);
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
