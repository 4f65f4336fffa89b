/* Runs seeded random programs, and checks them against a model of what happens before what.
 *
 * Each command of a program has a cell, which it sets to 1 after checking the cells of all that the
 * model puts before it. Sets of commands are 64-bit masks. Some commands come from graphs, and
 * whoever gets a pool's block again must follow all that came before its free. Other commands have
 * no cell, and use parts of a buffer: they must see the values that the order of the calls gives.
 *
 * Usage: model_random_programs [PROGRAMS [FIRST_SEED]] */
#include "fixture.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 64,
    RELAY_CELLS = 96, /* so that some pairs are aligned as sub-buffers must be, and some not */
    QUEUES = 5,
    EVENTS = 6,
    MAX_THREADS = 3,
    STEPS = 120,
    GRAPH_COMMANDS = 8,
    BUFFERS = 2,
    ELEMENTS = 12
};

/* A device in a context. */
typedef struct site {
    falx_device *device;
    falx_context *context;
    falx_program *program;
    falx_kernel *follow, *add;
    falx_pool *pool;
    bool is_host;
    int *own_cells; /* NULL if its kernels can use the common ones */
} site;

typedef struct model_queue {
    const site *site;
    falx_queue *queue;
    bool in_order;
    uint64_t all;     /* what waiting for it covers */
    uint64_t barrier; /* what a new command follows */
} model_queue;

typedef struct model_event {
    const site *site;
    falx_event *event;
    uint64_t covers;
    size_t version; /* grows with each signal and replacement */
} model_event;

typedef struct host_work {
    int own;
    uint64_t earlier;
    bool is_gate;
} host_work;

typedef struct model_block {
    const site *site;
    void *memory;
    bool is_free;
    uint64_t freed_after;
} model_block;

typedef struct model_buffer {
    falx_buffer *buffer;
    int values[ELEMENTS];
    uint64_t written_after[ELEMENTS], used_after[ELEMENTS]; /* what a read and a write follow */
} model_buffer;

/* What one command does with a part of a buffer. */
typedef struct buffer_work {
    int *part;
    size_t count;
    int seen[ELEMENTS], expected[ELEMENTS];
} buffer_work;

static site sites[2 * MAX_DEVICES];
static size_t site_count;
static int *cells;

/* The model changes together with each call, under this lock. Waits run outside it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t first_seed, seed;
    model_queue queues[QUEUES];
    model_event events[EVENTS];
    host_work work[CELLS];
    int commands, steps;
    bool may_have_gates;
    uint64_t gates; /* host tasks that block until the program's end */
    atomic_bool gates_are_open;
    falx_event *farewells[STEPS]; /* of released queues */
    size_t farewell_count;
    model_block blocks[STEPS];
    size_t block_count;
    model_buffer buffers[BUFFERS];
    int buffer_homes[BUFFERS + STEPS][ELEMENTS];
    size_t buffers_made;
    buffer_work buffer_work[STEPS];
    size_t buffer_work_count;
} now;

static _Noreturn void violation(const char *what)
{
    fprintf(stderr, "seed %" PRIu64 ": %s\n", now.first_seed, what);
    _Exit(1);
}

#define MUST(call) ((call) == FALX_OK ? (void)0 : violation(falx_last_error()))

static uint32_t pick(size_t count)
{
    return random_below(&now.seed, (uint32_t)count);
}

static bool are_done(uint64_t commands)
{
    for (int i = 0; i < CELLS; i++)
        if ((commands >> i & 1) && cells[i] != 1)
            return false;
    return true;
}

static void follow_in_loop(void *data, size_t begin, size_t end)
{
    const host_work *work = data;
    cells[work->own] += are_done(work->earlier) ? (int)(end - begin) : 100;
}

static int follow_in_task(void *data, falx_status before)
{
    const host_work *work = data;
    bool was_in_order = are_done(work->earlier) && before == FALX_OK;
    while (work->is_gate && !now.gates_are_open)
        sleep_ns(20 * MICROSECOND);
    cells[work->own] += was_in_order ? 1 : 100;
    return 0;
}

static void open_queue(model_queue *own)
{
    uint32_t flags = (pick(3) ? 0 : FALX_QUEUE_OUT_OF_ORDER) | (pick(4) ? 0 : FALX_QUEUE_PROFILING);
    *own = (model_queue){&sites[pick(site_count)], .in_order = !(flags & FALX_QUEUE_OUT_OF_ORDER)};
    MUST(falx_queue_create(own->site->context, own->site->device, flags, &own->queue));
}

