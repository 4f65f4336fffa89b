/* What a calling thread is like reaches no kernel and no worker, and is left as it was. */
#include "fixture.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    ROUNDS = 200
};

static void on_thread(size_t stack_bytes, void *(*run)(void *), void *data)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, stack_bytes), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run, data), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void run_task(int (*task)(void *, falx_status), void *data)
{
    OK(falx_enqueue_host_task(the.queue, task, data, NULL));
    OK(falx_queue_wait(the.queue));
}

typedef struct surroundings {
    cpu_set_t cores;
    int rounding;
    bool keeps_long_doubles;
} surroundings;

static int look_around(void *data, falx_status before)
{
    (void)before;
    volatile long double little = LDBL_EPSILON / 4, sum = 1 + little;
    surroundings *seen = data;
    sched_getaffinity(0, sizeof seen->cores, &seen->cores);
    seen->rounding = fegetround();
    seen->keeps_long_doubles = sum == 1;
    fesetround(FE_UPWARD);
    return 0;
}

static void *start_the_workers_while_pinned(void *seen)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    fesetround(FE_UPWARD);
    falx_enqueue_host_task(the.queue, look_around, seen, NULL);
    return NULL;
}

/* The first test, so that no worker exists yet. */
TEST(a_task_inherits_nothing_from_its_submitter_or_an_earlier_task)
{
    surroundings seen[20];
    cpu_set_t all;
    sched_getaffinity(0, sizeof all, &all);
    on_thread(MIB, start_the_workers_while_pinned, &seen[0]);
    for (size_t i = 1; i < COUNT(seen); i++)
        OK(falx_enqueue_host_task(the.queue, look_around, &seen[i], NULL));
    OK(falx_queue_wait(the.queue));
    for (size_t i = 0; i < COUNT(seen); i++) {
        assert_true(CPU_EQUAL(&seen[i].cores, &all));
        assert_true(seen[i].rounding == FE_TONEAREST && seen[i].keeps_long_doubles);
    }
}

static void look_around_in_a_loop(void *seen, size_t begin, size_t end)
{
    (void)begin, (void)end;
    look_around(seen, FALX_OK);
}

TEST(a_loop_inherits_no_rounding_and_leaves_none)
{
    for (int i = 0; i < ROUNDS; i++) {
        surroundings seen[2];
        fesetround(FE_DOWNWARD);
        for (size_t j = 0; j < COUNT(seen); j++)
            OK(falx_enqueue_parallel_for(the.queue, 1, look_around_in_a_loop, &seen[j], NULL));
        OK(falx_queue_wait(the.queue));
        int own = fegetround();
        fesetround(FE_TONEAREST);
        assert_int_equal(own, FE_DOWNWARD);
        for (size_t j = 0; j < COUNT(seen); j++)
            assert_true(seen[j].rounding == FE_TONEAREST && seen[j].keeps_long_doubles);
    }
}

static void use_two_mebibytes(void *sum, size_t begin, size_t end)
{
    volatile char deep[2 * MIB];
    for (size_t i = sizeof deep; i > 0; i -= KIB)
        deep[i - 1] = 1;
    *(atomic_size_t *)sum += (end - begin) * (size_t)deep[KIB - 1];
}

static atomic_size_t visits;

static void wait_for_deep_loops(void)
{
    for (int i = 0; i < ROUNDS; i++)
        if (falx_enqueue_parallel_for(the.queue, 4, use_two_mebibytes, &visits, NULL) == FALX_OK)
            falx_queue_wait(the.queue);
}

static void *wait_on_this_stack(void *unused)
{
    wait_for_deep_loops();
    return unused;
}

TEST(a_thread_with_a_small_stack_waits_for_work_that_needs_a_large_one)
{
    visits = 0;
    on_thread(3 * MIB / 2, wait_on_this_stack, NULL);
    assert_int_equal(visits, 4 * ROUNDS);
}

TEST(so_does_a_coroutine)
{
#if defined(__has_feature)
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
    SKIP("the sanitisers do not follow a change of stacks");
#endif
#endif
    static char stack[64 * KIB];
    ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    makecontext(&inner, wait_for_deep_loops, 0);
    visits = 0;
    swapcontext(&outer, &inner);
    assert_int_equal(visits, 4 * ROUNDS);
}

static int start_a_shell_that_ends_itself(void *status, falx_status before)
{
    (void)before;
    pid_t child;
    char *const words[] = {"sh", "-c", "kill -TERM $$", NULL};
    return posix_spawnp(&child, "sh", NULL, NULL, words, environ) != 0 ||
           waitpid(child, status, 0) != child;
}

TEST(the_child_of_a_task_takes_signals)
{
    int status = 0;
    run_task(start_a_shell_that_ends_itself, &status);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

/* If a worker took it, in a task or between two, the process would end. */
TEST(a_signal_that_the_program_blocks_stays_pending)
{
    sigset_t blocked, before, after;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    run_task(look_around, &(surroundings){0});
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    await_entry(enqueue_gate(the.queue, NULL));
    kill(getpid(), SIGUSR1);
    sleep_ns(20 * MILLISECOND);
    assert_int_equal(sigtimedwait(&blocked, NULL, &(struct timespec){0}), SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &before, &after);
    assert_true(sigismember(&after, SIGUSR1) && !sigismember(&after, SIGUSR2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_task_inherits_nothing_from_its_submitter_or_an_earlier_task),
        CASE(a_loop_inherits_no_rounding_and_leaves_none),
        CASE(a_thread_with_a_small_stack_waits_for_work_that_needs_a_large_one),
        CASE(so_does_a_coroutine),
        CASE(the_child_of_a_task_takes_signals),
        CASE(a_signal_that_the_program_blocks_stays_pending),
    };
    /* A driver's threads would take the signal. */
    setenv("ONEAPI_DEVICE_SELECTOR", "native_cpu", 1);
    return run_on_devices("native_cpu", tests, COUNT(tests));
}
