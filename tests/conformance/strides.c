/* Copies and fills of rectangles and boxes, against loops on the host. */
#include "fixture.h"

#include <string.h>

enum {
    ROOM = 1 << 15
};

typedef struct shape {
    size_t bytes, count, to, from;
    falx_stride strides[FALX_MAX_STRIDES];
} shape;

static unsigned char expected[ROOM], start[ROOM], seen[ROOM];

static size_t pick_pitch(uint64_t *seed, size_t span, size_t unit, size_t whole_rows)
{
    uint32_t kind = random_below(seed, 3);
    return kind == 0 ? whole_rows : span + unit * random_below(seed, kind == 1 ? 1 : 3);
}

static shape pick_shape(uint64_t *seed, size_t unit)
{
    shape own = {unit * (1 + random_below(seed, 3)), 1 + random_below(seed, FALX_MAX_STRIDES),
                 unit * random_below(seed, 9), random_below(seed, 9)};
    falx_stride last = {1, own.bytes, own.bytes};
    for (size_t d = 0, to = own.bytes, from = own.bytes; d < own.count; d++) {
        size_t more = d == 1 ? random_below(seed, 2) : 0;
        last = own.strides[d] =
            (falx_stride){1 + random_below(seed, d == 0 ? 9 : 2),
                          pick_pitch(seed, to, unit, (last.count + more) * last.to_pitch),
                          pick_pitch(seed, from, 1, (last.count + more) * last.from_pitch)};
        to += (last.count - 1) * last.to_pitch;
        from += (last.count - 1) * last.from_pitch;
    }
    return own;
}

/* False past the last. */
static bool find_row(const shape *own, size_t row, size_t *to, size_t *from)
{
    *to = own->to;
    *from = own->from;
    for (size_t d = 0; d < own->count; row /= own->strides[d++].count) {
        *to += row % own->strides[d].count * own->strides[d].to_pitch;
        *from += row % own->strides[d].count * own->strides[d].from_pitch;
    }
    return row == 0;
}

static void move(void *to, const void *from)
{
    OK(falx_enqueue_copy(the.queue, to, from, ROOM, NULL));
    OK(falx_queue_wait(the.queue));
}

/* Plain host memory, the device's, and the host's that is pinned. */
static unsigned char *pick_memory(uint64_t *seed, unsigned char *plain, unsigned char *const *own)
{
    uint32_t kind = random_below(seed, 4);
    return kind == 0 ? plain : own[kind == 1];
}

static void make_memory(unsigned char **own)
{
    own[0] = DEVICE_ARRAY(unsigned char, ROOM);
    own[1] = has_memory(the.device, FALX_MEMORY_HOST) ? new_memory(FALX_MEMORY_HOST, ROOM) : own[0];
}

static falx_graph *perhaps_record(int round)
{
    falx_graph *graph = NULL;
    if (round % 4 == 0) {
        OK(falx_graph_create(NULL, the.device, 0, &graph));
        OK(falx_graph_begin_recording(graph, the.queue));
        OK(falx_enqueue_fill(the.queue, DEVICE_ARRAY(int, 1), "", 1, 1, NULL));
    }
    return graph;
}

static void assert_result(falx_graph *graph, const unsigned char *target)
{
    if (graph) {
        OK(falx_graph_end_recording(graph, NULL));
        OK(falx_enqueue_graph(the.queue, graph, NULL));
        falx_graph_release(graph);
    }
    move(seen, target);
    assert_memory_equal(seen, expected, ROOM);
}

TEST(copies_move_their_rows_and_nothing_else)
{
    static unsigned char plain_target[ROOM], plain_source[ROOM];
    unsigned char *targets[2], *sources[2];
    make_memory(targets);
    make_memory(sources);
    uint64_t seed = 1;
    for (size_t i = 0; i < ROOM; i++)
        start[i] = (unsigned char)(1 + random_below(&seed, 255));
    for (int round = 0; round < 80; round++) {
        shape own = pick_shape(&seed, 1 + (size_t)round % 4);
        unsigned char *to = pick_memory(&seed, plain_target, targets);
        unsigned char *from = pick_memory(&seed, plain_source, sources);
        move(to, memset(expected, 0, ROOM));
        move(from, start);
        for (size_t row = 0, at, source; find_row(&own, row, &at, &source); row++)
            memcpy(expected + at, start + source, own.bytes);
        falx_graph *graph = perhaps_record(round);
        OK(falx_enqueue_copy_strided(the.queue, to + own.to, from + own.from, own.bytes,
                                     own.strides, own.count, NULL));
        assert_result(graph, to);
    }
}

