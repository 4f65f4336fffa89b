/* --tune. A group size counts only if it gives the results of the one that the run would have had.
 */
#include "run/parts.h"

#include "common/memory.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_GROUP = 16,
    LEAST_ROW = 4,
    MOST_TRIALS = 128,
    LEAST_REPEAT = 5
};
#define TRIAL_SECONDS 0.1

static size_t divisor_up_to(size_t number, size_t most)
{
    while (number % most != 0)
        most--;
    return most;
}

/* The nearest to `row` work-items in the first dimension and `items` in all that fits the range. */
static falx_range groups_near(falx_range range, size_t items, size_t row)
{
    for (uint32_t d = 0; d < range.dims && d < CLI_COUNT(range.local); d++) {
        size_t wanted = d + 1 == range.dims ? items : d == 0 ? row : (size_t)sqrt((double)items);
        range.local[d] = divisor_up_to(range.global[d], wanted);
        items /= range.local[d];
    }
    return range;
}

static void add_trial(tuning *into, const falx_kernel *kernel, falx_range range)
{
    for (size_t i = 0; i < into->count; i++)
        if (memcmp(into->at[i].range.local, range.local, range.dims * sizeof(size_t)) == 0)
            return;
    if (into->count < MOST_TRIALS && falx_kernel_resolve_range(kernel, &range) == FALX_OK)
        into->at[into->count++].range = range;
}

static int by_group_size(const void *left, const void *right)
{
    const falx_range *a = &((const trial *)left)->range, *b = &((const trial *)right)->range;
    if (run_group_size(a) != run_group_size(b))
        return run_group_size(a) < run_group_size(b) ? -1 : 1;
    return (a->local[0] > b->local[0]) - (a->local[0] < b->local[0]);
}

/* Gives the position of the given range among them. */
static size_t list_trials(tuning *into, const falx_kernel *kernel, const falx_range *given)
{
    size_t most = falx_kernel_get_info(kernel)->max_work_group_size, position = 0;
    add_trial(into, kernel, *given);
    for (size_t items = LEAST_GROUP; items <= most; items *= 2)
        for (size_t row = items; row >= LEAST_ROW && row * 32 >= items; row /= 2)
            add_trial(into, kernel, groups_near(*given, items, row));
    qsort(into->at, into->count, sizeof *into->at, by_group_size);
    while (memcmp(into->at[position].range.local, given->local, given->dims * sizeof(size_t)) != 0)
        position++;
    return position;
}

void run_keep_results(search *with)
{
    with->firsts = cli_allocate(with->all->kernel->param_count, sizeof(comparison));
    for (size_t i = 0; i < with->all->kernel->param_count; i++) {
        const binding *one = &with->all->at[i];
        if (!one->result.data)
            continue;
        size_t bytes = array_bytes(&one->result);
        with->firsts[i] = (comparison){one, .expected = one->result};
        with->firsts[i].expected.data = memcpy(cli_allocate(bytes, 1), one->result.data, bytes);
    }
}

bool run_has_same_results(const search *with)
{
    for (size_t i = 0; i < with->all->kernel->param_count; i++)
        if (with->firsts[i].of && !run_matches(&with->firsts[i], with->options))
            return false;
    return true;
}

time_summary run_time_trial(const search *with, const falx_range *range)
{
    size_t repeat = with->options->repeat;
    repeat = repeat > 0 && repeat < LEAST_REPEAT ? LEAST_REPEAT : repeat;
    return run_measure(with->runner, range, repeat, TRIAL_SECONDS).time;
}

static void run_trial(const search *with, trial *one)
{
    cli_progress("trying groups of %s", run_sizes_text(one->range.local, one->range.dims));
    one->was_run = true;
    one->is_right = !run_for_results(with->runner, &one->range) && run_has_same_results(with);
    if (one->is_right)
        one->time = run_time_trial(with, &one->range);
}

/* A kernel that depends on its groups' size goes further outside its arrays with each step away
 * from the given one, so the first size that never gives the right results is the last. */
static void walk(const search *with, const tuning *all, size_t from, size_t step)
{
    size_t right_items = run_group_size(&all->at[from].range), items = right_items;
    for (size_t i = from + step; i < all->count; i += step) {
        trial *one = &all->at[i];
        if (run_group_size(&one->range) != items && items != right_items)
            return;
        items = run_group_size(&one->range);
        run_trial(with, one);
        right_items = one->is_right ? items : right_items;
    }
}

tuning run_tune(const search *with, const falx_kernel *kernel, const falx_range *given)
{
    tuning found = {cli_allocate(MOST_TRIALS, sizeof(trial))};
    size_t first = list_trials(&found, kernel, given);
    found.at[first] = (trial){*given, true, true, run_time_trial(with, given)};
    walk(with, &found, first, 1);
    walk(with, &found, first, SIZE_MAX);
    found.best = &found.at[first];
    for (const trial *one = found.at; one < found.at + found.count; one++)
        if (one->is_right && one->time.median < found.best->time.median)
            found.best = one;
    return found;
}
