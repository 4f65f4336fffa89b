/* Finds the fastest variant and shape among those that give the same results. */
#include "run/parts.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/terminal.h"

/* False if it cannot run, or writes outside its arrays. */
static bool run_variant(const search *with, variant *one)
{
    run_use_kernel(with->runner, one->kernel);
    const char *overrun = NULL;
    falx_status status = run_try_for_results(with->runner, &one->range, &overrun);
    if (status != FALX_OK)
        run_set_problem(one, status, falx_last_error());
    else if (overrun)
        run_set_problem(one, FALX_OK, overrun);
    return !one->problem;
}

static bool meets_expectations(const search *with)
{
    for (size_t i = 0; i < with->options->expects.count; i++)
        if (!run_matches(&with->expected[i], with->options))
            return false;
    return true;
}

/* Leaves its results on the host. It is the first that gives what is expected, or else the first.
 */
static variant *run_reference(const search *with, const variants *all)
{
    for (variant *one = all->at; one < all->at + all->count; one++)
        if (!one->problem && run_variant(with, one) && meets_expectations(with))
            return one;
    variant *first = run_first_usable(all);
    run_variant(with, first);
    return first;
}

static void try_variant(const search *with, variant *one, const variant *reference)
{
    cli_progress("trying %s", one->label);
    one->is_right = run_variant(with, one) && run_has_same_results(with);
    if (!one->is_right && one == reference)
        cli_die(CLI_EXIT_FAILED,
                "two runs of the kernel give different results, so %s are right; allow more with "
                "--rtol and --atol",
                with->options->sweep_count ? "--sweep cannot tell which variants"
                                           : "--tune cannot tell which shapes");
    if (!one->is_right)
        return;
    if (with->options->tune) {
        one->tuning = run_tune(with, one->kernel, &one->range);
        one->range = one->tuning.best->range;
        one->time = one->tuning.best->time;
    } else {
        one->time = run_time_trial(with, &one->range);
    }
}

variant *run_find_best(search *with, const variants *all)
{
    variant *reference = run_reference(with, all), *best = reference;
    run_keep_results(with);
    try_variant(with, reference, reference);
    for (variant *one = all->at; one < all->at + all->count; one++) {
        if (one != reference && !one->problem)
            try_variant(with, one, reference);
        if (one->is_right && one->time.median < best->time.median)
            best = one;
    }
    cli_progress_end();
    return best;
}
