/* Times a launch again and again. */
#include "run/parts.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* docs/timing.md has the rule, which falx.bench shares. */
enum {
    LEAST_RUNS = 10,
    LEAST_SLOW_RUNS = 3,
    MOST_RUNS = 2000,
    FINEST_NS = 50
};
#define PRECISION 0.01

/* The ranks between which the true median lies, 19 times in 20, whatever the distribution. */
static bool is_stable(const measurement *sorted)
{
    double count = (double)sorted->count;
    if (sorted->count < LEAST_RUNS)
        return false;
    size_t rank = (size_t)((count - 1.96 * sqrt(count)) / 2);
    uint64_t width = sorted->times_ns[sorted->count - 1 - rank] - sorted->times_ns[rank];
    return (double)width <= 2 * fmax(PRECISION * (double)sorted->time.median, FINEST_NS);
}

static void summarise(measurement *taken)
{
    size_t last = taken->count - 1;
    taken->time = cli_summarise(taken->times_ns, taken->count);
    uint64_t spread = taken->times_ns[last - last / 4] - taken->times_ns[last / 4];
    taken->noise = (double)spread / fmax((double)taken->time.median, 1);
    taken->is_stable = is_stable(taken);
}

static void add_run(runner *with, const falx_range *range, measurement *into)
{
    falx_timing timing;
    if (cli_progress_is_due())
        cli_progress("groups of %s: run %zu", run_sizes_text(range->local, range->dims),
                     into->count + 1);
    into->times_ns[into->count++] = run_for_time(with, range, &timing);
    if (timing.error_ns >= into->timing.error_ns)
        into->timing = timing;
}

/* Nobody has asked for these runs, so what the kernel prints in them is dropped. */
static void repeat_until_stable(runner *with, const falx_range *range, double deadline_ns,
                                measurement *into)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0)
        cli_die(CLI_EXIT_FAILED, "cannot open /dev/null: %s; give --repeat", strerror(errno));
    int output = cli_redirect_output(nowhere);
    for (size_t next_look = LEAST_RUNS; !into->is_stable && into->count < MOST_RUNS;) {
        if (into->count >= LEAST_SLOW_RUNS && cli_now_ns() >= deadline_ns)
            break;
        add_run(with, range, into);
        if (into->count >= next_look) {
            summarise(into);
            next_look += next_look / 4;
        }
    }
    close(cli_redirect_output(output));
    close(output);
    close(nowhere);
}

measurement run_measure(runner *with, const falx_range *range, size_t repeat, double seconds)
{
    measurement taken = {cli_allocate(repeat ? repeat : MOST_RUNS, sizeof(uint64_t))};
    double deadline_ns = cli_now_ns() + 1e9 * seconds;
    do
        add_run(with, range, &taken);
    while (taken.count < repeat);
    if (repeat == 0)
        repeat_until_stable(with, range, deadline_ns, &taken);
    cli_progress_end();
    summarise(&taken);
    return taken;
}
