/* Functions that have one form for floats and doubles, for one precision. */

OWN real flipped_by(real x, word sign_bit)
{
    return AS_REAL(AS_WORD(x) ^ sign_bit << (8 * sizeof(real) - 1));
}

OVERLOAD real own_rsqrt(real x)
{
    return rough_rsqrt(x);
}

OVERLOAD real own_hypot(real x, real y)
{
    real sum = FMA(x, x, y * y);
    return sum > (real)0x1p-100 && sum < (real)0x1p120 ? near_root(sum) : RARE(hypot)(x, y);
}

/* ---- Angles ---- */

/* Gives what is left of x, and in `turns` a number whose lowest bits count its quarter turns. */
OWN real less_quarter_turns(real x, word *turns)
{
    const real parts[] = {QUARTER_TURN_PARTS};
    real rounded = FMA(x, (real)M_2_PI, ROUNDER), n = ROUNDER - rounded;
    *turns = AS_WORD(rounded);
    return FMA(n, parts[2], FMA(n, parts[1], FMA(n, parts[0], x)));
}

OVERLOAD real own_tan(real x)
{
    if (!(fabs(x) < MOST_QUARTER_ANGLE))
        return RARE(tan)(x);
    word turns;
    real r = less_quarter_turns(fabs(x), &turns);
    return flipped_by(tangent_in_quarter(r, turns & 1), AS_WORD(x) >> (8 * sizeof x - 1));
}

OVERLOAD real own_sincos(real x, private real *cosine)
{
    if (!(fabs(x) < MOST_QUARTER_ANGLE))
        return RARE(sincos)(x, cosine);
    word turns;
    real r = less_quarter_turns(fabs(x), &turns), z = r * r;
    real odd = r * z * SERIES(real, z, QUARTER_SIN_SERIES) + r;
    real even = z * SERIES(real, z, QUARTER_COS_SERIES) + 1;
    *cosine = flipped_by(turns & 1 ? odd : even, (turns + 1) >> 1);
    return flipped_by(turns & 1 ? even : odd, turns >> 1 ^ AS_WORD(x) >> (8 * sizeof x - 1));
}

/* For r from -1/2 to 1/2. A zero is positive. */
OWN real sine_of_half_turns(real r, real rounded)
{
    r = flipped_by(r, AS_WORD(rounded));
    return FMA(r, (real)M_PI, FMA(r, SERIES(real, r * r, SINPI_SERIES), (real)0));
}

#define MOST_HALF_TURNS ((real)((word)1 << (FRACTION_BITS - 1)))

/* From there on, numbers are multiples of a half. */
OWN real less_turns(real a)
{
    return a < MOST_HALF_TURNS ? a : FMA(__builtin_elementwise_trunc(a / 2), (real)-2, a);
}

OVERLOAD real own_sinpi(real x)
{
    real a = less_turns(fabs(x)), rounded = a + ROUNDER;
    return flipped_by(sine_of_half_turns(a - (rounded - ROUNDER), rounded),
                      AS_WORD(x) >> (8 * sizeof x - 1));
}

OVERLOAD real own_cospi(real x)
{
    real a = less_turns(fabs(x)), rounded = a + ROUNDER;
    return sine_of_half_turns((real)0.5 - fabs(a - (rounded - ROUNDER)), rounded);
}

/* The arcsine of a, or above a half that of the root of (1 - a) / 2. */
OWN real small_arcsine(real a)
{
    bool is_far = a > (real)0.5;
    real z = is_far ? FMA(a, (real)-0.5, (real)0.5) : a * a, s = is_far ? nearer_root(z) : a;
    return s * z * SERIES(real, z, ASIN_SERIES) + s;
}

OVERLOAD real own_asin(real x)
{
    real angle = small_arcsine(fabs(x));
    return WITH_SIGN(fabs(x) > (real)0.5 ? (real)M_PI_2 - 2 * angle : angle, x);
}

OVERLOAD real own_acos(real x)
{
    real angle = WITH_SIGN(small_arcsine(fabs(x)), x);
    return fabs(x) > (real)0.5 ? 2 * angle + (x < 0 ? (real)M_PI : 0) : (real)M_PI_2 - angle;
}

/* ---- Powers and logarithms ---- */

OWN real ordinary_expm1(real x)
{
    real rounded = x * (real)M_LOG2E + (ROUNDER + BIAS), n = rounded - (ROUNDER + BIAS);
    real r = x - n * LN2_HIGH - n * LN2_LOW, scale = AS_REAL(AS_WORD(rounded) << FRACTION_BITS);
    return FMA(r * r * SERIES(real, r, EXPM1_SERIES) + r, scale, scale - 1);
}

