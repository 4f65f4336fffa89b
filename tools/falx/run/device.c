/* Moves the arrays to the device, and runs the kernel on them. */
#include "run/parts.h"

#include "common/errors.h"
#include "common/memory.h"

#include "base/support/switches.h"

#include <signal.h>
#include <unistd.h>

/* Each array lies between two guards, which show a kernel that writes a little outside it. */
enum {
    GUARD_BYTES = 4096,
    GUARD_VALUE = 0xa5
};

typedef struct device_array {
    char *memory; /* its first guard, or NULL for what is not an array */
    size_t guard_bytes;
    char *input_backup; /* NULL if the host's input serves */
} device_array;

struct runner {
    falx_queue *queue;
    falx_kernel *kernel;
    falx_event *event;
    const bindings *all;
    const ballast *evicting; /* or NULL */
    device_array *arrays;
    falx_arg *args;
    bool has_run;
    const char *overrun; /* of the last run for results */
};

static void report_fault(int signal_number)
{
    static const char message[] = "falx: the kernel crashed, most likely outside an array; check "
                                  "--global against the arrays' sizes, or add --check\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(CLI_EXIT_FAILED);
}

/* On the CPU a kernel's fault is the process's. */
static void on_faults(void (*handler)(int))
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
    for (size_t i = 0; i < CLI_COUNT(faults); i++)
        signal(faults[i], handler);
}

static void upload(runner *with, size_t index)
{
    const binding *one = &with->all->at[index];
    const unsigned char guard = GUARD_VALUE;
    size_t bytes = array_bytes(&one->input);
    size_t guard_bytes = with->arrays[index].guard_bytes;
    char *data = with->arrays[index].memory + guard_bytes;
    cli_require(falx_enqueue_fill(with->queue, data - guard_bytes, &guard, 1, guard_bytes, NULL));
    cli_require(falx_enqueue_fill(with->queue, data + bytes, &guard, 1, guard_bytes, NULL));
    cli_require(falx_enqueue_copy(with->queue, data, one->input.data, bytes, NULL));
}

static void allocate(runner *with, size_t index)
{
    device_array *made = &with->arrays[index];
    size_t bytes = array_bytes(&with->all->at[index].input);
    /* Checks hold a pointer that was kept in memory to its whole allocation. */
    made->guard_bytes = fx_checks_are_on() && bytes > 0 ? 0 : GUARD_BYTES;
    cli_require(falx_malloc(NULL, falx_queue_device(with->queue), FALX_MEMORY_DEVICE,
                            bytes + 2 * made->guard_bytes, (void **)&made->memory));
    with->args[index] = falx_arg_array(made->memory + made->guard_bytes, bytes);
}

/* Restoring from the host would leave a GPU idle for long before each run. */
static void back_up(runner *with, size_t index)
{
    const binding *one = &with->all->at[index];
    device_array *on_device = &with->arrays[index];
    falx_device *device = falx_queue_device(with->queue);
    size_t bytes = array_bytes(&one->input);
    if (falx_device_get_info(device)->type != FALX_DEVICE_CPU &&
        falx_malloc(NULL, device, FALX_MEMORY_DEVICE, bytes, (void **)&on_device->input_backup) ==
            FALX_OK)
        cli_require(falx_enqueue_copy(with->queue, on_device->input_backup,
                                      on_device->memory + on_device->guard_bytes, bytes, NULL));
}

static void restore(runner *with, size_t index)
{
    const array *input = &with->all->at[index].input;
    const device_array *on_device = &with->arrays[index];
    cli_require(falx_enqueue_copy(with->queue, on_device->memory + on_device->guard_bytes,
                                  on_device->input_backup ? on_device->input_backup : input->data,
                                  array_bytes(input), NULL));
}

static void check_guard(runner *with, const binding *one, const char *guard, const char *side)
{
    unsigned char seen[GUARD_BYTES];
    cli_require(falx_enqueue_copy(with->queue, seen, guard, sizeof seen, NULL));
    cli_require(falx_queue_wait(with->queue));
    for (size_t i = 0; i < sizeof seen && !with->overrun; i++)
        if (seen[i] != GUARD_VALUE)
            with->overrun = cli_format("%s: the kernel wrote %s of the array, which has the shape "
                                       "%s; check --global against it",
                                       one->label, side, array_shape_text(&one->input));
}

