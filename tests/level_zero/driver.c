/* What falx does about the ways of Intel's driver. On the stand-in, with two engines. While a gate
 * is closed, a call that waited would never return. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MEBIBYTE ((size_t)1 << 20)

static falx_queue *create_queue(void)
{
    falx_queue *queue;
    OK(falx_queue_create(NULL, the.device, 0, &queue));
    return queue;
}

/* The stand-in sets only the first pattern of each MiB, so that few pages are touched. */
static void check_huge_fill(size_t offset, size_t size, size_t bytes)
{
    char *mapped = mmap(NULL, offset + bytes + MEBIBYTE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        SKIP("this process may not have that much address space");
    madvise(mapped, offset + bytes, MADV_NOHUGEPAGE);
    setenv("STAND_IN_ZE_SPARSE", "1", 1);
    OK(falx_enqueue_fill(the.queue, mapped + offset, "abcd", size, bytes / size, NULL));
    OK(falx_queue_wait(the.queue));
    unsetenv("STAND_IN_ZE_SPARSE");
    for (size_t at = 0; at < bytes; at += MEBIBYTE)
        assert_memory_equal(mapped + offset + at, "abcd", size);
    assert_int_equal(mapped[offset + bytes], 0);
    munmap(mapped, offset + bytes + MEBIBYTE);
}

TEST(a_fill_beyond_32_bits_is_whole)
{
    check_huge_fill(1, 1, 4099 * MEBIBYTE);
    check_huge_fill(2, 2, 4096 * MEBIBYTE);
    check_huge_fill(0, 4, 16387 * MEBIBYTE);
}

static void fill_often(falx_queue *queue)
{
    enum {
        FILLS = 3000,
        CELLS = 5
    };
    int *cells = HOST_ARRAY(int, FILLS + CELLS);
    long before = the.stand_in->count().patterns;
    /* Each overwrites most of the one before, so their order shows. */
    for (int i = 0; i < FILLS; i++)
        OK(falx_enqueue_fill(queue, cells + i, &(int){i + 1}, sizeof i, CELLS, NULL));
    OK(falx_queue_wait(queue));
    for (int i = 0; i < FILLS + CELLS - 1; i++)
        assert_int_equal(cells[i], i < FILLS ? i + 1 : FILLS);
    assert_int_equal(cells[FILLS + CELLS - 1], 0);
    ASSERT_ORDERED(the.stand_in->count().patterns - before, FILLS / 4);
}

TEST(fills_take_no_more_as_they_go_on)
{
    falx_queue *shared = new_queue(0), *guest;
    void *list, *same_list;
    fill_often(the.queue);
    OK(falx_queue_get_native(shared, &list));
    fill_often(shared);
    OK(falx_queue_get_native(shared, &same_list));
    assert_ptr_equal(list, same_list);

    long before = the.stand_in->count().patterns;
    OK(falx_queue_adopt(the.device, list, 0, &guest));
    fill_often(guest);
    falx_queue_release(guest);
    assert_int_equal(the.stand_in->count().patterns, before);
}

TEST(an_idle_queue_gives_its_patterns_back)
{
    if (!getenv("STAND_IN_ZE_VERSION"))
        SKIP("an old driver's lists are kept");
    long before = the.stand_in->count().patterns;
    int *cell = HOST_ARRAY(int, 1);
    for (int i = 1; i <= 600; i++) {
        OK(falx_enqueue_fill(the.queue, cell, &i, sizeof i, 1, NULL));
        if (i % 10 == 0)
            OK(falx_queue_wait(the.queue));
    }
    assert_int_equal(*cell, 600);
    ASSERT_ORDERED(the.stand_in->count().patterns - before, 100);
}

static void copy_behind(falx_queue *busy, falx_queue *queue)
{
    int *pinned = HOST_ARRAY(int, 3), *cell = DEVICE_ARRAY(int, 1);
    pinned[0] = 7;
    gate *closed = enqueue_device_gate(busy, NULL);
    OK(falx_enqueue_copy(queue, cell, pinned, sizeof *cell, NULL));
    OK(falx_enqueue_copy(queue, pinned + 1, cell, sizeof *cell, NULL));
    OK(falx_enqueue_copy(queue, pinned + 2, cell, sizeof *cell,
                         SIGNAL(new_event(FALX_EVENT_PROFILING))));
    open_gate(closed);
    OK(falx_queue_wait(queue));
    assert_true(pinned[1] == 7 && pinned[2] == 7);
}

TEST(a_small_copy_does_not_wait)
{
    falx_queue *guest;
    void *list;
    copy_behind(the.queue, the.queue);
    OK(falx_queue_get_native(the.queue, &list));
    OK(falx_queue_adopt(the.device, list, 0, &guest));
    copy_behind(the.queue, guest);
    falx_queue_release(guest);
}

/* This comes before any stamp is taken, as the clock has a list too. */
TEST(two_queues_get_two_engines)
{
    falx_queue_release(create_queue());
    falx_queue *other = new_queue(0);
    falx_event *done = new_event(0);
    await_entry(enqueue_device_gate(the.queue, NULL));
    OK(falx_enqueue_kernel(other, kernel("nothing"), ITEMS(1), NULL, 0, SIGNAL(done)));
    OK(falx_event_wait_for(done, 5 * SECOND));
}

TEST(queues_come_and_go_while_every_engine_is_busy)
{
    enqueue_device_gate(the.queue, NULL);
    enqueue_device_gate(new_queue(0), NULL);
    long before = the.stand_in->count().streams;
    for (int i = 0; i < 20; i++)
        falx_queue_release(create_queue());
    ASSERT_ORDERED(the.stand_in->count().streams, before + 2);
}

TEST(a_list_outlives_what_others_have_appended)
{
    falx_queue *queue = create_queue(), *guest;
    void *list;
    OK(falx_queue_get_native(queue, &list));
    OK(falx_queue_adopt(the.device, list, 0, &guest));
    falx_event *done = new_event(0);
    gate *closed = enqueue_device_gate(guest, SIGNAL(done));
    falx_queue_release(guest);
    falx_queue_release(queue);
    open_gate(closed);
    OK(falx_event_wait(done));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(two_queues_get_two_engines),
        CASE(queues_come_and_go_while_every_engine_is_busy),
        CASE(a_fill_beyond_32_bits_is_whole),
        CASE(fills_take_no_more_as_they_go_on),
        CASE(an_idle_queue_gives_its_patterns_back),
        CASE(a_small_copy_does_not_wait),
        CASE(a_list_outlives_what_others_have_appended),
    };
    return run_on_devices("level_zero", tests, COUNT(tests));
}
