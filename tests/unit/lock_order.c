/* The check of the locks' order, which builds with assertions make at every acquisition. */
#include "base/threads/lock.h"
#include "checks.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef NDEBUG
int main(void)
{
    puts("skipped: this build has no assertions");
    return 77;
}
#else
static fx_light_mutex queue = FX_LIGHT_MUTEX(QUEUE);
static fx_mutex device = FX_MUTEX(DEVICE), leaves[2] = {FX_MUTEX(LEAF), FX_MUTEX(LEAF)};
static fx_spinlock spinlock;

static bool aborts(void (*act)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        close(STDERR_FILENO);
        act();
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

static void take_an_earlier_level(void)
{
    fx_light_lock(&queue);
    fx_lock(&device);
}

static void take_two_of_one_level(void)
{
    fx_lock(&leaves[0]);
    fx_lock(&leaves[1]);
}

static void sleep_with_a_spinlock(void)
{
    atomic_uint word = 0;
    fx_spin_lock(&spinlock);
    fx_futex_wait(&word, 0, 1);
}

TEST(locks_in_order_are_known_to_be_held)
{
    fx_lock(&device);
    fx_light_lock(&queue);
    assert_true(fx_try_lock(&leaves[0]));
    assert_true(fx_holds(&device) && fx_holds(&queue) && fx_holds(&leaves[0]));
    assert_false(fx_holds(&leaves[1]));
    fx_unlock(&device);
    fx_unlock(&leaves[0]);
    assert_false(fx_holds_no_lock());
    fx_light_unlock(&queue);
    assert_true(fx_holds_no_lock());
}

TEST(what_could_deadlock_ends_the_process)
{
    assert_true(aborts(take_an_earlier_level));
    assert_true(aborts(take_two_of_one_level));
    assert_true(aborts(sleep_with_a_spinlock));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locks_in_order_are_known_to_be_held),
        cmocka_unit_test(what_could_deadlock_ends_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
