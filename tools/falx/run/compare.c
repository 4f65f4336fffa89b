/* --expect */
#include "run/parts.h"

#include "common/errors.h"
#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MISMATCHES_SHOWN = 5
};

comparison run_read_expected(const binding *of, const char *path)
{
    comparison with = {of, path, npy_read(path), 0};
    const array *expected = &with.expected, *result = &of->result;
    if (!element_types_equal(expected->type, result->type))
        CLI_BAD_INPUT("--expect %s: '%s' holds %s, but the array holds %s; convert it with astype",
                      of->name, path, element_type_name(expected->type),
                      element_type_name(result->type));
    /* A flat array may stand for any shape; two other shapes that differ are a mistake. */
    bool either_is_flat = expected->dims <= 1 || result->dims <= 1;
    if (either_is_flat ? expected->count != result->count
                       : strcmp(array_shape_text(expected), array_shape_text(result)) != 0)
        CLI_BAD_INPUT("--expect %s: '%s' has the shape %s, but the array has %s", of->name, path,
                      array_shape_text(expected), array_shape_text(result));
    return with;
}

static bool is_close(long double got, long double expected, double rtol, double atol)
{
    if (got == expected || (isnan(got) && isnan(expected)))
        return true;
    return isfinite(got) && isfinite(expected) &&
           fabsl(got - expected) <= atol + rtol * fabsl(expected);
}

static const char *index_text(const array *of, size_t element)
{
    const char *text = "";
    for (size_t d = of->dims; d-- > 0; element /= of->shape[d])
        text = cli_format("%zu%s%s", element % of->shape[d], *text ? ", " : "", text);
    return text;
}

static void show_mismatch(const comparison *with, size_t part, long double got,
                          long double expected)
{
    const array *result = &with->of->result;
    element_type type = element_type_of_parts(result->type);
    bool is_complex = result->type.kind == 'c';
    int digits = type.kind != 'f' ? 20 : type.bytes > sizeof(float) ? 17 : 9;
    fprintf(stderr, "%s[%s]%s is %.*Lg, expected %.*Lg\n", with->of->name,
            index_text(result, is_complex ? part / 2 : part),
            !is_complex ? ""
            : part % 2  ? ".imag"
                        : ".real",
            digits, got, digits, expected);
}

typedef struct tolerance {
    double rtol, atol;
} tolerance;

static tolerance tolerance_for(const comparison *with, const run_options *options)
{
    bool is_exact =
        element_type_of_parts(with->expected.type).kind != 'f' && !options->has_tolerance;
    return is_exact ? (tolerance){0, 0} : (tolerance){options->rtol, options->atol};
}

typedef struct mismatch {
    size_t part; /* of the array, with two for a complex number */
    long double got, expected;
} mismatch;

/* Looks from found->part on. */
static bool find_mismatch(const comparison *with, tolerance allowed, mismatch *found)
{
    const array *result = &with->of->result;
    element_type type = element_type_of_parts(result->type);
    for (size_t parts = array_bytes(result) / type.bytes; found->part < parts; found->part++) {
        const char *got_at = result->data + found->part * type.bytes;
        const char *expected_at = with->expected.data + found->part * type.bytes;
        if (memcmp(got_at, expected_at, type.bytes) == 0)
            continue;
        found->got = element_read(type, got_at);
        found->expected = element_read(type, expected_at);
        if (!is_close(found->got, found->expected, allowed.rtol, allowed.atol))
            return true;
    }
    return false;
}

bool run_matches(const comparison *with, const run_options *options)
{
    return !find_mismatch(with, tolerance_for(with, options), &(mismatch){0});
}

void run_compare(comparison *with, const run_options *options)
{
    tolerance allowed = tolerance_for(with, options);
    long double largest = 0;
    mismatch found = {0};
    for (; find_mismatch(with, allowed, &found); found.part++) {
        long double difference = fabsl(found.got - found.expected);
        if (with->mismatches++ < MISMATCHES_SHOWN)
            show_mismatch(with, found.part, found.got, found.expected);
        if (isnan(difference) || difference > largest)
            largest = difference;
    }
    if (with->mismatches > 0)
        cli_warn(
            "%s does not match '%s': %zu of %zu numbers differ, by up to %Lg (rtol %g, atol %g)",
            with->of->name, with->path, with->mismatches, found.part, largest, allowed.rtol,
            allowed.atol);
}
