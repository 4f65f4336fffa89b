/* What stamping kernels and falx's probes would do. A launch takes LAUNCH_GAP_NS on each side of
 * its kernel. STAND_IN_CUDA_TIMER_STEP (32) is what the probe finds. */
#include "stand_in_cuda.h"

#include "base/threads/host_clock.h"

#include <sched.h>
#include <string.h>

enum {
    LAUNCH_GAP_NS = 1408
};

typedef struct stamping {
    operation base;
    CUstream stream;
    fx_ptx_stamp_args args;
} stamping;

static uint64_t *word_at(uint64_t address)
{
    uint64_t *word;
    memcpy((void *)&word, &address, sizeof address);
    const allocation *around = allocation_of(word);
    REQUIRE(around && around->kind == FALX_MEMORY_HOST);
    return word;
}

uint64_t stream_time(CUstream stream)
{
    return stream->probe_time_ns ? stream->probe_time_ns : device_time();
}

/* Probes run in a time of their own, so that a loaded host does not spoil a tie. */
static void let_gap_pass(CUstream stream)
{
    if (stream->probe_time_ns)
        stream->probe_time_ns += LAUNCH_GAP_NS;
    else
        for (uint64_t until = device_time() + LAUNCH_GAP_NS; device_time() < until;)
            continue;
}

static void begin_kernel(operation *base)
{
    const stamping *own = (const stamping *)base;
    let_gap_pass(own->stream);
    if (own->args.start && !is_lost) {
        uint64_t *start = word_at(own->args.start);
        start[0] = stream_time(own->stream);
        __atomic_store_n(&start[1], own->args.ticket, __ATOMIC_RELEASE);
    }
}

/* Each launch ends on another SM. */
static void end_kernel(operation *base)
{
    const stamping *own = (const stamping *)base;
    size_t row = own->args.ticket % STAND_IN_SMS;
    if (own->args.stamps_end && !is_lost)
        *word_at(own->args.ends + row * FX_CUDA_CELL_COLUMNS * sizeof(uint64_t)) =
            stream_time(own->stream);
    let_gap_pass(own->stream);
}

static void enqueue_stamping(CUstream stream, void (*finish)(operation *), const void *args)
{
    stamping *added = new_operation(sizeof *added);
    *added = (stamping){{.finish = finish}, stream};
    if (args)
        memcpy(&added->args, args, sizeof added->args);
    enqueue(&stream->engine, &added->base);
}

void enqueue_kernel(CUstream stream, operation *kernel, const fx_ptx_stamp_args *args)
{
    bool is_timed = args || stream->is_held;
    if (is_timed)
        enqueue_stamping(stream, begin_kernel, args);
    if (kernel)
        enqueue(&stream->engine, kernel);
    if (is_timed)
        enqueue_stamping(stream, end_kernel, args);
    stream->is_held = stream->has_priority;
}

typedef struct holding {
    operation base;
    CUstream stream;
    const uint64_t *flag;
    uint64_t awaited, limit_ns;
} holding;

static void await_flag(operation *base)
{
    const holding *own = (const holding *)base;
    uint64_t deadline = fx_deadline(own->limit_ns);
    while (__atomic_load_n(own->flag, __ATOMIC_ACQUIRE) < own->awaited && fx_now() < deadline)
        sched_yield();
}

static void end_hold(operation *base)
{
    CUstream stream = ((const holding *)base)->stream;
    stream->probe_time_ns = stream->has_priority ? device_time() : 0;
}

static void enqueue_hold(CUstream stream, uint64_t flag, uint64_t awaited, uint64_t limit_ns)
{
    holding *added = new_operation(sizeof *added);
    *added = (holding){
        {.run = await_flag, .finish = end_hold}, stream, word_at(flag), awaited, limit_ns};
    enqueue(&stream->engine, &added->base);
    stream->is_held = true;
}

void enqueue_probe(CUstream stream, const char *name, void *const *args)
{
    const uint64_t *first = args[0];
    counts.probes++;
    if (strcmp(name, "falx_hold") == 0) {
        /* Far longer than it asks for, as the tests' host may be slow. */
        enqueue_hold(stream, first[0], first[1], 60 * FX_SECOND);
    } else if (strcmp(name, "falx_bench_hold") == 0) {
        enqueue_hold(stream, *first, 1, *(const uint64_t *)args[1]);
    } else if (strcmp(name, "falx_find_step") == 0) {
        uint64_t step = (uint64_t)setting("STAND_IN_CUDA_TIMER_STEP", 32);
        enqueue(&stream->engine, new_fill(word_at(*first), &step, sizeof step, sizeof step, 1));
    } else {
        REQUIRE(strstr(name, "_nothing"));
        enqueue_kernel(stream, NULL, strcmp(name, "falx_stamping_nothing") == 0 ? args[0] : NULL);
    }
}
