/* Sleepers have no time limit, so a lost wake-up would hang this. */
#include "base/threads/lock.h"
#include "checks.h"

#include <sched.h>

enum {
    THREADS = 6,
    ROUNDS = 50000
};

static fx_light_mutex mutex = FX_LIGHT_MUTEX(QUEUE);
static long count;

static void *contend(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        fx_light_lock(&mutex);
        if (++count % 1000 == 0)
            sched_yield();
        fx_light_unlock(&mutex);
    }
    return unused;
}

TEST(threads_that_contend_all_get_through_one_at_a_time)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, contend, NULL), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(count, THREADS * ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_contend_all_get_through_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
