/* Allocations, copies and fills. */
#include "fixture.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

/* Device memory stands in for a kind that the device lacks. */
static void *new_memory_like(falx_memory_kind kind, size_t bytes)
{
    return new_memory(has_memory(the.device, kind) ? kind : FALX_MEMORY_DEVICE, bytes);
}

TEST(allocations_are_aligned_and_known)
{
    for (falx_memory_kind kind = FALX_MEMORY_DEVICE; kind <= FALX_MEMORY_SHARED; kind++) {
        void *refused;
        if (!has_memory(the.device, kind)) {
            FAILS(falx_malloc(NULL, the.device, kind, 1, &refused),
                  FALX_ERROR_FEATURE_NOT_SUPPORTED, "usm_");
            continue;
        }
        for (size_t bytes = 1; bytes < 10000000; bytes = 37 * bytes + 1) {
            char *memory = new_memory(kind, bytes);
            falx_memory_kind found;
            falx_device *device;
            assert_int_equal((uintptr_t)memory % 128, 0);
            OK(falx_pointer_query(the.context, memory + bytes - 1, &found, &device));
            assert_int_equal(found, kind);
            assert_ptr_equal(device, the.device);
        }
    }
}

TEST(other_memory_is_not_found)
{
    falx_memory_kind kind = FALX_MEMORY_HOST;
    falx_device *device;
    FAILS(falx_pointer_query(the.context, &kind, &kind, &device), FALX_ERROR_NOT_FOUND,
          "no allocation");
    FAILS(falx_pointer_query(new_context(the.device), DEVICE_ARRAY(int, 1), &kind, &device),
          FALX_ERROR_NOT_FOUND, "this context");
}

TEST(zero_bytes_give_null_and_too_many_an_error)
{
    void *memory = &memory;
    FAILS(falx_malloc(NULL, the.device, FALX_MEMORY_DEVICE, SIZE_MAX, &memory),
          FALX_ERROR_OUT_OF_MEMORY, the.info->selector);
    FAILS(falx_malloc(NULL, the.device, (falx_memory_kind)3, 1, &memory), FALX_ERROR_INVALID, "3");
    assert_ptr_equal(memory, &memory);
    OK(falx_malloc(NULL, the.device, FALX_MEMORY_DEVICE, 0, &memory));
    assert_null(memory);
    OK(falx_free(the.context, NULL));
}

TEST(only_what_was_allocated_is_freed)
{
    char *memory;
    OK(falx_malloc(NULL, the.device, FALX_MEMORY_DEVICE, 64, (void **)&memory));
    FAILS(falx_free(the.context, memory + 1), FALX_ERROR_INVALID, "inside the allocation");
    FAILS(falx_free(new_context(the.device), memory), FALX_ERROR_INVALID, "another context");
    FAILS(falx_free(the.context, (void *)&memory), FALX_ERROR_INVALID, "did not return it");
    OK(falx_free(the.context, memory));
    FAILS(falx_free(the.context, memory), FALX_ERROR_INVALID, "already freed");
}

TEST(copies_carry_every_byte_through_each_kind_of_memory)
{
    enum {
        MOST = 3 * 1024 * 1024 + 7
    };
    static unsigned char plain[MOST], back[MOST + 1];
    uint64_t seed = 1;
    for (size_t i = 0; i < MOST; i++)
        plain[i] = (unsigned char)(1 + random_below(&seed, 255));
    char *device = DEVICE_ARRAY(char, MOST + 3), *host = HOST_ARRAY(char, MOST);
    char *shared = new_memory_like(FALX_MEMORY_SHARED, MOST), *second = DEVICE_ARRAY(char, MOST);
    const size_t sizes[] = {1, 4097, (size_t)512 * 1024, MOST};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        OK(falx_enqueue_copy(the.queue, device + 3, plain, sizes[i], NULL));
        OK(falx_enqueue_copy(the.queue, second, device + 3, sizes[i], NULL));
        OK(falx_enqueue_copy(the.queue, host, second, sizes[i], NULL));
        OK(falx_enqueue_copy(the.queue, shared, host, sizes[i], NULL));
        memset(back, 0, sizeof back);
        OK(falx_enqueue_copy(the.queue, back, shared, sizes[i], NULL));
        OK(falx_queue_wait(the.queue));
        assert_true(memcmp(back, plain, sizes[i]) == 0);
        assert_int_equal(back[sizes[i]], 0);
    }
}

