/* Two arrays that outgrow the device's caches. Copying one to the other evicts those, and shows how
 * fast its memory is. */
#include "run/parts.h"

#include "common/errors.h"

#define MIB ((size_t)1 << 20)

enum {
    COPIES = 4
};

/* A GPU's copy must be long beside the cost of starting it. */
static size_t choose_bytes(const falx_device *device)
{
    const falx_device_info *info = falx_device_get_info(device);
    uint64_t bytes = info->type == FALX_DEVICE_CPU ? 32 * MIB : 256 * MIB, cache = 0;
    falx_device_query(device, FALX_FACT_CACHE_BYTES, &cache);
    bytes = cache > bytes ? cache : bytes;
    return bytes < info->global_mem_size / 8 ? bytes : info->global_mem_size / 8;
}

bool run_open_ballast(falx_queue *queue, ballast *made)
{
    falx_device *device = falx_queue_device(queue);
    const unsigned char value = 1;
    *made = (ballast){queue, choose_bytes(device)};
    for (size_t i = 0; i < CLI_COUNT(made->arrays); i++) {
        if (falx_malloc(NULL, device, FALX_MEMORY_DEVICE, made->bytes, &made->arrays[i]) != FALX_OK)
            return false;
        cli_require(falx_enqueue_fill(queue, made->arrays[i], &value, 1, made->bytes, NULL));
    }
    return true;
}

static void copy(const ballast *with, falx_event *signal)
{
    cli_require(falx_enqueue_copy(with->queue, with->arrays[0], with->arrays[1], with->bytes,
                                  &(falx_order){.signal = signal}));
}

void run_evict_caches(const ballast *with)
{
    copy(with, NULL);
}

double run_measure_peak(const ballast *with)
{
    falx_event *event;
    uint64_t least_ns = UINT64_MAX;
    cli_require(falx_event_create(falx_queue_context(with->queue), FALX_EVENT_PROFILING, &event));
    for (int i = 0; i < COPIES; i++) {
        falx_times times;
        copy(with, event);
        cli_require(falx_event_get_times(event, &times));
        uint64_t ns = times.end_ns - times.start_ns;
        least_ns = ns > 0 && ns < least_ns ? ns : least_ns;
    }
    falx_event_release(event);
    return least_ns == UINT64_MAX ? 0 : 2e9 * (double)with->bytes / (double)least_ns;
}

void run_close_ballast(const ballast *open)
{
    if (!open->queue)
        return;
    cli_require(falx_queue_wait(open->queue));
    for (size_t i = 0; i < CLI_COUNT(open->arrays); i++)
        cli_require(falx_free(falx_queue_context(open->queue), open->arrays[i]));
}