TEST(fills_set_their_rows_and_nothing_else)
{
    const char pattern[] = "abcdefghijklmnop";
    unsigned char *targets[2];
    make_memory(targets);
    uint64_t seed = 2;
    for (int round = 0; round < 80; round++) {
        size_t unit = (size_t)1 << round % 5;
        shape own = pick_shape(&seed, unit);
        unsigned char *to = pick_memory(&seed, targets[0], targets);
        move(to, memset(expected, 0, ROOM));
        for (size_t row = 0, at, unused; find_row(&own, row, &at, &unused); row++)
            for (size_t i = 0; i < own.bytes; i++)
                expected[at + i] = (unsigned char)pattern[i % unit];
        falx_graph *graph = perhaps_record(round);
        OK(falx_enqueue_fill_strided(the.queue, to + own.to, pattern, unit, own.bytes / unit,
                                     own.strides, own.count, NULL));
        assert_result(graph, to);
    }
}

TEST(within_one_array_only_a_real_overlap_is_refused)
{
    unsigned char *memory = DEVICE_ARRAY(unsigned char, ROOM);
    uint64_t seed = 3;
    int refusals = 0;
    for (int round = 0; round < 200; round++) {
        shape own = pick_shape(&seed, 1);
        own.from = random_below(&seed, 60);
        for (size_t d = 0; round % 2 && d < own.count; d++)
            own.strides[d].from_pitch = own.strides[d].to_pitch;
        size_t at, source;
        bool overlaps = false;
        memset(seen, 0, ROOM);
        for (size_t row = 0; find_row(&own, row, &at, &source); row++)
            memset(seen + at, 1, own.bytes);
        for (size_t row = 0; find_row(&own, row, &at, &source); row++)
            overlaps |= memchr(seen + source, 1, own.bytes) != NULL;
        assert_int_equal(falx_enqueue_copy_strided(the.queue, memory + own.to, memory + own.from,
                                                   own.bytes, own.strides, own.count, NULL),
                         overlaps ? FALX_ERROR_INVALID : FALX_OK);
        refusals += overlaps;
    }
    assert_in_range(refusals, 20, 180);
}

TEST(a_transpose_is_one_timed_command)
{
    int *matrix = HOST_ARRAY(int, 6), *turned = HOST_ARRAY(int, 6);
    falx_event *done = new_event(FALX_EVENT_PROFILING);
    memcpy(matrix, (int[]){1, 2, 3, 4, 5, 6}, 6 * sizeof(int));
    put_arrays();
    OK(falx_enqueue_copy_strided(the.queue, on_device(turned), on_device(matrix), sizeof(int),
                                 (falx_stride[]){{2, 4, 12}, {3, 8, 4}}, 2, SIGNAL(done)));
    ASSERT_ORDERED(times_of(done).start_ns, times_of(done).end_ns);
    get_arrays();
    assert_memory_equal(turned, ((int[]){1, 4, 2, 5, 3, 6}), 6 * sizeof(int));
}

TEST(bad_strides_are_refused)
{
    char *memory = DEVICE_ARRAY(char, 100), host[400];
#define COPY(...)                                                                                  \
    falx_enqueue_copy_strided(the.queue, memory, host, 10, (falx_stride[]){__VA_ARGS__},           \
                              COUNT(((falx_stride[]){__VA_ARGS__})), NULL)
    FAILS(COPY({2, 9, 10}), FALX_ERROR_INVALID, "target's pitch", "row of 10");
    FAILS(COPY({2, 10, 9}), FALX_ERROR_INVALID, "source's pitch");
    FAILS(COPY({5, 23, 10}), FALX_ERROR_INVALID, "needs 102 bytes");
    FAILS(COPY({SIZE_MAX, 11, 10}), FALX_ERROR_INVALID, "larger than any memory");
    FAILS(COPY({3, 10, 10}, {3, 10, 30}), FALX_ERROR_INVALID, "rows overlap");
    FAILS(COPY({1}, {1}, {1}, {1}, {1}), FALX_ERROR_INVALID, "at most 4");
    OK(COPY({SIZE_MAX, 11, 10}, {0, 10, 10}));
    FAILS(falx_enqueue_fill_strided(the.queue, memory, "ab", 2, 2, &(falx_stride){2, 5}, 1, NULL),
          FALX_ERROR_INVALID, "multiple");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(copies_move_their_rows_and_nothing_else),
        CASE(fills_set_their_rows_and_nothing_else),
        CASE(within_one_array_only_a_real_overlap_is_refused),
        CASE(a_transpose_is_one_timed_command),
        CASE(bad_strides_are_refused),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