static void check_fill(char *memory, char *seen, const char *pattern, size_t size, size_t count)
{
    const char zero = 0;
    size_t bytes = (count + 2) * size;
    OK(falx_enqueue_fill(the.queue, memory, &zero, 1, bytes, NULL));
    OK(falx_enqueue_fill(the.queue, memory + size, pattern, size, count, NULL));
    OK(falx_enqueue_copy(the.queue, seen, memory, bytes, NULL));
    OK(falx_queue_wait(the.queue));
    for (size_t i = 0; i < bytes; i++)
        if (seen[i] != (i < size || i >= bytes - size ? 0 : pattern[i & (size - 1)]))
            fail_at(__FILE__, __LINE__, "byte %zu of %zu patterns of %zu", i, count, size);
}

TEST(fills_write_their_pattern_and_nothing_else)
{
    const size_t counts[] = {0, 1, 7, 200001}, most = (size_t)16 * (200001 + 2);
    char *seen = HOST_ARRAY(char, most);
    for (falx_memory_kind kind = FALX_MEMORY_DEVICE; kind <= FALX_MEMORY_SHARED; kind++) {
        char *memory = new_memory_like(kind, most);
        for (size_t size = 1; size <= 16; size *= 2)
            for (size_t i = 0; i < COUNT(counts); i++)
                check_fill(memory, seen, "0123456789abcdef", size, counts[i]);
        check_fill(memory, seen, "abababababababab", 16, 7);
        check_fill(memory, seen, "ababababababab!!", 16, 7);
    }
}

/* With the gate closed, a call that waited would never return. */
TEST(transfers_of_falxs_memory_never_wait)
{
    enum {
        BYTES = 3 << 20
    };
    char *memory[2][3], *seen = HOST_ARRAY(char, 16);
    for (size_t i = 0; i < 6; i++)
        memory[i / 3][i % 3] = new_memory_like((falx_memory_kind)(i % 3), BYTES);
    for (size_t pair = 0; pair < 9; pair++) {
        char *from = memory[0][pair / 3], *to = memory[1][pair % 3],
             pattern[17] = "0123456789abcdef";
        pattern[0] = (char)pair;
        gate *closed = enqueue_device_gate(the.queue, NULL);
        OK(falx_enqueue_fill(the.queue, from, pattern, 16, BYTES / 16, NULL));
        OK(falx_enqueue_copy(the.queue, to, from, BYTES, NULL));
        OK(falx_enqueue_copy(the.queue, seen, to + BYTES - 16, 16, NULL));
        open_gate(closed);
        OK(falx_queue_wait(the.queue));
        assert_memory_equal(seen, pattern, 16);
    }
}

TEST(bad_transfers_are_refused)
{
    char *memory = DEVICE_ARRAY(char, 64), plain[128] = "";
    FAILS(falx_enqueue_copy(the.queue, memory + 1, plain, 64, NULL), FALX_ERROR_INVALID, "target",
          "ends after 63");
    FAILS(falx_enqueue_copy(the.queue, plain, memory, 65, NULL), FALX_ERROR_INVALID, "source");
    FAILS(falx_enqueue_copy(the.queue, NULL, plain, 1, NULL), FALX_ERROR_INVALID, "NULL");
    FAILS(falx_enqueue_copy(the.queue, memory, memory + 8, 9, NULL), FALX_ERROR_INVALID, "overlap");
    FAILS(falx_enqueue_fill(the.queue, memory, plain, 3, 1, NULL), FALX_ERROR_INVALID, "not 3");
    FAILS(falx_enqueue_fill(the.queue, memory + 2, plain, 4, 1, NULL), FALX_ERROR_INVALID,
          "aligned");
    FAILS(falx_enqueue_fill(the.queue, memory, plain, 4, 17, NULL), FALX_ERROR_INVALID, "68 bytes");
    FAILS(falx_enqueue_fill(the.queue, memory, plain, 16, SIZE_MAX / 8, NULL), FALX_ERROR_INVALID,
          "larger than");
    OK(falx_enqueue_copy(the.queue, memory, memory + 8, 8, NULL));
}

TEST(the_cpu_refuses_another_devices_memory)
{
    falx_device *cpu;
    int value;
    if (on_host() || falx_device_select("native_cpu", &cpu) != FALX_OK)
        SKIP("it needs another device beside the CPU");
    FAILS(falx_enqueue_copy(new_queue_on(NULL, cpu, 0), &value, DEVICE_ARRAY(int, 1), 4, NULL),
          FALX_ERROR_INVALID, the.info->selector, "cannot reach");
}

