/* Holds falx-cc's maths functions to OpenCL's error limits, denormals included, against the C
 * library's long double functions. The sign of a zero is not compared.
 *
 * Usage: maths_accuracy SELECTOR FILE [INPUTS]; FILE is maths.cl or a bundle of it. */
#include "checks.h"
#include "functions.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where OpenCL leaves the result open. */
#define ANYTHING LDBL_MAX

static long double sine_of_turns(long double x)
{
    long double rest = remainderl(x, 2);
    return sinl(M_PIl * (fabsl(rest) > 0.5L ? copysignl(1, rest) - rest : rest));
}

static long double cosine_of_turns(long double x)
{
    return sine_of_turns(0.5L - fabsl(remainderl(x, 2)));
}

static long double tangent_of_turns(long double x)
{
    return sine_of_turns(x) / cosine_of_turns(x);
}

static long double fraction(long double x, bool is_double)
{
    if (!isfinite(x))
        return isnan(x) ? x : 0;
    return fminl(x - floorl(x), 1 - (is_double ? DBL_EPSILON : FLT_EPSILON) / 2.0L);
}

static long double positive_power(long double x, long double y)
{
    bool is_undefined =
        x < 0 || isnan(x) || isnan(y) || (x == 1 && isinf(y)) || ((x == 0 || isinf(x)) && y == 0);
    return is_undefined ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

typedef struct function {
    const char *name;
    double ulps[2];
    long double (*reference)(long double x, long double y, long double z, int n, bool is_double);
} function;

#define REFERENCE(name, float_ulps, double_ulps, call, value)                                      \
    static long double exact_##name(long double x, long double y, long double z, int n,            \
                                    bool is_double)                                                \
    {                                                                                              \
        (void)y, (void)z, (void)n, (void)is_double;                                                \
        return value;                                                                              \
    }
MATHS_FUNCTIONS(
    REFERENCE) // NOLINT(bugprone-narrowing-conversions, performance-type-promotion-in-math-fn)