static void note_signal(model_event *event, uint64_t covers)
{
    event->covers = covers;
    event->version++;
}

static void open_event(model_event *own)
{
    own->site = now.queues[pick(QUEUES)].site;
    note_signal(own, 0);
    MUST(falx_event_create(own->site->context, pick(2) ? FALX_EVENT_PROFILING : 0, &own->event));
}

static void close_queue(model_queue *own)
{
    falx_event **farewell = &now.farewells[now.farewell_count++];
    MUST(falx_event_create(own->site->context, 0, farewell));
    MUST(falx_enqueue_signal_event(own->queue, *farewell));
    falx_queue_release(own->queue);
}

/* An event that the queue may signal, or NULL. */
static model_event *pick_signal(const model_queue *queue)
{
    for (size_t first = pick(EVENTS), i = 0; i < EVENTS; i++)
        if (now.events[(first + i) % EVENTS].site->context == queue->site->context)
            return &now.events[(first + i) % EVENTS];
    return NULL;
}

/* Gives what the chosen events cover. */
static uint64_t pick_dependencies(falx_event **after, size_t count)
{
    uint64_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        const model_event *event = &now.events[pick(EVENTS)];
        after[i] = event->event;
        covered |= event->covers;
    }
    return covered;
}

/* For a device that cannot use the common cells: the latest earlier one is copied to it, a kernel
 * checks that and sets a second cell, and the second is copied back. */
static void enqueue_relay(const model_queue *queue, const host_work *work, const falx_order *order)
{
    static const int start[] = {1, 0};
    const uint64_t first = 1;
    const site *at = queue->site;
    int *pair = at->own_cells + (size_t)RELAY_CELLS * work->own;
    falx_event *link;
    MUST(falx_event_create(at->context, 0, &link));
    MUST(falx_enqueue_copy(queue->queue, pair, start, sizeof start,
                           &(falx_order){order->after, order->after_count, link}));
    if (work->earlier)
        MUST(falx_enqueue_copy(queue->queue, pair, &cells[63 - __builtin_clzll(work->earlier)],
                               sizeof *pair, AFTER(link, link)));
    MUST(falx_enqueue_kernel(queue->queue, at->follow, ITEMS(1),
                             ARGS(PTR(pair), INT(1), falx_arg_bytes(&first, 8), INT(0)),
                             AFTER(link, link)));
    MUST(falx_enqueue_copy(queue->queue, &cells[work->own], pair + 1, sizeof *pair,
                           AFTER(link, order->signal)));
    falx_event_release(link);
}

static void enqueue_some_command(const model_queue *queue, host_work *work, const falx_order *order)
{
    const int one = 1;
    int *own = &cells[work->own];
    uint32_t kind = pick(10);
    if (kind < 2) {
        work->is_gate = now.may_have_gates && pick(3) == 0;
        now.gates |= (uint64_t)work->is_gate << work->own;
        MUST(falx_enqueue_host_task(queue->queue, follow_in_task, work, order));
    } else if (kind < 4 && work->earlier != 0) {
        int latest = 63 - __builtin_clzll(work->earlier);
        MUST(falx_enqueue_copy(queue->queue, own, &cells[latest], sizeof *own, order));
    } else if (kind < 5) {
        MUST(falx_enqueue_fill(queue->queue, own, &one, sizeof one, 1, order));
    } else if (kind < 7 && queue->site->is_host) {
        MUST(falx_enqueue_parallel_for(queue->queue, 1, follow_in_loop, work, order));
    } else if (queue->site->own_cells) {
        enqueue_relay(queue, work, order);
    } else {
        int rounds = pick(4) ? 0 : 10000;
        MUST(falx_enqueue_kernel(
            queue->queue, queue->site->follow, ITEMS(1),
            ARGS(PTR(cells), INT(work->own), falx_arg_bytes(&work->earlier, 8), INT(rounds)),
            order));
    }
}

static void note_command(model_queue *queue, model_event *signal, uint64_t covered)
{
    queue->all |= covered;
    if (queue->in_order)
        queue->barrier = covered;
    if (signal)
        note_signal(signal, covered);
}

static void command(model_queue *queue)
{
    falx_event *after[3];
    model_event *signal = pick(2) ? pick_signal(queue) : NULL;
    falx_order order = {after, pick(2) ? 0 : 1 + pick(3), signal ? signal->event : NULL};
    host_work *work = &now.work[now.commands];
    *work =
        (host_work){now.commands++, queue->barrier | pick_dependencies(after, order.after_count)};
    enqueue_some_command(queue, work, &order);
    note_command(queue, signal, work->earlier | UINT64_C(1) << work->own);
}

