/* The functions of cpu_maths.cl that are alike in both precisions. Included once for each. */

/* Adding this rounds to a whole number, which is then in the sum's lowest bits. */
#define ROUNDER ((real)1.5 * ((word)1 << FRACTION_BITS))
#define AS_REAL(value) __builtin_astype((word)(value), real)
#define AS_WORD(value) __builtin_astype((real)(value), word)

/* Unlike clamp, it keeps a NaN. */
OWN real within(real x, real least, real most)
{
    x = x < least ? least : x;
    return x > most ? most : x;
}

/* Short enough for the product of two to be exact. */
OWN real upper_half(real x)
{
    return AS_REAL(AS_WORD(x) & (word)-1 << (FRACTION_BITS / 2 + 1));
}

/* e^r 2^n, where `rounded` is n + ROUNDER. Two factors reach both denormals and infinity. */
OWN real scaled_exp(real r, real rounded)
{
    word power = AS_WORD(rounded) - AS_WORD(ROUNDER) + 2 * BIAS, some = power >> 1;
    return (r * r * SERIES(real, r, EXP_SERIES) + r + 1) * AS_REAL(some << FRACTION_BITS) *
           AS_REAL((power - some) << FRACTION_BITS);
}

OWN real exp_of_sum(real high, real low)
{
    real rounded = (high + low) * (real)M_LOG2E + ROUNDER, n = rounded - ROUNDER;
    return scaled_exp((high - n * LN2_HIGH) + (low - n * LN2_LOW), rounded);
}

#define LEAST_POWER ((real)-(BIAS + FRACTION_BITS + 3))
#define MOST_POWER ((real)(BIAS + 2))

MENDED real cpu_exp(real x)
{
    x = within(x, LEAST_POWER * LN2_HIGH, MOST_POWER * LN2_HIGH);
    real rounded = x * (real)M_LOG2E + ROUNDER, n = rounded - ROUNDER;
    return scaled_exp(x - n * LN2_HIGH - n * LN2_LOW, rounded);
}

MENDED real cpu_exp2(real x)
{
    x = within(x, LEAST_POWER, MOST_POWER);
    real rounded = x + ROUNDER;
    return scaled_exp((x - (rounded - ROUNDER)) * (real)M_LN2, rounded);
}

MENDED real cpu_exp10(real x)
{
    x = within(x, LEAST_POWER * LG2_HIGH, MOST_POWER * LG2_HIGH);
    real rounded = x * (real)(M_LN10 * M_LOG2E) + ROUNDER, n = rounded - ROUNDER;
    return scaled_exp((x - n * LG2_HIGH - n * LG2_LOW) * (real)M_LN10, rounded);
}

OWN bool is_positive_normal(real x)
{
    return AS_WORD(x) - ((word)1 << FRACTION_BITS) < (word)(2 * BIAS) << FRACTION_BITS;
}

/* Gives f, where x is (1 + f) 2^power and 1 + f is within a factor of the root of 2 of 1. */
OWN real split_power(real x, real *power)
{
    word moved = AS_WORD(x) + (AS_WORD(1) - AS_WORD(M_SQRT1_2));
    *power = AS_REAL(AS_WORD(ROUNDER) | moved >> FRACTION_BITS) - (ROUNDER + BIAS);
    return AS_REAL((moved & (((word)1 << FRACTION_BITS) - 1)) + AS_WORD(M_SQRT1_2)) - 1;
}

/* The logarithm of 1 + f is twice the inverse hyperbolic tangent of s. */
OWN real log_near_one(real f)
{
    real s = f / (2 + f), z = s * s;
    return f - s * (f - z * SERIES(real, z, LOG_SERIES));
}

#define LOGARITHM(name, value)                                                                     \
    LIBM(real, name, (real));                                                                      \
    MENDED real cpu_##name(real x)                                                                 \
    {                                                                                              \
        real n, near = log_near_one(split_power(x, &n));                                           \
        return is_positive_normal(x) ? (value) : libm_##name(x);                                   \
    }

LOGARITHM(log, n * LN2_HIGH + (n * LN2_LOW + near))
LOGARITHM(log2, near * (real)M_LOG2E + n)
LOGARITHM(log10, n * LG2_HIGH + (near * (real)M_LOG10E + n * LG2_LOW))

/* The sine of x + shift * pi. */
OWN real shifted_sine(real x, double shift)
{
    real r = (real)less_half_turns(x, shift, sizeof(real) == sizeof(double)), z = r * r;
    return __builtin_elementwise_copysign(r * z * SERIES(real, z, SIN_SERIES) + r, r);
}

LIBM(real, sin, (real));
LIBM(real, cos, (real));

MENDED real cpu_sin(real x)
{
    return fabs(x) < (real)MOST_ANGLE ? shifted_sine(x, 0) : libm_sin(x);
}

MENDED real cpu_cos(real x)
{
    return fabs(x) < (real)MOST_ANGLE ? shifted_sine(x, 0.5) : libm_cos(x);
}

MENDED real cpu_sincos(real x, private real *cosine)
{
    *cosine = cpu_cos(x);
    return cpu_sin(x);
}

/* The series is that of (a + ERFC_CENTRE) e^(a^2) erfc(a), which is nearly constant. */
OWN real erfc_of_size(real a)
{
    a = a > ERFC_MOST ? ERFC_MOST : a;
    real inverse = 1 / (a + ERFC_CENTRE), high = upper_half(a);
    return inverse * SERIES(real, (a - ERFC_CENTRE) * inverse, ERFC_SERIES) *
           exp_of_sum(-high * high, (high - a) * (high + a));
}

MENDED real cpu_erfc(real x)
{
    real tail = erfc_of_size(fabs(x));
    return x < 0 ? 2 - tail : tail;
}

/* The bound keeps the tail from being a slow denormal where it no longer counts. */
MENDED real cpu_erf(real x)
{
    real a = fabs(x), far = 1 - erfc_of_size(a > 6 ? 6 : a);
    return a < (real)0.5 ? x * SERIES(real, x * x, ERF_SERIES) : __builtin_elementwise_copysign(far, x);
}

/* From the size of x to the power y. */
OWN real with_sign_of_power(real size, real x, real y)
{
    bool is_whole = __builtin_elementwise_trunc(y) == y;
    bool is_odd = is_whole & (__builtin_elementwise_trunc(y / 2) != y / 2);
    return x < 0 && !is_whole ? NAN : is_odd ? __builtin_elementwise_copysign(size, x) : size;
}

#undef real
#undef word
#undef FRACTION_BITS
#undef BIAS
#undef LIBM_SUFFIX
#undef EXP_SERIES
#undef LOG_SERIES
#undef SIN_SERIES
#undef ERF_SERIES
#undef ERFC_SERIES
#undef ERFC_CENTRE
#undef ERFC_MOST
#undef LN2_HIGH
#undef LN2_LOW
#undef LG2_HIGH
#undef LG2_LOW