#define ROW(name, float_ulps, double_ulps, call, value)                                            \
    {#name, {float_ulps, double_ulps}, exact_##name},
static const function functions[] = {MATHS_FUNCTIONS(ROW)};

/* Any bits, ordinary sizes, the edges of overflow and underflow, whole numbers, and special ones.
 */
static double random_real(uint64_t *seed, bool is_double)
{
    static const double specials[] = {0,       1,       0.5,          2,       INFINITY,    NAN,
                                      FLT_MIN, FLT_MAX, FLT_TRUE_MIN, DBL_MIN, DBL_TRUE_MIN};
    uint32_t high = random_below(seed, UINT32_MAX);
    uint64_t bits = (uint64_t)high << 32 | random_below(seed, UINT32_MAX);
    double unit = ldexp((double)(bits >> 11), -53), sign = random_below(seed, 2) ? 1 : -1, value;
    float narrow;
    memcpy(&value, &bits, sizeof value);
    memcpy(&narrow, &high, sizeof narrow);
    switch (random_below(seed, 8)) {
    case 0: value = sign * specials[random_below(seed, COUNT(specials))]; break;
    case 1: value = sign * random_below(seed, 400) / 2; break;
    case 2: value = sign * unit * (is_double ? 1100 : 160); break;
    case 3: value = sign * unit * (is_double ? 200 : 45); break;
    case 4: value = sign * ldexp(unit, 5 - (int)random_below(seed, 12)); break;
    case 5: value = 1 + sign * ldexp(unit, -(int)random_below(seed, 50)); break;
    default: value = is_double ? value : narrow;
    }
    /* A signalling NaN may be treated differently. */
    return isnan(value) ? NAN : is_double ? value : (float)value;
}

static long double error_in_ulps(long double got, long double exact, bool is_double)
{
    if (exact == ANYTHING || got == exact || (isnan(got) && isnan(exact)))
        return 0;
    /* Infinity counts as the first number past the largest. */
    long double top = ldexpl(1, is_double ? DBL_MAX_EXP : FLT_MAX_EXP);
    if (isnan(got) || isnan(exact))
        return INFINITY;
    got = fminl(fmaxl(got, -top), top);
    exact = fminl(fmaxl(exact, -top), top);
    int power = (int)fmaxl(logbl(fminl(fabsl(exact), top * 0.75L)),
                           (is_double ? DBL_MIN_EXP : FLT_MIN_EXP) - 1);
    return ldexpl(fabsl(got - exact), (is_double ? DBL_MANT_DIG : FLT_MANT_DIG) - 1 - power);
}

static struct {
    falx_queue *queue;
    falx_program *program;
    size_t count;
    void *in, *out;
    int *integers;
} with;

static long double real_at(const void *array, size_t index, bool is_double)
{
    return is_double ? ((const double *)array)[index] : ((const float *)array)[index];
}

static bool holds(const function *tested, bool is_double)
{
    char name[64];
    falx_kernel *kernel;
    const falx_arg args[] = {falx_arg_pointer(with.in), falx_arg_pointer(with.integers),
                             falx_arg_pointer(with.out)};
    snprintf(name, sizeof name, "%s_%s", tested->name, is_double ? "double" : "float");
    OK(falx_program_get_kernel(with.program, name, &kernel));
    OK(falx_enqueue_kernel(with.queue, kernel, &(falx_range){.dims = 1, .global = {with.count / 2}},
                           args, 3, NULL));
    OK(falx_queue_wait(with.queue));

    size_t misses = 0;
    for (size_t i = 0; i < with.count; i++) {
        long double x = real_at(with.in, i, is_double),
                    y = real_at(with.in, with.count + i, is_double);
        long double z = real_at(with.in, 2 * with.count + i, is_double);
        long double exact = tested->reference(x, y, z, with.integers[i], is_double);
        for (size_t form = 0; form < 2; form++) {
            long double got = real_at(with.out, form * with.count + i, is_double);
            long double error = error_in_ulps(got, exact, is_double);
            /* The reference has an error of its own. */
            if (error > tested->ulps[is_double] + 0.002L && misses++ < 2)
                printf("%s%s(%La, %La, %d) is %La, not %La: %.3Lg ulps\n", name, form ? "2" : "", x,
                       y, with.integers[i], got, exact, error);
        }
    }
    return misses == 0;
}

int main(int argc, char **argv)
{
    falx_device *device;
    size_t passed = 0;
    if (argc < 3)
        return 2;
    with.count = argc > 3 ? strtoul(argv[3], NULL, 10) / 2 * 2 : 16384;
    OK(falx_device_select(argv[1], &device));
    OK(falx_queue_create(NULL, device, 0, &with.queue));
    OK(falx_program_open(NULL, device, argv[2], NULL, &with.program));
    OK(falx_malloc(NULL, device, FALX_MEMORY_HOST, 3 * with.count * sizeof(double), &with.in));
    OK(falx_malloc(NULL, device, FALX_MEMORY_HOST, 2 * with.count * sizeof(double), &with.out));
    OK(falx_malloc(NULL, device, FALX_MEMORY_HOST, with.count * sizeof(int),
                   (void **)&with.integers));
    for (int is_double = 0; is_double < 2; is_double++) {
        uint64_t seed = 12;
        for (size_t i = 0; i < 3 * with.count; i++) {
            if (is_double)
                ((double *)with.in)[i] = random_real(&seed, true);
            else
                ((float *)with.in)[i] = (float)random_real(&seed, false);
        }
        for (size_t i = 0; i < with.count; i++)
            with.integers[i] =
                ((int)random_below(&seed, 4400) - 2200) / (1 << random_below(&seed, 10));
        for (size_t i = 0; i < COUNT(functions); i++)
            passed += holds(&functions[i], is_double);
    }
    printf("%zu passed, %zu failed\n", passed, 2 * COUNT(functions) - passed);
    return passed != 2 * COUNT(functions);
}
