/* --expect */
#include "run/parts.h"

#include "common/errors.h"
#include "common/memory.h"
#include "common/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MISMATCHES_SHOWN = 5
};

/* Their names and their padding may differ. */
static bool have_same_fields(const record_layout *one, const record_layout *other)
{
    for (size_t i = 0; one->count == other->count && i < one->count; i++)
        if (!element_types_equal(one->fields[i].type, other->fields[i].type) ||
            one->fields[i].count != other->fields[i].count)
            return false;
    return one->count == other->count;
}

static bool is_same_type(element_type one, element_type other)
{
    return one.layout && other.layout
               ? have_same_fields(one.layout, other.layout)
               : !one.layout && !other.layout && element_types_equal(one, other);
}

/* Whether the first is what zeros: or a view gives in place of the second. */
static bool stands_for(element_type plain, element_type type)
{
    switch (type.kind) {
    case 'b': return plain.bytes == 1;
    case 'c': return element_types_equal(plain, element_type_of_parts(type));
    case 'V':
        return !plain.layout && (element_types_equal(plain, type) ||
                                 element_types_equal(plain, (element_type){'u', 1}) ||
                                 record_count_numbers(type, plain) > 0);
    default: return false;
    }
}

/* A flat array may stand for any shape; two other shapes that differ are a mistake. Where the
 * elements are of two sizes, the last dimension makes up for that. */
static bool has_same_shape(const array *one, const array *other, bool is_viewed)
{
    if (is_viewed ? array_bytes(one) != array_bytes(other) : one->count != other->count)
        return false;
    if (one->dims <= 1 || other->dims <= 1)
        return true;
    const array *longer = one->dims > other->dims ? one : other,
                *shorter = longer == one ? other : one;
    size_t free_dims = is_viewed && one->type.bytes != other->type.bytes;
    return longer->dims - shorter->dims <= free_dims &&
           memcmp(one->shape, other->shape, (longer->dims - free_dims) * sizeof(size_t)) == 0;
}

comparison run_read_expected(const binding *of, const char *path)
{
    comparison with = {of, path, npy_read(path), 0};
    const array *expected = &with.expected, *result = &of->result;
    with.is_viewed = !is_same_type(expected->type, result->type);
    if (with.is_viewed && !stands_for(expected->type, result->type) &&
        !stands_for(result->type, expected->type))
        CLI_BAD_INPUT(
            "--expect %s: '%s' holds %s, but the array holds %s%s; convert it with astype",
            of->name, path, element_type_name(expected->type), element_type_name(result->type),
            expected->type.layout && result->type.layout ? " with other fields" : "");
    if (!has_same_shape(expected, result, with.is_viewed))
        CLI_BAD_INPUT("--expect %s: '%s' has the shape %s of %s, but the array has %s of %s",
                      of->name, path, array_shape_text(expected), element_type_name(expected->type),
                      array_shape_text(result), element_type_name(result->type));
    return with;
}

typedef struct tolerance {
    double rtol, atol;
} tolerance;

/* A walk over all numbers, with two for a complex one. */
typedef struct walk {
    const comparison *with;
    const run_options *options;
    const array *result; /* for its type and shape */
    bool is_quiet;
    size_t numbers, mismatches;
    long double largest;
    tolerance exceeded;
} walk;

static bool is_close(long double got, long double expected, tolerance allowed)
{
    if (got == expected || (isnan(got) && isnan(expected)))
        return true;
    return isfinite(got) && isfinite(expected) &&
           fabsl(got - expected) <= allowed.atol + allowed.rtol * fabsl(expected);
}

static const char *place_text(const array *of, size_t element, const field *numbers, size_t part)
{
    const char *index = "";
    for (size_t d = of->dims; d-- > 0; element /= of->shape[d])
        index = cli_format("%zu%s%s", element % of->shape[d], *index ? ", " : "", index);
    bool is_complex = numbers->type.kind == 'c';
    return cli_format("[%s]%s%s%s", index, cli_printable(numbers->name),
                      numbers->count > 1 ? cli_format("[%zu]", is_complex ? part / 2 : part) : "",
                      !is_complex ? ""
                      : part % 2  ? ".imag"
                                  : ".real");
}

static void compare_field(walk *state, size_t element, const field *own, const field *other)
{
    const comparison *with = state->with;
    const char *got_at = with->of->result.data + element * state->result->type.bytes + own->offset;
    const char *expected_at =
        with->expected.data + element * with->expected.type.bytes + other->offset;
    element_type type = element_type_of_parts(own->type);
    size_t bytes = own->count * own->type.bytes;
    state->numbers += own->count * (own->type.kind == 'c' ? 2 : 1);
    if (memcmp(got_at, expected_at, bytes) == 0)
        return;
    const run_options *options = state->options;
    bool is_exact = type.kind != 'f' && !options->has_tolerance;
    tolerance allowed = is_exact ? (tolerance){0, 0} : (tolerance){options->rtol, options->atol};
    int digits = type.kind != 'f' ? 20 : type.bytes > sizeof(float) ? 17 : 9;
    for (size_t at = 0; at < bytes; at += type.bytes) {
        long double got = element_read(type, got_at + at);
        long double expected = element_read(type, expected_at + at);
        if (is_close(got, expected, allowed))
            continue;
        if (state->mismatches++ < MISMATCHES_SHOWN && !state->is_quiet)
            fprintf(stderr, "%s%s is %.*Lg, expected %.*Lg\n", with->of->name,
                    place_text(state->result, element, own, at / type.bytes), digits, got, digits,
                    expected);
        if (isnan(got - expected) || fabsl(got - expected) > state->largest) {
            state->largest = fabsl(got - expected);
            state->exceeded = allowed;
        }
    }
}

/* A number is a record of one field, and so are bytes of no known type. */
static const field *fields_of(element_type type, field *only)
{
    *only = type.kind == 'V' ? (field){.type = {'u', 1}, .count = type.bytes}
                             : (field){.type = type, .count = 1};
    return type.layout ? type.layout->fields : only;
}

static walk compare(const comparison *with, const run_options *options, bool is_quiet)
{
    walk state = {with, options, with->is_viewed ? &with->expected : &with->of->result, is_quiet};
    element_type type = state.result->type;
    field only;
    const field *own = fields_of(type, &only), *other = fields_of(with->expected.type, &only);
    size_t count = type.layout ? type.layout->count : 1;
    if (own == other &&
        memcmp(with->of->result.data, with->expected.data, array_bytes(state.result)) == 0)
        return state;
    for (size_t element = 0; element < state.result->count && !(is_quiet && state.mismatches);
         element++)
        for (size_t i = 0; i < count; i++)
            compare_field(&state, element, &own[i], &other[i]);
    return state;
}

bool run_matches(const comparison *with, const run_options *options)
{
    return compare(with, options, true).mismatches == 0;
}

void run_compare(comparison *with, const run_options *options)
{
    walk found = compare(with, options, false);
    with->mismatches = found.mismatches;
    if (found.mismatches > 0)
        cli_warn(
            "%s does not match '%s': %zu of %zu numbers differ, by up to %Lg (rtol %g, atol %g)",
            with->of->name, with->path, found.mismatches, found.numbers, found.largest,
            found.exceeded.rtol, found.exceeded.atol);
}