static void download(runner *with, size_t index)
{
    const binding *one = &with->all->at[index];
    const char *memory = with->arrays[index].memory;
    size_t bytes = array_bytes(&one->input), guard_bytes = with->arrays[index].guard_bytes;
    if (one->result.data)
        cli_require(
            falx_enqueue_copy(with->queue, one->result.data, memory + guard_bytes, bytes, NULL));
    if (guard_bytes == 0)
        return;
    check_guard(with, one, memory + guard_bytes + bytes, "past the end");
    check_guard(with, one, memory, "before the start");
}

static void free_array(runner *with, size_t index)
{
    cli_require(falx_free(falx_queue_context(with->queue), with->arrays[index].memory));
    cli_require(falx_free(falx_queue_context(with->queue), with->arrays[index].input_backup));
}

typedef enum selection {
    ALL_ARRAYS,
    WRITABLE_ARRAYS
} selection;

static void for_each(runner *with, selection which, void (*act)(runner *, size_t))
{
    for (size_t i = 0; i < with->all->kernel->param_count; i++) {
        const binding *one = &with->all->at[i];
        if (one->is_array && (which == ALL_ARRAYS || !one->param->read_only))
            act(with, i);
    }
}

runner *run_upload(falx_queue *queue, const bindings *all, const ballast *evicting)
{
    size_t count = all->kernel->param_count;
    runner *with = cli_allocate(1, sizeof *with);
    *with = (runner){queue, .all = all, .evicting = evicting,
                     .arrays = cli_allocate(count, sizeof(device_array)),
                     .args = cli_allocate(count, sizeof(falx_arg))};
    for (size_t i = 0; i < count; i++)
        with->args[i] = all->at[i].arg;
    for_each(with, ALL_ARRAYS, allocate);
    for_each(with, ALL_ARRAYS, upload);
    for_each(with, WRITABLE_ARRAYS, back_up);
    cli_require(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &with->event));
    on_faults(report_fault);
    return with;
}

void run_use_kernel(runner *with, falx_kernel *kernel)
{
    with->kernel = kernel;
}

static falx_status launch(runner *with, const falx_range *range)
{
    if (with->overrun)
        for_each(with, ALL_ARRAYS, upload);
    else if (with->has_run)
        for_each(with, WRITABLE_ARRAYS, restore);
    with->overrun = NULL;
    with->has_run = true;
    if (with->evicting)
        run_evict_caches(with->evicting);
    return falx_enqueue_kernel(with->queue, with->kernel, range, with->args,
                               with->all->kernel->param_count,
                               &(falx_order){.signal = with->event});
}

falx_status run_try_for_results(runner *with, const falx_range *range, const char **overrun)
{
    falx_status status = launch(with, range);
    if (status != FALX_OK)
        return status;
    cli_require(falx_event_wait(with->event));
    for_each(with, ALL_ARRAYS, download);
    *overrun = with->overrun;
    return FALX_OK;
}

const char *run_for_results(runner *with, const falx_range *range)
{
    const char *overrun = NULL;
    cli_require(run_try_for_results(with, range, &overrun));
    return overrun;
}

void run_within_arrays(runner *with, const falx_range *range)
{
    if (run_for_results(with, range))
        cli_die(CLI_EXIT_FAILED, "%s", with->overrun);
}

uint64_t run_for_time(runner *with, const falx_range *range, falx_timing *timing)
{
    falx_times times;
    cli_require(launch(with, range));
    cli_require(falx_event_get_times(with->event, &times));
    cli_require(falx_event_get_timing(with->event, timing));
    return times.end_ns - times.start_ns;
}

void run_release(runner *with)
{
    on_faults(SIG_DFL);
    falx_event_release(with->event);
    for_each(with, ALL_ARRAYS, free_array);
}