static void signal_event(model_queue *queue)
{
    model_event *signal = pick_signal(queue);
    if (!signal)
        return;
    MUST(falx_enqueue_signal_event(queue->queue, signal->event));
    queue->barrier = queue->all;
    note_signal(signal, queue->all);
}

static void wait_for_events(model_queue *queue)
{
    falx_event *after[3];
    size_t count = 1 + pick(3);
    queue->barrier |= pick_dependencies(after, count);
    queue->all |= queue->barrier;
    MUST(falx_enqueue_wait_events(queue->queue, after, count));
}

static void allocate(model_queue *queue, const falx_order *order, uint64_t awaited)
{
    void *memory;
    MUST(falx_enqueue_malloc(queue->queue, queue->site->pool, 256 + 32 * pick(2), &memory, order));
    model_block *block = now.blocks;
    while (block < now.blocks + now.block_count && block->memory != memory)
        block++;
    if (block == now.blocks + now.block_count)
        now.block_count++;
    else if (!block->is_free)
        violation("a block was given out twice");
    if (block->freed_after & now.gates & ~(queue->barrier | awaited))
        violation("an allocation waits for a free that it does not follow");
    queue->barrier |= block->freed_after;
    *block = (model_block){queue->site, memory};
}

static void use_pool(model_queue *queue)
{
    falx_event *after[3];
    model_event *signal = pick(2) ? pick_signal(queue) : NULL;
    falx_order order = {after, pick(2) ? 1 : 0, signal ? signal->event : NULL};
    uint64_t awaited = pick_dependencies(after, order.after_count);
    model_block *block = now.blocks, *end = block + now.block_count;
    while (block < end && (block->is_free || block->site->context != queue->site->context))
        block++;
    if (block < end) {
        MUST(falx_enqueue_free(queue->queue, block->memory, &order));
        block->is_free = true;
        block->freed_after = queue->barrier | awaited;
    } else {
        allocate(queue, &order, awaited);
    }
    note_command(queue, signal, queue->barrier | awaited);
}

/* Checks what the host sees of a part, and may change it. */
static void map_part(model_buffer *own, size_t first, size_t count, uint32_t mode)
{
    const bool writes = mode & FALX_ACCESS_WRITE;
    uint64_t covered = 0;
    for (size_t i = first; i < first + count; i++)
        covered |= writes ? own->used_after[i] : own->written_after[i];
    if (covered & now.gates && !now.gates_are_open)
        return;
    int *all;
    falx_mapping *mapping;
    MUST(falx_buffer_address(own->buffer, NULL, mode, (void **)&all));
    MUST(falx_buffer_map(
        &(falx_access){own->buffer, first * sizeof(int), count * sizeof(int), mode}, 1, &mapping));
    if (!are_done(covered))
        violation("a mapping came before the commands that it follows");
    for (size_t i = first; i < first + count; i++) {
        if ((mode & FALX_ACCESS_READ) && all[i] != own->values[i])
            violation("a mapping has the wrong values");
        if (writes)
            all[i] = own->values[i] = (int)pick(1000);
    }
    falx_buffer_unmap(mapping);
}

static void open_buffer(model_buffer *own)
{
    int *home = now.buffer_homes[now.buffers_made++];
    *own = (model_buffer){0};
    for (size_t i = 0; i < ELEMENTS; i++)
        home[i] = own->values[i] = (int)pick(1000);
    const uint32_t kind = pick(3);
    MUST(falx_buffer_create(kind == 0 ? NULL : home, sizeof own->values, 0, &own->buffer));
    if (kind == 0)
        map_part(own, 0, ELEMENTS, FALX_ACCESS_WRITE);
    if (kind == 1 && !falx_buffer_protect_host(own->buffer))
        violation("a new buffer's memory cannot be protected");
}

static int look_and_count_up(void *data, falx_status before)
{
    buffer_work *work = data;
    for (size_t i = 0; i < work->count; i++)
        work->seen[i] = work->part[i]++;
    return before;
}

