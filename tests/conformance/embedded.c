/* Kernels that are static data of the caller. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static falx_embedded_bundle read_bundle(void)
{
    static char bytes[1 << 22];
    FILE *file = fopen(kernels_path(), "rb");
    if (!file)
        fail_at(__FILE__, __LINE__, "the bundle is missing");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_true(feof(file));
    fclose(file);
    return (falx_embedded_bundle){bytes, size, 0};
}

TEST(one_kernel_serves_every_context_of_its_device)
{
    falx_embedded_bundle bundle = read_bundle();
    falx_embedded_kernel store = {&bundle, "store", 0};
    falx_context *other = new_context(the.device);
    falx_kernel *first, *second;
    OK(falx_embedded_get_kernel(NULL, the.device, &store, &first));
    OK(falx_embedded_get_kernel(other, the.device, &store, &second));
    assert_ptr_equal(first, second);
    assert_string_equal(falx_kernel_get_info(first)->name, "store");

    int *out = HOST_ARRAY(int, 1);
    falx_queue *queue = new_queue_on(other, the.device, 0);
    OK(falx_enqueue_kernel(queue, first, ITEMS(1), ARGS(PTR(out), INT(7)), NULL));
    OK(falx_queue_wait(queue));
    assert_int_equal(value_at(out), 7);
}

/* The stand-in for CUDA gives saxpy too many registers for that. */
TEST(a_kernel_runs_in_the_largest_groups)
{
    falx_embedded_bundle bundle = read_bundle();
    falx_embedded_kernel saxpy = {&bundle, "saxpy", 0};
    falx_kernel *found;
    OK(falx_embedded_get_kernel(NULL, the.device, &saxpy, &found));
    const falx_device_info *device = falx_device_get_info(the.device);
    size_t usual = falx_kernel_get_info(found)->max_work_group_size;
    size_t largest =
        backend_of(the.device) == FALX_BACKEND_CUDA ? device->max_work_group_size : usual;

    float *x = HOST_ARRAY(float, 1), *y = HOST_ARRAY(float, 1);
    *x = 3;
    *y = 0;
    put_arrays();
    const size_t sizes[] = {largest, 1, largest};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        OK(falx_enqueue_kernel(the.queue, found, GROUPS(1, sizes[i]),
                               ARGS(REAL(2), PTR(x), PTR(y), INT(1)), NULL));
        OK(falx_queue_wait(the.queue));
    }
    get_arrays();
    assert_int_equal((int)*y, 18);
    assert_int_equal(falx_kernel_get_info(found)->max_work_group_size, usual);
    FAILS(falx_enqueue_kernel(the.queue, found, GROUPS(1, device->max_work_group_size + 1),
                              ARGS(REAL(2), PTR(x), PTR(y), INT(1)), NULL),
          FALX_ERROR_ND_RANGE, "saxpy");
}

/* On CUDA it loads a second version for that. */
TEST(a_kernel_that_has_run_untimed_can_be_timed)
{
    falx_embedded_bundle bundle = read_bundle();
    falx_embedded_kernel add = {&bundle, "add", 0};
    falx_kernel *found;
    OK(falx_embedded_get_kernel(NULL, the.device, &add, &found));
    int *out = HOST_ARRAY(int, 1);
    OK(falx_enqueue_kernel(the.queue, found, ITEMS(1), ARGS(PTR(out), INT(1)), NULL));
    long modules = the.stand_in ? the.stand_in->count().modules : 0;
    falx_event *event = new_event(FALX_EVENT_PROFILING);
    for (int i = 0; i < 2; i++)
        OK(falx_enqueue_kernel(the.queue, found, ITEMS(1), ARGS(PTR(out), INT(1)), SIGNAL(event)));
    assert_int_not_equal(times_of(event).start_ns, 0);
    assert_int_equal(value_at(out), 3);
    if (the.stand_in)
        assert_int_equal(the.stand_in->count().modules,
                         modules + (backend_of(the.device) == FALX_BACKEND_CUDA));
}

TEST(many_kernels_keep_their_places)
{
    static const char *const names[] = {"store", "saxpy", "nothing"};
    falx_embedded_bundle bundle = read_bundle();
    falx_embedded_kernel all[200];
    for (size_t i = 0; i < COUNT(all); i++)
        all[i] = (falx_embedded_kernel){&bundle, names[i % COUNT(names)], 0};
    for (size_t i = 0; i < 2 * COUNT(all); i++) {
        falx_kernel *found;
        OK(falx_embedded_get_kernel(NULL, the.device, &all[i % COUNT(all)], &found));
        assert_string_equal(falx_kernel_get_info(found)->name, all[i % COUNT(all)].name);
    }
}

TEST(a_wrong_name_or_bundle_is_refused_each_time)
{
    falx_embedded_bundle bundle = read_bundle(), cut = {bundle.bytes, bundle.size / 2, 0};
    falx_embedded_kernel misnamed = {&bundle, "stor", 0}, damaged = {&cut, "store", 0};
    falx_kernel *found = NULL;
    for (int round = 0; round < 2; round++) {
        FAILS(falx_embedded_get_kernel(NULL, the.device, &misnamed, &found), FALX_ERROR_NOT_FOUND,
              "no kernel 'stor'");
        FAILS(falx_embedded_get_kernel(NULL, the.device, &damaged, &found), FALX_ERROR_INVALID,
              "truncated");
    }
    assert_null(found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(one_kernel_serves_every_context_of_its_device),
        CASE(a_kernel_runs_in_the_largest_groups),
        CASE(a_kernel_that_has_run_untimed_can_be_timed),
        CASE(many_kernels_keep_their_places),
        CASE(a_wrong_name_or_bundle_is_refused_each_time),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
