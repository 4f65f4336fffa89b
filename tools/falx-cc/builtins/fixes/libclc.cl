/* Fixes the maths functions in which libclc 22 misses OpenCL's error limits. A program's calls of
 * `name` go to `falx_name` where there is one for their types; in here they stay libclc's. */
#include "builtins/fixes/half_stores.cl"

/* libclc gives 0 for a denormal result, so there this squares a normal one. */
#define EXPONENTIAL(name, least_normal)                                                            \
    OVERLOAD float falx_##name(float x)                                                            \
    {                                                                                              \
        bool is_tiny = x < least_normal;                                                           \
        float result = name(is_tiny ? 0.5f * x : x);                                               \
        return is_tiny ? result * result : result;                                                 \
    }                                                                                              \
    BY_PARTS(OF_ONE, float, falx_##name)

EXPONENTIAL(exp, -86.0f)
EXPONENTIAL(exp2, -125.0f)

OVERLOAD float falx_erfc(float x)
{
    return (float)erfc((double)x);
}
BY_PARTS(OF_ONE, float, falx_erfc)

/* These are exact in either precision. */
#define THROUGH_DOUBLE(name)                                                                       \
    OVERLOAD float falx_##name(float x, float y)                                                   \
    {                                                                                              \
        return (float)name((double)x, (double)y);                                                  \
    }                                                                                              \
    BY_PARTS(OF_TWO, float, falx_##name)

THROUGH_DOUBLE(fmod)
THROUGH_DOUBLE(remainder)

#define IN_DOUBLE(n)                                                                               \
    OVERLOAD float##n falx_ldexp(float##n x, int##n power)                                         \
    {                                                                                              \
        long##n exponent = convert_long##n(clamp(power, -400, 400) + 1023);                        \
        return convert_float##n(convert_double##n(x) * as_double##n(exponent << 52));              \
    }                                                                                              \
    OVERLOAD double##n falx_ldexp(double##n x, int##n power)                                       \
    {                                                                                              \
        return isnan(x) ? x : ldexp(x, power);                                                     \
    }                                                                                              \
    OVERLOAD float##n falx_rootn(float##n x, int##n degree)                                        \
    {                                                                                              \
        return convert_float##n(rootn(convert_double##n(x), degree));                              \
    }                                                                                              \
    REMQUO(n, private)                                                                             \
    REMQUO(n, local)                                                                               \
    REMQUO(n, global)
#define REMQUO(n, space)                                                                           \
    OVERLOAD float##n falx_remquo(float##n x, float##n y, space int##n *quotient)                  \
    {                                                                                              \
        return convert_float##n(remquo(convert_double##n(x), convert_double##n(y), quotient));     \
    }
#define ONE_POWER(type, n)                                                                         \
    OVERLOAD type##n falx_ldexp(type##n x, int power)                                              \
    {                                                                                              \
        return falx_ldexp(x, (int##n)power);                                                       \
    }
#define VECTORS(n) IN_DOUBLE(n) ONE_POWER(float, n) ONE_POWER(double, n)

/* libclc's lose denormal floats, and its double ldexp loses a NaN. */
IN_DOUBLE()
VECTORS(2)
VECTORS(3)
VECTORS(4)
VECTORS(8)
VECTORS(16)

/* libclc indexes a table by the argument. Both overflow from 710.5 on. */
#define HYPERBOLIC(name)                                                                           \
    OVERLOAD double falx_##name(double x)                                                          \
    {                                                                                              \
        return isnan(x) ? x : name(fmax(fmin(x, 711.0), -711.0));                                  \
    }                                                                                              \
    BY_PARTS(OF_ONE, double, falx_##name)

HYPERBOLIC(sinh)
HYPERBOLIC(cosh)

/* From this even exponent on, every base but 1 and -1 overflows or underflows. */
#define POWER(name)                                                                                \
    OVERLOAD double falx_##name(double x, double y)                                                \
    {                                                                                              \
        return name(x, isfinite(y) && fabs(y) > 1e20 ? copysign(1e20, y) : y);                     \
    }                                                                                              \
    BY_PARTS(OF_TWO, double, falx_##name)

POWER(pow)
POWER(powr)

/* Gamma of x > 0 as a product of two factors, neither of which overflows before the quotient of the
 * reflection formula has underflowed. */
static double2 gamma_factors(double x)
{
    if (x < 12) {
        /* Whole steps down are exact, and between 1 and 2 the logarithm is small. */
        double product = x < 1 ? 1 / x : 1;
        for (; x >= 2; x -= 1)
            product *= x - 1;
        return (double2)(exp(lgamma(x < 1 ? x + 1 : x)), product);
    }
    /* Stirling's series, whose terms are B(2k) / (2k (2k - 1)) over x^(2k - 1). */
    x = fmin(x, 200.0);
    double r = 1 / (x * x), root = pow(x, 0.5 * x - 0.25);
    double series = 1.0 / 1188 + r * (-691.0 / 360360 + r * (1.0 / 156));
    series = (1.0 / 12 + r * (-1.0 / 360 + r * (1.0 / 1260 + r * (-1.0 / 1680 + r * series)))) / x;
    return (double2)(2.5066282746310005 * exp(series) * exp(-x) * root, root);
}

OVERLOAD double falx_tgamma(double x)
{
    if (isnan(x) || (x < 0 && x == floor(x)))
        return NAN;
    if (fabs(x) < 0.5)
        return exp(lgamma(x + 1)) / x;
    double2 factors = gamma_factors(fabs(x));
    return x > 0 ? factors.x * factors.y : -M_PI / (x * sinpi(x) * factors.x) / factors.y;
}
BY_PARTS(OF_ONE, double, falx_tgamma)

OVERLOAD float falx_tgamma(float x)
{
    return (float)falx_tgamma((double)x);
}
BY_PARTS(OF_ONE, float, falx_tgamma)

/* libclc has none for halves. It is here so that a target's own can come first. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define FUSED(n, unused)                                                                           \
    GIVES(half##n, fma(half##n x, half##n y, half##n z), __builtin_elementwise_fma(x, y, z))

EVERY_SIZE(FUSED, )