OVERLOAD real own_expm1(real x)
{
    return fabs(x) < MOST_EXPM1 ? WITH_SIGN(ordinary_expm1(x), x) : own_exp(x) - 1;
}

/* The series is that of log(erfc(a)) / a. */
OVERLOAD real own_erf(real x)
{
    real a = fabs(x) > MOST_ERF ? MOST_ERF : fabs(x);
    return WITH_SIGN(ordinary_expm1(a * SERIES(real, a, ERF_POWER_SERIES)), x);
}

/* Below this, a square is finite. Above it, a 1 that is added to the number is lost. */
#define MOST_ORDINARY ((real)0x1p60)

/* For x above -1. Scaling x itself keeps what rounding 1 + x would lose. */
OWN real ordinary_log1p(real x)
{
    const word exponent = (word)-1 << FRACTION_BITS;
    word power = (AS_WORD(1 + x) + (AS_WORD(1) - AS_WORD(0.75))) & exponent;
    real scale = AS_REAL(2 * AS_WORD(1) - power);
    real n = AS_REAL(AS_WORD(ROUNDER) | power >> FRACTION_BITS) - (ROUNDER + BIAS);
    return FMA(n, (real)M_LN2, log_of_one_plus(FMA(x, scale, scale - 1)));
}

OVERLOAD real own_log1p(real x)
{
    return x > -1 && x < MOST_ORDINARY ? WITH_SIGN(ordinary_log1p(x), x) : own_log(1 + x);
}

OVERLOAD real own_asinh(real x)
{
    real a = fabs(x);
    if (!(a < MOST_ORDINARY))
        return WITH_SIGN(own_log(a) + (real)M_LN2, x);
    return WITH_SIGN(ordinary_log1p(FMA(a * a, near_inverse(1 + near_root(a * a + 1)), a)), x);
}

OVERLOAD real own_acosh(real x)
{
    real t = x - 1;
    if (!(t >= 0 && t < MOST_ORDINARY))
        return t > 0 ? own_log(x) + (real)M_LN2 : NAN;
    return ordinary_log1p(t + near_root(FMA(t, t, 2 * t)));
}

OVERLOAD real own_atanh(real x)
{
    real a = fabs(x), size = ordinary_log1p(FMA(2 * a * a, near_inverse(1 - a), 2 * a)) / 2;
    return WITH_SIGN(a < 1 ? size : a == 1 ? (real)INFINITY : NAN, x);
}

/* ---- Gamma ---- */

/* Below 9, the series is that of lgamma(y) / ((y - 1) (y - 2)). From there on it is Stirling's. */
OVERLOAD real own_lgamma(real x)
{
    if (!(x > 0 && x < MOST_ORDINARY))
        return RARE(lgamma)(x);
    bool is_small = x < 1;
    real logarithm = is_small || x >= 9 ? own_log(x) : 0;
    if (x >= 9) {
        real v = near_inverse(x), z = v * v;
        real series = sizeof x == sizeof(float)
                          ? SERIES(real, z, -1.0 / 360, 1.0 / 12)
                          : SERIES(real, z, 1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                                   1.0 / 1260, -1.0 / 360, 1.0 / 12);
        return FMA(x - (real)0.5, logarithm - 1, FMA(v, series, (real)0.41893853320467274));
    }
    real less_one = is_small ? x : x - 1, less_two = is_small ? x - 1 : x - 2;
    real u = (less_one - 2) * near_inverse(less_one + 4);
    return FMA(less_one * less_two, SERIES(real, u, LGAMMA_SERIES), 0 - logarithm);
}

/* The series is that of gamma(y) / (y / e)^(y - 1/2). */
OVERLOAD real own_tgamma(real x)
{
    if (!(x > (real)0x1p-100 && x < 30))
        return RARE(tgamma)(x);
    real y = x < 1 ? x + 1 : x, count = y - (real)0.5, base = long_logarithm(y).x - 1;
    real high = count * base, low = FMA(count, long_logarithm(y).y, FMA(count, base, -high));
    real gamma = exp_of_sum(high, low) * SERIES(real, near_inverse(y) - (real)0.25, GAMMA_SERIES);
    /* The factorials of whole numbers come out whole, as far as their error allows. */
    return x < 1 ? gamma * near_inverse(x) : x == __builtin_elementwise_trunc(x) ? __builtin_elementwise_roundeven(gamma) : gamma;
}
