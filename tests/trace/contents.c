/* What a trace holds, on every device. Jansson, which is strict, reads the file. */
#include "fixture.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char path[64];
static json_t *trace;

static const json_t *events(void)
{
    return json_object_get(trace, "traceEvents");
}

static void read_trace(void)
{
    json_error_t error;
    json_decref(trace);
    if (!(trace = json_load_file(path, JSON_REJECT_DUPLICATES, &error)))
        fail_at(__FILE__, __LINE__, "line %d of the trace: %s", error.line, error.text);
}

static void stop_and_read(void)
{
    OK(falx_trace_stop());
    read_trace();
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

static json_int_t integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static int64_t nanoseconds(const json_t *event, const char *key)
{
    return llround(json_number_value(json_object_get(event, key)) * 1e3);
}

/* NULL if there are too few. */
static const json_t *find(const char *key, const char *text, size_t number)
{
    for (size_t i = 0; i < json_array_size(events()); i++)
        if (has_text(json_array_get(events(), i), key, text) && number-- == 0)
            return json_array_get(events(), i);
    return NULL;
}

static const json_t *only(const char *key, const char *text)
{
    assert_non_null(find(key, text, 0));
    assert_null(find(key, text, 1));
    return find(key, text, 0);
}

static void assert_args(const json_t *event, const char *expected)
{
    char text[256] = "";
    json_dumpb(json_object_get(event, "args"), text, sizeof text - 1, JSON_COMPACT);
    assert_string_equal(text, expected);
}

static bool covers(const json_t *event, const json_t *arrow_end)
{
    int64_t into = nanoseconds(arrow_end, "ts") - nanoseconds(event, "ts");
    /* A double rounds the times of a host that has been up for months. */
    return integer(event, "tid") == integer(arrow_end, "tid") && into >= -8 &&
           into < nanoseconds(event, "dur") + 8;
}

static int finish_with(void *result, falx_status before)
{
    (void)before;
    return result != NULL;
}

static int start_trace(void **state)
{
    set_up(state);
    snprintf(path, sizeof path, "trace-%d.json", (int)getpid());
    OK(falx_trace_start("trace-%p.json"));
    return 0;
}

static int remove_trace(void **state)
{
    tear_down(state);
    falx_trace_stop();
    unlink(path);
    json_decref(trace);
    trace = NULL;
    return 0;
}

TEST(commands_have_their_names_sizes_and_device_times)
{
    int *cells = DEVICE_ARRAY(int, 64), *more = DEVICE_ARRAY(int, 64);
    falx_event *timed = new_event(FALX_EVENT_PROFILING);
    /* Making the arrays was traced too. */
    OK(falx_trace_stop());
    OK(falx_trace_start(path));
    OK(falx_enqueue_fill(the.queue, cells, &(int){1}, sizeof(int), 64, NULL));
    OK(falx_enqueue_kernel(the.queue, kernel("slow_store"),
                           &(falx_range){.dims = 2, .global = {4, 2}, .local = {2, 1}},
                           ARGS(PTR(cells), INT(1), SLOW), SIGNAL(timed)));
    OK(falx_enqueue_copy(the.queue, more, cells, 40, NULL));
    OK(falx_enqueue_host_task(the.queue, finish_with, NULL, NULL));
    falx_times times = times_of(timed);
    OK(falx_queue_wait(the.queue));
    stop_and_read();

    const json_t *launch = only("name", "slow_store");
    assert_true(has_text(launch, "ph", "X") && has_text(launch, "cat", "kernel"));
    assert_args(launch, "{\"global\":[4,2],\"local\":[2,1]}");
    assert_args(only("cat", "fill"), "{\"bytes\":256}");
    assert_args(only("cat", "copy"), "{\"bytes\":40}");
    assert_args(only("cat", "host_task"), "{}");
    assert_int_equal(nanoseconds(launch, "dur"), times.end_ns - times.start_ns);
    ASSERT_ORDERED(llabs(nanoseconds(launch, "ts") - (int64_t)times.start_ns), MILLISECOND);
    const json_t *track = only("name", "thread_name");
    assert_true(has_text(json_object_get(track, "args"), "device", the.info->selector));
    assert_int_equal(integer(track, "tid"), integer(launch, "tid"));
}

TEST(commands_in_a_burst_keep_their_own_lengths_and_a_pause_is_not_counted)
{
    int *cell = DEVICE_ARRAY(int, 1);
    falx_kernel *store = kernel("slow_store");
    const falx_arg quick[] = {PTR(cell), INT(1), INT(0)}, slow[] = {PTR(cell), INT(1), SLOW};
    for (int i = 0; i < 40; i++)
        OK(falx_enqueue_kernel(the.queue, store, ITEMS(1), i % 8 == 7 ? slow : quick, 3, NULL));
    OK(falx_queue_wait(the.queue));
    usleep(300000);
    OK(falx_enqueue_kernel(the.queue, store, ITEMS(1), quick, 3, NULL));
    stop_and_read();

    for (size_t i = 7; i < 40; i += 8)
        ASSERT_ORDERED(MILLISECOND / 5, nanoseconds(find("cat", "kernel", i), "dur"));
    ASSERT_ORDERED(nanoseconds(find("cat", "kernel", 40), "dur"), 250 * MILLISECOND);
}

TEST(the_wait_for_another_queue_is_not_counted)
{
    int *cell = DEVICE_ARRAY(int, 1);
    falx_queue *other = new_queue(0);
    falx_event *stored = new_event(0);
    falx_kernel *store = kernel("slow_store"), *nothing = kernel("nothing");
    const falx_arg slow[] = {PTR(cell), INT(1), SLOW};
    for (int i = 0; i < 8; i++) {
        OK(falx_enqueue_kernel(other, store, ITEMS(1), slow, 3, SIGNAL(stored)));
        OK(falx_enqueue_kernel(the.queue, nothing, ITEMS(1), NULL, 0, AFTER(stored, NULL)));
    }
    OK(falx_queue_wait(the.queue));
    stop_and_read();

    int counted = 0;
    for (size_t i = 0; i < 8; i++)
        counted += nanoseconds(find("name", "nothing", i), "dur") >
                   nanoseconds(find("name", "slow_store", i), "dur") / 2;
    /* A loaded host can stretch a few. */
    ASSERT_ORDERED(counted, 4);
}

TEST(each_wait_has_an_arrow_from_the_signal_that_it_waited_for)
{
    falx_queue *other = new_queue(0);
    falx_event *event = new_event(0);
    for (int round = 0; round < 2; round++) {
        OK(falx_enqueue_signal_event(the.queue, event));
        /* Also if it has completed long since. */
        if (round == 1)
            OK(falx_event_wait(event));
        OK(falx_enqueue_wait_event(other, event));
    }
    OK(falx_queue_wait(other));
    stop_and_read();
    assert_null(find("ph", "s", 2));
    for (size_t round = 0; round < 2; round++) {
        const json_t *from = find("ph", "s", round), *to = find("ph", "f", round);
        assert_true(from && to && integer(from, "id") == integer(to, "id"));
        assert_true(covers(find("cat", "signal", round), from) &&
                    covers(find("cat", "wait", round), to));
        assert_int_not_equal(integer(from, "tid"), integer(to, "tid"));
        ASSERT_ORDERED(nanoseconds(from, "ts"), nanoseconds(to, "ts"));
    }
}

TEST(tracing_gives_no_event_timestamps_that_it_would_not_have)
{
    falx_event *plain = new_event(0);
    OK(falx_enqueue_signal_event(the.queue, plain));
    FAILS(falx_event_get_times(plain, &(falx_times){0}), FALX_ERROR_INVALID,
          "FALX_EVENT_PROFILING");
}

TEST(commands_that_overlap_get_rows_of_their_own)
{
    falx_queue *queue = new_queue(FALX_QUEUE_OUT_OF_ORDER);
    gate *gates[] = {enqueue_gate(queue, NULL), enqueue_gate(queue, NULL)};
    for (size_t i = 0; i < 2; i++)
        await_entry(gates[i]);
    for (size_t i = 0; i < 2; i++)
        open_gate(gates[i]);
    OK(falx_queue_wait(queue));
    stop_and_read();
    assert_non_null(find("cat", "host_task", 1));
    assert_int_not_equal(integer(find("cat", "host_task", 0), "tid"),
                         integer(find("cat", "host_task", 1), "tid"));
}

TEST(failed_and_unfinished_commands_say_so_and_hold_up_no_other_queue)
{
    falx_queue *blocked = new_queue(0);
    await_entry(enqueue_gate(blocked, NULL));
    OK(falx_enqueue_host_task(the.queue, finish_with, path, NULL));
    FAILS(falx_queue_wait(the.queue), FALX_ERROR_HOST_TASK, "returned 1");
    /* The file is whole while it is being written, except during a write. */
    for (uint64_t until = now_ns() + 60 * SECOND; !find("cat", "host_task", 0);
         sleep_ns(MILLISECOND)) {
        ASSERT_ORDERED(now_ns(), until);
        json_decref(trace);
        trace = json_load_file(path, 0, NULL);
    }
    stop_and_read();
    const json_t *problem =
        json_object_get(json_object_get(find("cat", "host_task", 0), "args"), "problem");
    assert_non_null(strstr(json_string_value(problem), "returned 1"));
    assert_args(find("cat", "host_task", 1), "{\"problem\":\"unfinished\"}");
}

/* What a process that dies leaves behind. */
TEST(until_it_is_stopped_a_trace_says_how_many_commands_it_lacks)
{
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_signal_event(the.queue, new_event(0)));
    const json_t *told = NULL;
    for (uint64_t until = now_ns() + 60 * SECOND;
         integer(json_object_get(told, "args"), "commands") != 2; sleep_ns(MILLISECOND)) {
        ASSERT_ORDERED(now_ns(), until);
        json_decref(trace);
        trace = json_load_file(path, 0, NULL);
        told = find("name", "falx_missing", 0);
    }
    open_gate(closed);
    stop_and_read();
    assert_null(find("name", "falx_missing", 0));
    assert_args(only("cat", "signal"), "{}");
}