/* To the host, device memory that another library got from CUDA is reserved addresses, and Intel's
 * has addresses that cannot be mapped. */
TEST(memory_of_another_driver_is_refused)
{
    if (!on_host() && backend_of(the.device) != FALX_BACKEND_OPENCL)
        SKIP("the driver itself is given what falx does not know");
    if (!can_see_unreadable_memory())
        SKIP("this system calls all memory readable");
    char plain[16] = "", *own = DEVICE_ARRAY(char, 16);
    char *reserved = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char *others[] = {reserved, reserved + 1, (char *)UINT64_C(0xff00000000010000)};
    for (size_t i = 0; i < 2 * COUNT(others); i++) {
        char *other = others[i / 2], *known = i % 2 ? own : plain;
        FAILS(falx_enqueue_copy(the.queue, known, other, 16, NULL), FALX_ERROR_INVALID, "source",
              "neither host memory", the.info->selector);
        FAILS(falx_enqueue_copy(the.queue, other, known, 16, NULL), FALX_ERROR_INVALID, "target");
        FAILS(falx_enqueue_fill(the.queue, other, plain, 1, 16, NULL), FALX_ERROR_INVALID,
              "fill's target", "neither host memory");
    }
    assert_int_equal(mprotect(reserved, 4096, PROT_READ), 0);
    OK(falx_enqueue_copy(the.queue, own, reserved + 4095, 1, NULL));
    OK(falx_queue_wait(the.queue));
    /* It stays mapped, or the next device's turn could get the same addresses. */
}

/* Whether or not the driver lets the two reach each other. */
TEST(transfers_reach_every_device_of_the_context)
{
    if (!falx_context_device_at(the.context, 1))
        SKIP("the platform has one device");
    falx_device *device;
    for (size_t i = 0; (device = falx_context_device_at(the.context, i)); i++) {
        const int sent[] = {1, 2, 3}, four = 4, expected[] = {1, 4, 3};
        int *own = DEVICE_ARRAY(int, 6), *other, seen[3] = {0};
        OK(falx_malloc(NULL, device, FALX_MEMORY_DEVICE, sizeof sent, (void **)&other));
        OK(falx_enqueue_copy(the.queue, own, sent, sizeof sent, NULL));
        OK(falx_enqueue_copy(the.queue, other, own, sizeof sent, NULL));
        OK(falx_enqueue_fill(the.queue, other + 1, &four, sizeof four, 1, NULL));
        OK(falx_enqueue_copy(the.queue, own + 3, other, sizeof sent, NULL));
        OK(falx_enqueue_copy(the.queue, seen, own + 3, sizeof sent, NULL));
        OK(falx_queue_wait(the.queue));
        OK(falx_free(the.context, other));
        assert_memory_equal(seen, expected, sizeof seen);
    }
}

TEST(plain_memory_is_copied_to_plain_memory)
{
    char from[] = "both sides", to[sizeof from] = "";
    OK(falx_enqueue_copy(the.queue, to, from, sizeof from, NULL));
    OK(falx_queue_wait(the.queue));
    assert_string_equal(to, from);
}

static void *allocate_and_free(void *stop)
{
    void *memory;
    while (!atomic_load((atomic_bool *)stop))
        if (falx_malloc(the.context, the.device, FALX_MEMORY_DEVICE, 64, &memory) != FALX_OK ||
            falx_free(the.context, memory) != FALX_OK)
            return stop;
    return NULL;
}

TEST(freeing_does_not_disturb_launches_that_use_other_memory)
{
    void *last, *failed;
    OK(falx_malloc(the.context, the.device, FALX_MEMORY_DEVICE, 64, &last));
    OK(falx_enqueue_kernel(the.queue, kernel("nothing"), ITEMS(1), NULL, 0, NULL));
    OK(falx_free(the.context, last));
    OK(falx_enqueue_kernel(the.queue, kernel("nothing"), ITEMS(1), NULL, 0, NULL));
    OK(falx_queue_wait(the.queue));

    int *cell = HOST_ARRAY(int, 1);
    falx_kernel *store = kernel("store");
    falx_status status = FALX_OK;
    atomic_bool stop = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, allocate_and_free, &stop), 0);
    for (int i = 1; i <= 2000 && status == FALX_OK; i++)
        status = falx_enqueue_kernel(the.queue, store, ITEMS(1), ARGS(PTR(cell), INT(i)), NULL);
    stop = true;
    pthread_join(thread, &failed);
    OK(status);
    assert_null(failed);
    OK(falx_queue_wait(the.queue));
    assert_int_equal(value_at(cell), 2000);
}

