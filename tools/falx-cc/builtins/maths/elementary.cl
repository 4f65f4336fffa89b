/* Powers, logarithms and sines by arithmetic alone, for one precision. */

/* Unlike clamp, it keeps a NaN. */
OWN real within(real x, real least, real most)
{
    x = x < least ? least : x;
    return x > most ? most : x;
}

/* e^r 2^n, where `rounded` is n + ROUNDER. Two factors reach both denormals and infinity. */
OWN real scaled_exp(real r, real rounded)
{
    word power = AS_WORD(rounded) - AS_WORD(ROUNDER) + 2 * BIAS, some = power >> 1;
    return (r * r * SERIES(real, r, EXP_SERIES) + r + 1) * AS_REAL(some << FRACTION_BITS) *
           AS_REAL((power - some) << FRACTION_BITS);
}

/* The same for a result that is neither near overflow nor denormal. */
OWN real ordinary_exp(real r, real rounded)
{
    return AS_REAL(AS_WORD((r * SERIES(real, r, EXP_SERIES) + 1) * r + 1) +
                   (AS_WORD(rounded) << FRACTION_BITS));
}

OWN real exp_of_sum(real high, real low)
{
    real rounded = (high + low) * (real)M_LOG2E + ROUNDER, n = rounded - ROUNDER;
    return scaled_exp((high - n * LN2_HIGH) + (low - n * LN2_LOW), rounded);
}

#define LEAST_POWER ((real)-(BIAS + FRACTION_BITS + 3))
#define MOST_POWER ((real)(BIAS + 2))

/* `unit` is the argument that gives 2, and `rest` is what is left of x after n of them, for base e. */
#define EXPONENTIAL(name, unit, per_unit, rest)                                                    \
    OVERLOAD real own_##name(real x)                                                               \
    {                                                                                              \
        if (LIKES_BRANCHES && fabs(x) < (BIAS - 3) * (unit)) {                                     \
            real rounded = x * (real)(per_unit) + ROUNDER, n = rounded - ROUNDER;                  \
            return ordinary_exp(rest, rounded);                                                    \
        }                                                                                          \
        x = within(x, LEAST_POWER * (unit), MOST_POWER * (unit));                                  \
        real rounded = x * (real)(per_unit) + ROUNDER, n = rounded - ROUNDER;                      \
        return scaled_exp(rest, rounded);                                                          \
    }

EXPONENTIAL(exp, LN2_HIGH, M_LOG2E, x - n * LN2_HIGH - n * LN2_LOW)
EXPONENTIAL(exp2, 1, 1, (x - n) * (real)M_LN2)
EXPONENTIAL(exp10, LG2_HIGH, M_LN10 * M_LOG2E, (x - n * LG2_HIGH - n * LG2_LOW) * (real)M_LN10)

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
    OVERLOAD real own_##name(real x)                                                               \
    {                                                                                              \
        real n, near = log_near_one(split_power(x, &n));                                           \
        return is_positive_normal(x) ? (value) : RARE(name)(x);                                    \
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

OVERLOAD real own_sin(real x)
{
    return fabs(x) < (real)MOST_ANGLE ? shifted_sine(x, 0) : RARE(sin)(x);
}

/* The series can fall just short of 1, which the cosine of 0 must be. */
OVERLOAD real own_cos(real x)
{
    bool is_tiny = fabs(x) < (real)1 / ((word)1 << (FRACTION_BITS / 2 + 1));
    real cosine = shifted_sine(x, 0.5);
    return fabs(x) < (real)MOST_ANGLE ? (is_tiny ? 1 : cosine) : RARE(cos)(x);
}

/* From the size of x to the power y. */
OWN real with_sign_of_power(real size, real x, real y)
{
    bool is_whole = __builtin_elementwise_trunc(y) == y;
    bool is_odd = is_whole & (__builtin_elementwise_trunc(y / 2) != y / 2);
    return x < 0 && !is_whole ? NAN : is_odd ? __builtin_elementwise_copysign(size, x) : size;
}
