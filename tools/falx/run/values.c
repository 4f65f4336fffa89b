/* Gives each of the kernel's parameters its value from the command line. */
#include "run/parts.h"

#include "common/counts.h"
#include "common/errors.h"
#include "common/memory.h"
#include "common/text.h"

#include "base/data/guess.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *list_params(const bindings *all)
{
    const char *list = "";
    for (size_t i = 0; i < all->kernel->param_count; i++) {
        const binding *one = &all->at[i];
        list = cli_format("%s%s%s (%s)", list, i > 0 ? ", " : "", one->name,
                          *one->param->type ? one->param->type
                                            : cli_format("%zu bytes", one->param->bytes));
    }
    return *list ? list : "no arguments";
}

binding *run_find(const bindings *all, const char *name)
{
    size_t position;
    const char *rest = name;
    bool is_position = cli_read_size(&rest, &position) && *rest == '\0';
    fx_guess guess = {name};
    for (size_t i = 0; i < all->kernel->param_count; i++) {
        if (is_position ? i == position : strcmp(name, all->at[i].name) == 0)
            return &all->at[i];
        fx_guess_offer(&guess, all->at[i].param->name);
    }
    CLI_BAD_INPUT("kernel '%s' has no argument '%s'%s; it takes %s", all->kernel->name, name,
                  guess.hint, list_params(all));
}

/* `text` is what follows "zeros:" or "random:". */
static array make_zeros(const binding *into, const char *text)
{
    array made = {.type = element_type_of(into->param->scalar)};
    const char *colon = strchr(text, ':'), *shape = colon ? colon + 1 : text;
    size_t components = 1;
    if (colon) {
        const char *name = cli_format("%.*s", (int)(colon - text), text);
        made.type = element_type_parse(name, made.type, &components);
        if (!made.type.kind)
            CLI_BAD_INPUT("%s: '%s' is not an element type; use i8 to i64, u8 to u64, f16, f32, "
                          "f64, or a name of NumPy or OpenCL C",
                          into->label, name);
    }
    if (made.type.bytes == 0)
        CLI_BAD_INPUT("%s: its element type is not known, so give one, as in zeros:f32:%s",
                      into->label, shape);
    const char *problem =
        cli_parse_sizes(shape, ARRAY_MAX_DIMS - (components > 1), made.shape, &made.dims);
    if (problem)
        CLI_BAD_INPUT("%s: '%s' is not a shape, as %s; write it as in 1000, 1e6 or 768x1024",
                      into->label, shape, problem);
    if (components > 1)
        made.shape[made.dims++] = components;
    if (!array_count_elements(&made))
        CLI_BAD_INPUT("%s: the shape %s is larger than any memory", into->label, shape);
    made.data = cli_allocate(made.count, made.type.bytes);
    return made;
}

static void bind_array(binding *into, const char *origin)
{
    const falx_param_info *param = into->param;
    into->is_array = param->kind == FALX_PARAM_POINTER ||
                     (param->kind == FALX_PARAM_UNKNOWN && param->bytes == sizeof(void *));
    if (!into->is_array && array_bytes(&into->input) != param->bytes)
        CLI_BAD_INPUT(
            "%s: got an array of %zu bytes, but the parameter is %s of %zu bytes%s", into->label,
            array_bytes(&into->input), *param->type ? param->type : "a value", param->bytes,
            into->input.type.layout ? "; save one record, of a dtype with align=True" : "");
    run_check_elements(into, origin);
    into->arg = falx_arg_bytes(into->input.data, param->bytes);
}

static bool names_a_file(const char *text)
{
    const char *dot = strrchr(text, '.');
    return (dot && strcasecmp(dot, ".npy") == 0) || access(text, F_OK) == 0;
}

static void bind(binding *into, const char *text, size_t position)
{
    const char *local = after_prefix(text, "local:"), *zeros = after_prefix(text, "zeros:");
    const char *random = after_prefix(text, "random:");
    if (local) {
        size_t bytes;
        const char *problem = cli_parse_count(local, &bytes);
        if (problem)
            CLI_BAD_INPUT("%s: '%s' needs a number of bytes, as in local:1024, but %s", into->label,
                          text, problem);
        into->arg = falx_arg_local(bytes);
        return;
    }
    if (run_bind_numbers(into, text))
        return;
    if (into->param->kind == FALX_PARAM_LOCAL)
        CLI_BAD_INPUT("%s: the parameter is %s; give local:BYTES", into->label, into->param->type);
    if (!zeros && !random && !names_a_file(text))
        CLI_BAD_INPUT(
            "%s: '%s' is not a number, FILE.npy, zeros:SHAPE, random:SHAPE or local:BYTES",
            into->label, text);
    into->input = zeros || random ? make_zeros(into, zeros ? zeros : random) : npy_read(text);
    if (random)
        array_fill_random(&into->input, position);
    bind_array(into, text);
}

bindings run_bind(const falx_kernel_info *kernel, const assignments *values)
{
    bindings all = {kernel, cli_allocate(kernel->param_count, sizeof(binding))};
    for (size_t i = 0; i < kernel->param_count; i++) {
        const char *name = kernel->params[i]->name;
        all.at[i].param = kernel->params[i];
        all.at[i].name = *name ? name : cli_format("%zu", i);
        all.at[i].label = cli_format("kernel '%s', argument %zu%s", kernel->name, i,
                                     *name ? cli_format(" '%s'", name) : "");
    }
    /* Names are checked before any large file is read. */
    const char **texts = (const char **)cli_allocate(kernel->param_count, sizeof *texts);
    for (size_t i = 0; i < values->count; i++) {
        const binding *one = run_find(&all, values->at[i].name);
        if (texts[one - all.at])
            CLI_BAD_INPUT("%s: it is given twice", one->label);
        texts[one - all.at] = values->at[i].value;
    }
    for (size_t i = 0; i < kernel->param_count; i++)
        if (!texts[i])
            CLI_BAD_INPUT("%s: missing; add %s=VALUE. The kernel takes %s", all.at[i].label,
                          all.at[i].name, list_params(&all));
    for (size_t i = 0; i < kernel->param_count; i++)
        bind(&all.at[i], texts[i], i);
    return all;
}