static void enqueue_buffer_work(const model_queue *queue, model_buffer *own,
                                const falx_access *access, const falx_order *order)
{
    buffer_work *work = &now.buffer_work[now.buffer_work_count++];
    const size_t first = access->offset / sizeof(int), count = access->bytes / sizeof(int);
    int *all, *values = own->values + first, value = 1;
    MUST(falx_buffer_address(own->buffer, queue->queue, access->mode, (void **)&all));
    if (access->mode == FALX_ACCESS_READ || access->mode & FALX_ACCESS_ON_HOST) {
        *work = (buffer_work){all + first, count};
        memcpy(work->expected, values, access->bytes);
    } else {
        value = (int)pick(1000);
    }
    if (access->mode == FALX_ACCESS_READ)
        MUST(falx_enqueue_copy(queue->queue, work->seen, all + first, access->bytes, order));
    else if (access->mode == FALX_ACCESS_WRITE)
        MUST(falx_enqueue_fill(queue->queue, all + first, &value, sizeof value, count, order));
    else if (access->mode & FALX_ACCESS_ON_HOST)
        MUST(falx_enqueue_host_task(queue->queue, look_and_count_up, work, order));
    else
        MUST(falx_enqueue_kernel(queue->queue, queue->site->add, ITEMS(count),
                                 ARGS(falx_arg_pointer(all + first), INT(value)), order));
    for (size_t i = 0; i < count && access->mode & FALX_ACCESS_WRITE; i++)
        values[i] = value + (access->mode & FALX_ACCESS_READ ? values[i] : 0);
}

static void use_buffer(model_queue *queue)
{
    static const uint32_t modes[] = {FALX_ACCESS_READ, FALX_ACCESS_WRITE,
                                     FALX_ACCESS_READ | FALX_ACCESS_WRITE,
                                     FALX_ACCESS_READ | FALX_ACCESS_WRITE | FALX_ACCESS_ON_HOST};
    model_buffer *own = &now.buffers[pick(BUFFERS)];
    const size_t first = pick(ELEMENTS), count = 1 + pick(ELEMENTS - first);
    const uint32_t mode = modes[pick(COUNT(modes))], kind = pick(16);
    if (kind == 0) {
        falx_buffer_release(own->buffer);
        open_buffer(own);
        return;
    }
    if (kind < 3) {
        map_part(own, first, count, mode);
        return;
    }
    falx_event *after[3];
    model_event *signal = pick(2) ? pick_signal(queue) : NULL;
    const falx_access access = {own->buffer, first * sizeof(int), count * sizeof(int), mode};
    const falx_order order = {after, pick(2) ? 1 : 0, signal ? signal->event : NULL,
                              &(falx_accesses){FALX_ORDER_ACCESSES, &access, 1}};
    uint64_t covered = queue->barrier | pick_dependencies(after, order.after_count);
    enqueue_buffer_work(queue, own, &access, &order);
    for (size_t i = first; i < first + count; i++)
        covered |= mode & FALX_ACCESS_WRITE ? own->used_after[i] : own->written_after[i];
    for (size_t i = first; i < first + count; i++) {
        own->used_after[i] |= covered;
        own->written_after[i] |= mode & FALX_ACCESS_WRITE ? covered : 0;
    }
    note_command(queue, signal, covered);
}

static void close_buffers(void)
{
    for (model_buffer *own = now.buffers; own < now.buffers + BUFFERS; own++) {
        map_part(own, 0, ELEMENTS, FALX_ACCESS_READ);
        falx_buffer_release(own->buffer);
    }
    for (size_t i = 0; i < now.buffer_work_count; i++)
        if (memcmp(now.buffer_work[i].seen, now.buffer_work[i].expected, sizeof(int[ELEMENTS])) !=
            0)
            violation("a command saw the wrong values in a buffer");
}

/* Records on queues and with events of its own, which take the others' places meanwhile. So all
 * other steps serve for recording too. Gives what the graph's commands cover. */
static uint64_t record(falx_graph *graph, const site *at, uint64_t before)
{
    model_event outer[EVENTS];
    model_queue queues[3];
    memcpy(outer, now.events, sizeof outer);
    for (size_t i = 0; i < EVENTS; i++) {
        now.events[i] = (model_event){at};
        MUST(falx_event_create(at->context, pick(6) ? 0 : FALX_EVENT_PROFILING,
                               &now.events[i].event));
    }
    for (size_t i = 0; i < COUNT(queues); i++) {
        queues[i] = (model_queue){at, .in_order = pick(3), before, before};
        MUST(falx_queue_create(at->context, at->device,
                               queues[i].in_order ? 0 : FALX_QUEUE_OUT_OF_ORDER, &queues[i].queue));
        MUST(falx_graph_begin_recording(graph, queues[i].queue));
    }
    for (size_t steps = 1 + pick(GRAPH_COMMANDS); steps > 0; steps--) {
        uint32_t kind = pick(6);
        (kind < 4 ? command : kind < 5 ? signal_event : wait_for_events)(&queues[pick(3)]);
    }
    MUST(falx_graph_end_recording(graph, NULL));
    for (size_t i = 0; i < COUNT(queues); i++) {
        before |= queues[i].all;
        falx_queue_release(queues[i].queue);
    }
    for (size_t i = 0; i < EVENTS; i++)
        falx_event_release(now.events[i].event);
    memcpy(now.events, outer, sizeof outer);
    return before;
}

