/* One job on the CPU and the GPU at once, joined by events alone. The host waits only at the end.
 * Without a GPU, a second CPU queue takes its place.
 *
 * Usage: split_job [SAXPY.falx] */
#include "common.h"

enum {
    COUNT = 1 << 24,
    ON_CPU = COUNT / 8,
    ON_GPU = COUNT - ON_CPU
};

static void prepare(void *y, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((float *)y)[i] = (float)(i % 1000);
}

static void triple(void *y, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((float *)y)[i] *= 3;
}

static int verify(void *y, falx_status before)
{
    for (size_t i = 0; before == FALX_OK && i < COUNT; i++)
        if (((float *)y)[i] != (float)(3 * (i % 1000)))
            return 1;
    return 0;
}

static falx_queue *open_queue(const char *selector)
{
    falx_device *device;
    falx_queue *queue;
    check(falx_device_select(selector, &device));
    check(falx_queue_create(NULL, device, 0, &queue));
    return queue;
}

static falx_event *create_event(const falx_queue *queue)
{
    falx_event *event;
    check(falx_event_create(falx_queue_context(queue), FALX_EVENT_PROFILING, &event));
    return event;
}

/* All devices stamp on the host's clock, so their times can be subtracted. */
static void report(const falx_queue *queue, int count, falx_event *prepared, falx_event *done)
{
    int64_t ns;
    check(falx_event_elapsed_ns(prepared, done, &ns));
    printf("%s had its %d elements done after %.3f ms\n",
           falx_device_get_info(falx_queue_device(queue))->selector, count, (double)ns / 1e6);
}

int main(int argc, char **argv)
{
    falx_queue *cpu = open_queue("native_cpu"), *gpu = open_queue(NULL);
    falx_event *prepared = create_event(cpu), *cpu_done = create_event(cpu);
    falx_event *gpu_done = create_event(gpu);
    falx_program *program = open_saxpy(gpu, argc > 1 ? argv[1] : NULL);
    falx_device *device = falx_queue_device(gpu);
    falx_kernel *saxpy;
    float *y, *part;
    const size_t part_bytes = ON_GPU * sizeof *y;
    check(falx_program_get_kernel(program, "saxpy", &saxpy));
    check(falx_malloc(NULL, device, FALX_MEMORY_HOST, COUNT * sizeof *y, (void **)&y));
    check(falx_malloc(NULL, device, FALX_MEMORY_DEVICE, part_bytes, (void **)&part));

    check(falx_enqueue_parallel_for(cpu, COUNT, prepare, y, &(falx_order){.signal = prepared}));

    const falx_arg args[] = {falx_arg_float(2), falx_arg_pointer(part), falx_arg_pointer(part)};
    check(falx_enqueue_wait_event(gpu, prepared));
    check(falx_enqueue_copy(gpu, part, y + ON_CPU, part_bytes, NULL));
    check(falx_enqueue_kernel(gpu, saxpy, &(falx_range){.dims = 1, .global = {ON_GPU}}, args, 3,
                              NULL));
    check(falx_enqueue_copy(gpu, y + ON_CPU, part, part_bytes, &(falx_order){.signal = gpu_done}));

    check(falx_enqueue_parallel_for(cpu, ON_CPU, triple, y, &(falx_order){.signal = cpu_done}));
    check(falx_enqueue_wait_event(cpu, gpu_done));
    check(falx_enqueue_host_task(cpu, verify, y, NULL));
    check(falx_queue_wait(cpu));
    report(cpu, ON_CPU, prepared, cpu_done);
    report(gpu, ON_GPU, prepared, gpu_done);

    check(falx_free(falx_queue_context(gpu), y));
    check(falx_free(falx_queue_context(gpu), part));
    falx_event_release(prepared);
    falx_event_release(cpu_done);
    falx_event_release(gpu_done);
    falx_program_release(program);
    falx_queue_release(cpu);
    falx_queue_release(gpu);
    return 0;
}
