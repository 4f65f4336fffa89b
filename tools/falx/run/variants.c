/* Builds the kernel: once, or once for each combination of the macros that --sweep names. */
#include "run/parts.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/terminal.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* As one word of the build options. */
static const char *escaped(const char *text)
{
    char *word = cli_allocate(2 * strlen(text) + 1, 1), *at = word;
    for (; *text; *at++ = *text++)
        if (isspace((unsigned char)*text) || strchr("\\'\"", *text))
            *at++ = '\\';
    return word;
}

/* The last macro varies fastest. */
static const char **values_at(const run_options *options, size_t index)
{
    const char **values = (const char **)cli_allocate(options->sweep_count, sizeof *values);
    for (size_t i = options->sweep_count; i-- > 0; index /= options->sweeps[i].count)
        values[i] = options->sweeps[i].values[index % options->sweeps[i].count];
    return values;
}

void run_set_problem(variant *one, falx_status status, const char *problem)
{
    one->status = status;
    one->problem = cli_format("%s", problem);
}

static void build(const run_options *options, falx_device *device, variant *one)
{
    const char *words = options->build_options ? options->build_options : "";
    one->label = "";
    for (size_t i = 0; i < options->sweep_count; i++) {
        const char *name = options->sweeps[i].name;
        words = cli_format("%s%s-D%s=%s", words, *words ? " " : "", name, escaped(one->values[i]));
        one->label = cli_format("%s%s%s=%s", one->label, i > 0 ? " " : "", name, one->values[i]);
    }
    cli_progress("building %s %s", options->file, one->label);
    falx_status status = falx_program_open(NULL, device, options->file, words, &one->program);
    cli_progress_end();
    if (status == FALX_ERROR_IO)
        CLI_BAD_INPUT("%s", falx_last_error());
    if (status == FALX_ERROR_BUILD) {
        run_set_problem(one, status, falx_last_error());
        return;
    }
    cli_require(status);
    if (falx_program_get_kernel(one->program, options->kernel, &one->kernel) != FALX_OK)
        run_set_problem(
            one, FALX_ERROR_NOT_FOUND,
            cli_format("%s: %s%s", options->file, falx_last_error(),
                       falx_program_kernel_at(one->program, 0) ? "; choose with --kernel" : ""));
}

static bool take_same_arguments(const falx_kernel_info *a, const falx_kernel_info *b)
{
    for (size_t i = 0; a->param_count == b->param_count && i < a->param_count; i++) {
        const falx_param_info *one = a->params[i], *other = b->params[i];
        if (one->kind != other->kind || one->bytes != other->bytes ||
            one->scalar != other->scalar || one->read_only != other->read_only)
            return false;
    }
    return a->param_count == b->param_count;
}

/* Drivers also put chatter into their logs. Each is shown once. */
static void show_warnings(const variant *all, const variant *one)
{
    const char *log = falx_program_build_log(one->program);
    for (; all < one; all++)
        if (strcmp(log, falx_program_build_log(all->program)) == 0)
            return;
    if (strcasestr(log, "warning"))
        fprintf(stderr, "%s\n", log);
}

variant *run_first_usable(const variants *all)
{
    for (size_t i = 0; i < all->count; i++)
        if (!all->at[i].problem)
            return &all->at[i];
    const variant *first = all->at;
    cli_die(cli_exit_status_of(first->status), "%s%s",
            *first->label ? cli_format("no variant can run; with %s:\n", first->label) : "",
            first->problem);
}

variants run_build_variants(const run_options *options, falx_device *device)
{
    variants all = {cli_allocate(options->variant_count, sizeof(variant)), options->variant_count};
    for (variant *one = all.at; one < all.at + all.count; one++) {
        one->values = values_at(options, (size_t)(one - all.at));
        build(options, device, one);
        show_warnings(all.at, one);
        if (!one->problem &&
            !take_same_arguments(falx_kernel_get_info(one->kernel),
                                 falx_kernel_get_info(run_first_usable(&all)->kernel)))
            run_set_problem(one, FALX_ERROR_KERNEL_ARGUMENT, "its parameters are not the first's");
    }
    return all;
}