TEST(a_released_queue_and_program_are_still_traced)
{
    falx_queue *queue;
    falx_program *program;
    falx_kernel *store;
    int *cell = DEVICE_ARRAY(int, 1);
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    OK(falx_program_open(NULL, the.device, beside_program("few_kernels.falx"), NULL, &program));
    OK(falx_program_get_kernel(program, "store", &store));
    falx_event *done = new_event(0);
    gate *closed = enqueue_gate(queue, NULL);
    OK(falx_enqueue_kernel(queue, store, ITEMS(1), ARGS(PTR(cell), INT(1)), SIGNAL(done)));
    falx_program_release(program);
    falx_queue_release(queue);
    open_gate(closed);
    OK(falx_event_wait(done));
    stop_and_read();
    assert_args(only("name", "store"), "{\"global\":[1],\"local\":[1]}");
}

TEST(misuse_is_refused_and_loses_nothing)
{
    OK(falx_enqueue_signal_event(the.queue, new_event(0)));
    FAILS(falx_trace_start("other.json"), FALX_ERROR_INVALID, path, "stop it first");
    stop_and_read();
    only("cat", "signal");
    FAILS(falx_trace_stop(), FALX_ERROR_INVALID, "falx_trace_start");
    FAILS(falx_trace_start(NULL), FALX_ERROR_INVALID, "path");
    FAILS(falx_trace_start("no/such/folder.json"), FALX_ERROR_IO, "no/such/folder.json");
    FAILS(falx_trace_start("/dev/null"), FALX_ERROR_IO, "regular file");
}

