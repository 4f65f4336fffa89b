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

static void *pass_through(void *awaited)
{
    fx_light_lock(awaited);
    count++;
    fx_light_unlock(awaited);
    return NULL;
}

/* The first waiters of a mutex poll, and later ones sleep. */
TEST(waiters_get_through_before_and_after_a_mutex_allows_sleep)
{
    for (int round = 0; round < 100; round++) {
        fx_light_mutex fresh = FX_LIGHT_MUTEX(QUEUE);
        count = 0;
        for (int wave = 0; wave < 2; wave++) {
            pthread_t threads[THREADS];
            fx_light_lock(&fresh);
            for (size_t i = 0; i < THREADS; i++)
                assert_int_equal(pthread_create(&threads[i], NULL, pass_through, &fresh), 0);
            assert_int_equal(count, wave * THREADS);
            fx_light_unlock(&fresh);
            for (size_t i = 0; i < THREADS; i++)
                pthread_join(threads[i], NULL);
        }
        assert_int_equal(count, 2 * THREADS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_contend_all_get_through_one_at_a_time),
        cmocka_unit_test(waiters_get_through_before_and_after_a_mutex_allows_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