TEST(an_aligned_allocation_is_like_any_other)
{
    const size_t alignment = 1 << 16;
    const char sent[100] = "aligned";
    char back[sizeof sent];
    void *block = NULL;
    FAILS(falx_malloc_aligned(the.context, the.device, FALX_MEMORY_DEVICE, 24, 1, &block),
          FALX_ERROR_INVALID, "power of two");
    OK(falx_malloc_aligned(the.context, the.device, FALX_MEMORY_DEVICE, alignment, sizeof sent,
                           &block));
    assert_int_equal((uintptr_t)block % alignment, 0);
    OK(falx_enqueue_copy(the.queue, block, sent, sizeof sent, NULL));
    OK(falx_enqueue_copy(the.queue, back, block, sizeof sent, NULL));
    FAILS(falx_enqueue_copy(the.queue, back, (char *)block + 1, sizeof sent, NULL),
          FALX_ERROR_INVALID, "ends after 99");
    OK(falx_queue_wait(the.queue));
    assert_memory_equal(back, sent, sizeof sent);
    OK(falx_free(the.context, block));
}

TEST(the_cpu_frees_memory_after_its_commands)
{
    if (!on_host())
        SKIP("elsewhere it is up to the driver");
    const size_t bytes = 64 << 20;
    void *block;
    falx_event *done = new_event(0);
    OK(falx_malloc(the.context, the.device, FALX_MEMORY_DEVICE, bytes, &block));
    OK(falx_enqueue_fill(the.queue, block, "x", 1, bytes, SIGNAL(done)));
    OK(falx_free_blocking(the.context, block));
    assert_int_equal(state_of(done), FALX_EVENT_COMPLETE);
}

TEST(a_prefetch_moves_only_shared_memory_and_keeps_its_turn)
{
    char plain[64];
    char *shared =
        has_memory(the.device, FALX_MEMORY_SHARED) ? new_memory(FALX_MEMORY_SHARED, 4096) : NULL;
    long before = the.stand_in ? the.stand_in->count().prefetched_bytes : 0;
    falx_event *done = new_event(0);
    OK(falx_enqueue_prefetch(the.queue, plain, sizeof plain, NULL));
    OK(falx_enqueue_prefetch(the.queue, DEVICE_ARRAY(char, 64), 64, NULL));
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_prefetch(the.queue, shared ? shared + 96 : NULL, SIZE_MAX, SIGNAL(done)));
    assert_stays_pending(done);
    open_gate(closed);
    OK(falx_event_wait(done));
    if (the.stand_in && backend_of(the.device) == FALX_BACKEND_CUDA)
        assert_int_equal(the.stand_in->count().prefetched_bytes - before, 4000);
}

TEST(plain_host_memory_is_filled_in_its_turn)
{
    if (!on_host() && backend_of(the.device) != FALX_BACKEND_CUDA)
        SKIP("this back end does not promise it");
    int plain[6] = {0}, value = 7;
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_fill_strided(the.queue, plain, &value, sizeof value, 2,
                                 &(falx_stride){2, 3 * sizeof value}, 1, NULL));
    assert_int_equal(plain[0], 0);
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    assert_memory_equal(plain, ((int[]){7, 7, 0, 7, 7, 0}), sizeof plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(allocations_are_aligned_and_known),
        CASE(other_memory_is_not_found),
        CASE(zero_bytes_give_null_and_too_many_an_error),
        CASE(only_what_was_allocated_is_freed),
        CASE(copies_carry_every_byte_through_each_kind_of_memory),
        CASE(fills_write_their_pattern_and_nothing_else),
        CASE(transfers_of_falxs_memory_never_wait),
        CASE(bad_transfers_are_refused),
        CASE(the_cpu_refuses_another_devices_memory),
        CASE(memory_of_another_driver_is_refused),
        CASE(transfers_reach_every_device_of_the_context),
        CASE(plain_memory_is_copied_to_plain_memory),
        CASE(an_aligned_allocation_is_like_any_other),
        CASE(the_cpu_frees_memory_after_its_commands),
        CASE(a_prefetch_moves_only_shared_memory_and_keeps_its_turn),
        CASE(freeing_does_not_disturb_launches_that_use_other_memory),
        CASE(plain_host_memory_is_filled_in_its_turn),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