static void assert_inside(const json_t *inner, const json_t *outer)
{
    int64_t into = nanoseconds(inner, "ts") - nanoseconds(outer, "ts");
    ASSERT_ORDERED(-8, into);
    ASSERT_ORDERED(into + nanoseconds(inner, "dur"), nanoseconds(outer, "dur") + 8);
}

TEST(ranges_cover_their_commands_and_overlap_on_rows_of_their_own)
{
    int *out = DEVICE_ARRAY(int, 1);
    for (uint32_t flags = 0; flags <= FALX_QUEUE_OUT_OF_ORDER; flags++) {
        falx_queue *queue = new_queue(flags);
        falx_annotation *earlier, *first, *second, *untraced;
        OK(falx_annotation_begin(queue, "of the trace before", &earlier));
        OK(falx_trace_stop());
        OK(falx_annotation_begin(queue, "of none", &untraced));
        assert_null(untraced);
        OK(falx_trace_start(path));
        gate *closed = enqueue_gate(queue, NULL);
        OK(falx_annotation_begin(queue, "first \"range\"", &first));
        OK(falx_annotation_begin(queue, "second", &second));
        OK(falx_enqueue_kernel(queue, kernel("slow_store"), ITEMS(1), ARGS(PTR(out), INT(1), SLOW),
                               NULL));
        OK(falx_annotation_end(first));
        OK(falx_enqueue_kernel(queue, kernel("store"), ITEMS(1), ARGS(PTR(out), INT(1)), NULL));
        OK(falx_annotation_end(second));
        OK(falx_annotation_end(earlier));
        OK(falx_annotation_end(untraced));
        open_gate(closed);
        OK(falx_queue_wait(queue));
        stop_and_read();

        const json_t *one = only("name", "first \"range\""), *other = only("name", "second");
        assert_null(find("cat", "range", 2));
        assert_null(find("cat", "signal", 0));
        assert_inside(only("name", "slow_store"), one);
        assert_inside(only("name", "slow_store"), other);
        assert_inside(only("name", "store"), other);
        ASSERT_ORDERED(nanoseconds(one, "ts") + nanoseconds(one, "dur") - 8,
                       nanoseconds(only("name", "store"), "ts"));
        assert_int_not_equal(integer(one, "tid"), integer(other, "tid"));
        OK(falx_trace_start(path));
    }
}

#define TRACED(test) cmocka_unit_test_setup_teardown(test, start_trace, remove_trace)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRACED(commands_have_their_names_sizes_and_device_times),
        TRACED(commands_in_a_burst_keep_their_own_lengths_and_a_pause_is_not_counted),
        TRACED(the_wait_for_another_queue_is_not_counted),
        TRACED(each_wait_has_an_arrow_from_the_signal_that_it_waited_for),
        TRACED(tracing_gives_no_event_timestamps_that_it_would_not_have),
        TRACED(commands_that_overlap_get_rows_of_their_own),
        TRACED(failed_and_unfinished_commands_say_so_and_hold_up_no_other_queue),
        TRACED(until_it_is_stopped_a_trace_says_how_many_commands_it_lacks),
        TRACED(a_released_queue_and_program_are_still_traced),
        TRACED(ranges_cover_their_commands_and_overlap_on_rows_of_their_own),
        TRACED(misuse_is_refused_and_loses_nothing),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
