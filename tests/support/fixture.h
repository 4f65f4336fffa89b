/* Runs tests on every device, each with a fresh queue. What the functions here make is released
 * after the test. FALX_TEST_BACKEND names one back end instead, FALX_TEST_DEVICE one device,
 * and FALX_TEST_KERNELS another form of kernels.cl than its bundle. */
#ifndef TEST_FIXTURE_H
#define TEST_FIXTURE_H

#include "checks.h"
#include "controls.h"

#include <stdatomic.h>

typedef struct fixture {
    falx_device *device;
    const falx_device_info *info;
    falx_context *context;            /* the default one */
    falx_queue *queue;                /* in order, without profiling */
    falx_program *program;            /* of kernels.cl */
    const stand_in_control *stand_in; /* NULL for a real driver */
} fixture;

extern fixture the;

int set_up(void **state);
int tear_down(void **state);
#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

/* Gives the exit status. With `only`, a back end's name, having no such device is a skip. */
int run_on_devices(const char *only, const struct CMUnitTest *tests, size_t count);
#define RUN_ON_EVERY_DEVICE(tests) run_on_devices(NULL, tests, COUNT(tests))

enum {
    EXIT_SKIPPED = 77,
    MAX_DEVICES = 16
};

/* Gives their number. */
size_t list_devices(falx_device *devices[MAX_DEVICES]);
falx_backend backend_of(const falx_device *device);
bool on_host(void);
/* Oclgrind interprets kernels, a thousand times more slowly. */
bool on_simulator(void);
bool has_memory(const falx_device *device, falx_memory_kind kind);
const char *kernels_path(void);

falx_context *new_context(falx_device *device);
falx_queue *new_queue(uint32_t flags);
falx_queue *new_queue_on(falx_context *context, falx_device *device, uint32_t flags);
falx_event *new_event(uint32_t flags);
falx_event *new_event_for(const falx_queue *queue, uint32_t flags);
/* Zeroed. */
void *new_memory(falx_memory_kind kind, size_t bytes);
#define DEVICE_ARRAY(type, count) ((type *)new_memory(FALX_MEMORY_DEVICE, (count) * sizeof(type)))

/* Memory for the host and for kernels. Without FALX_MEMORY_HOST it is plain memory with a mirror on
 * the device, which PTR gives in its place, and the next two functions copy between the two. */
void *new_array(size_t bytes);
#define HOST_ARRAY(type, count) ((type *)new_array((count) * sizeof(type)))
void put_arrays(void);
void get_arrays(void);
/* What kernels see and wrote at that place in an array. */
void *on_device(const void *pointer);
int value_at(const int *cell);

falx_kernel *kernel(const char *name);
/* Loads the program again if the queue is of another device or context. */
falx_kernel *kernel_for(const falx_queue *queue, const char *name);

/* Spreads into the `args` and `arg_count` of falx_enqueue_kernel. */
#define ARGS(...) (const falx_arg[]){__VA_ARGS__}, COUNT(((const falx_arg[]){__VA_ARGS__}))
#define PTR(pointer) falx_arg_pointer(on_device(pointer))
#define INT falx_arg_int
#define REAL falx_arg_float
#define ITEMS(count) (&(falx_range){.dims = 1, .global = {count}})
#define GROUPS(count, size)                                                                        \
    (&(falx_range){.dims = 1, .global = {(size_t)(count) * (size)}, .local = {size}})
#define SIGNAL(event) (&(falx_order){.signal = (event)})
#define AFTER(event, then) (&(falx_order){(falx_event *[]){event}, 1, then})

/* Some milliseconds on every device. */
#define SLOW INT(on_simulator() ? 2000 : 2000000)

falx_event_state state_of(falx_event *event);
falx_times times_of(falx_event *event);

/* Blocks a queue until it is opened, which at the latest the end of the test does. */
typedef struct gate {
    atomic_int entered, open;
} gate;

/* A host task. */
gate *enqueue_gate(falx_queue *queue, const falx_order *order);
/* A kernel, if one can run while the host goes on and see the host's memory; else a host task. */
bool has_device_gates(void);
gate *enqueue_device_gate(falx_queue *queue, const falx_order *order);
void await_entry(const gate *closed);
void open_gate(gate *closed);
/* Fails if the event completes within a moment. */
void assert_stays_pending(falx_event *event);

#endif