static void replay(model_queue *queue)
{
    falx_event *after[3];
    falx_graph *graph;
    model_event *signal = pick(2) ? pick_signal(queue) : NULL;
    falx_order order = {after, pick(2) ? 2 : 0, signal ? signal->event : NULL};
    uint64_t before = queue->barrier | pick_dependencies(after, order.after_count);
    MUST(falx_graph_create(queue->site->context, queue->site->device, 0, &graph));
    uint64_t covered = record(graph, queue->site, before);
    MUST(falx_enqueue_graph(queue->queue, graph, &order));
    falx_graph_release(graph);
    note_command(queue, signal, covered);
}

/* One graph of two kernels goes to every queue of its site, each time with other cells. */
static void replay_with_updates(const site *at)
{
    falx_graph *graph;
    falx_queue *recorder;
    uint64_t covered = 0;
    MUST(falx_graph_create(at->context, at->device, 0, &graph));
    MUST(falx_queue_create(at->context, at->device, 0, &recorder));
    MUST(falx_graph_begin_recording(graph, recorder));
    for (int i = 0; i < 2; i++)
        MUST(falx_enqueue_kernel(recorder, at->follow, ITEMS(1),
                                 ARGS(PTR(NULL), INT(0), INT(0), INT(0)), NULL));
    falx_queue_release(recorder);
    for (model_queue *queue = now.queues; queue < now.queues + QUEUES; queue++) {
        if (queue->site != at || now.commands + 2 > CELLS)
            continue;
        covered |= queue->barrier;
        for (size_t launch = 0; launch < 2; launch++) {
            MUST(falx_graph_set_args(graph, launch,
                                     ARGS(PTR(cells), INT(now.commands),
                                          falx_arg_bytes(&covered, 8), INT(pick(4) ? 0 : 10000))));
            covered |= UINT64_C(1) << now.commands++;
        }
        MUST(falx_enqueue_graph(queue->queue, graph, NULL));
        note_command(queue, NULL, covered);
    }
    falx_graph_release(graph);
}

/* A wait that the model says needs no closed gate must return while the gates are closed. */
static void wait_on_host(model_event *event)
{
    size_t version = event->version;
    falx_event *handle = event->event;
    if (event->covers & now.gates)
        return;
    falx_event_retain(handle);
    pthread_mutex_unlock(&lock);
    MUST(version % 2 ? falx_event_wait(handle) : falx_event_wait_for(handle, 100 * SECOND));
    falx_event_release(handle);
    pthread_mutex_lock(&lock);
    /* If another thread has signalled it since, the wait may have been for either signal. */
    if (version == event->version && !are_done(event->covers))
        violation("an event completed before its commands");
}

static void wait_for_queue(const model_queue *queue)
{
    uint64_t covered = queue->all;
    falx_queue *handle = queue->queue;
    if (covered & now.gates)
        return;
    falx_queue_retain(handle);
    pthread_mutex_unlock(&lock);
    MUST(falx_queue_wait(handle));
    falx_queue_release(handle);
    if (!are_done(covered))
        violation("a queue was waited for before its commands were done");
    pthread_mutex_lock(&lock);
}

static void step(void)
{
    model_queue *queue = &now.queues[pick(QUEUES)];
    model_event *event = &now.events[pick(EVENTS)];
    uint32_t kind = pick(130);
    if (kind >= 100) {
        use_buffer(queue);
    } else if (kind < 3 && now.commands + GRAPH_COMMANDS <= CELLS) {
        replay(queue);
    } else if (kind < 5 && !queue->site->own_cells) {
        replay_with_updates(queue->site);
    } else if (kind < 17) {
        use_pool(queue);
    } else if (kind < 58) {
        command(queue);
    } else if (kind < 72) {
        signal_event(queue);
    } else if (kind < 88) {
        wait_for_events(queue);
    } else if (kind < 93) {
        wait_on_host(event);
    } else if (kind < 95) {
        wait_for_queue(queue);
    } else if (kind < 98) {
        falx_event_release(event->event);
        open_event(event);
    } else {
        close_queue(queue);
        open_queue(queue);
    }
}

static void *take_steps(void *unused)
{
    (void)unused;
    for (bool more = true; more;) {
        pthread_mutex_lock(&lock);
        more = now.commands < CELLS && now.steps++ < STEPS - QUEUES;
        if (more)
            step();
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void run_program(uint64_t seed)
{
    memset(&now, 0, sizeof now);
    memset(cells, 0, CELLS * sizeof *cells);
    now.first_seed = now.seed = seed;
    pick(2);
    for (size_t i = 0; i < QUEUES; i++)
        open_queue(&now.queues[i]);
    for (size_t i = 0; i < EVENTS; i++)
        open_event(&now.events[i]);
    for (size_t i = 0; i < BUFFERS; i++)
        open_buffer(&now.buffers[i]);

    /* With several threads, a wait could catch a newer signal that stands behind a gate. */
    pthread_t others[MAX_THREADS - 1];
    size_t other_count = pick(2) ? 0 : 1 + pick(COUNT(others));
    now.may_have_gates = other_count == 0;
    for (size_t i = 0; i < other_count; i++)
        if (pthread_create(&others[i], NULL, take_steps, NULL) != 0)
            violation("cannot start a thread");
    take_steps(NULL);
    for (size_t i = 0; i < other_count; i++)
        pthread_join(others[i], NULL);

    for (size_t i = 0; i < QUEUES; i++)
        close_queue(&now.queues[i]);
    for (size_t i = 0; i < EVENTS; i++)
        falx_event_release(now.events[i].event);
    now.gates_are_open = true;
    for (size_t i = 0; i < now.farewell_count; i++) {
        MUST(falx_event_wait(now.farewells[i]));
        falx_event_release(now.farewells[i]);
    }
    close_buffers();
    for (const model_block *block = now.blocks; block < now.blocks + now.block_count; block++)
        if (!block->is_free)
            MUST(falx_free(block->site->context, block->memory));
    for (int i = 0; i < now.commands; i++)
        if (cells[i] != 1)
            violation("a command ran out of order, twice or never");
}

static void open_site(falx_device *device, const falx_device *owner, bool is_default)
{
    site *own = &sites[site_count++];
    const falx_device_info *info = falx_device_get_info(device);
    *own = (site){device, .is_host = backend_of(device) == FALX_BACKEND_NATIVE_CPU};
    MUST(is_default ? falx_platform_default_context(info->platform, &own->context)
                    : falx_context_create(&device, 1, &own->context));
    MUST(falx_program_open(own->context, device, beside_program("kernels.falx"), NULL,
                           &own->program));
    MUST(falx_program_get_kernel(own->program, "follow", &own->follow));
    MUST(falx_program_get_kernel(own->program, "add", &own->add));
    MUST(falx_pool_create(own->context, device, FALX_MEMORY_DEVICE, 0, 0, &own->pool));
    bool shares = device == owner || (backend_of(device) != FALX_BACKEND_OPENCL &&
                                      info->platform == falx_device_get_info(owner)->platform);
    if (!own->is_host && !shares)
        MUST(falx_malloc(own->context, device, FALX_MEMORY_DEVICE,
                         sizeof(int) * RELAY_CELLS * CELLS, (void **)&own->own_cells));
}

int main(int argc, char **argv)
{
    uint64_t programs = argc > 1 ? strtoull(argv[1], NULL, 10) : 500;
    uint64_t first_seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    /* Any device's host memory is the CPU's too. */
    falx_device *devices[MAX_DEVICES], *owner;
    size_t count = list_devices(devices);
    MUST(falx_device_select("native_cpu", &owner));
    for (size_t i = count; i-- > 0;)
        if (backend_of(devices[i]) != FALX_BACKEND_NATIVE_CPU &&
            has_memory(devices[i], FALX_MEMORY_HOST))
            owner = devices[i];
    MUST(falx_malloc(NULL, owner, FALX_MEMORY_HOST, CELLS * sizeof *cells, (void **)&cells));
    for (size_t i = 0; i < count; i++) {
        open_site(devices[i], owner, true);
        open_site(devices[i], owner, false);
        printf("on %s\n", falx_device_get_info(devices[i])->selector);
    }
    for (uint64_t seed = first_seed; seed < first_seed + programs; seed++)
        run_program(seed);
    printf("%" PRIu64 " passed, 0 failed\n", programs);
    return 0;
}
