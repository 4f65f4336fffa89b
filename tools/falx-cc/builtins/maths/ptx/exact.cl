/* Functions whose results are exact, for one precision. */

OWN uint biased_exponent(real x)
{
    return (uint)(AS_WORD(x) >> FRACTION_BITS) & (2 * BIAS + 1);
}

OWN bool is_normal(real x)
{
    return biased_exponent(x) - 1 < 2 * BIAS;
}

OWN real scaled(real x, int power)
{
    return x * AS_REAL((word)(uint)(power + BIAS) << FRACTION_BITS);
}

#define IS_DENORMAL(x) (biased_exponent(x) == 0)
#define NORMALISED(x) (IS_DENORMAL(x) ? scaled(x, 64) : (x))

OWN int exponent_of(real x)
{
    return (int)biased_exponent(NORMALISED(x)) - (IS_DENORMAL(x) ? BIAS + 64 : BIAS);
}

OVERLOAD int own_ilogb(real x)
{
    if (__builtin_expect(is_normal(x), true))
        return (int)biased_exponent(x) - BIAS;
    return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : fabs(x) == INFINITY ? INT_MAX : exponent_of(x);
}

OVERLOAD real own_logb(real x)
{
    if (__builtin_expect(is_normal(x), true))
        return AS_REAL(AS_WORD(ROUNDER) | biased_exponent(x)) - (ROUNDER + BIAS);
    return x == 0 ? -INFINITY : fabs(x) < INFINITY ? exponent_of(x) : fabs(x);
}

OWN real fraction_of(real x)
{
    return AS_REAL((AS_WORD(x) & ~AS_WORD(INFINITY)) | AS_WORD(0.5));
}

OVERLOAD real own_frexp(real x, private int *power)
{
    *power = (int)biased_exponent(x) - (BIAS - 1);
    if (__builtin_expect(is_normal(x), true))
        return fraction_of(x);
    bool has_fraction = x != 0 && fabs(x) < INFINITY;
    *power = has_fraction ? exponent_of(x) + 1 : 0;
    return has_fraction ? fraction_of(NORMALISED(x)) : x;
}

/* Only the last factor can give a denormal, so nothing is rounded twice that would not be 0. */
OVERLOAD real own_ldexp(real x, int power)
{
    const int step = BIAS - FRACTION_BITS - 2;
    if (__builtin_expect((uint)(power + BIAS - 1) >= 2 * BIAS, false)) {
        _Pragma("nounroll") for (int i = 0; i < 2 && (power > BIAS || power < 1 - BIAS); i++) {
            x = scaled(x, power > 0 ? BIAS : -step);
            power += power > 0 ? -BIAS : step;
        }
        power = __builtin_elementwise_min(__builtin_elementwise_max(power, 1 - BIAS), BIAS);
    }
    return scaled(x, power);
}

OVERLOAD real own_nextafter(real x, real y)
{
    if (__builtin_expect(__builtin_islessgreater(x, y) & (x != 0), true))
        return AS_REAL(AS_WORD(x) + ((x < y) == (x > 0) ? 1 : -1));
    return x == y ? y : x == 0 && y == y ? WITH_SIGN(AS_REAL(1), y) : x + y;
}

/* With a whole half, the number just below it would be rounded up. */
OVERLOAD real own_round(real x)
{
    return __builtin_elementwise_trunc(x + WITH_SIGN(AS_REAL(AS_WORD(0.5) - 1), x));
}

OVERLOAD real own_fdim(real x, real y)
{
    return x <= y ? 0 : x - y;
}

/* Within its range, the rounded quotient is the whole part or one more, and what it leaves is exact. */
OVERLOAD real own_fmod(real x, real y)
{
    real a = fabs(x), b = fabs(y);
    real quotient = a < b ? 0 : __builtin_elementwise_roundeven(a * near_inverse(b));
    if (!(quotient < (word)1 << (FRACTION_BITS - 3) && b > 0x1p-100f && b < 0x1p100f))
        return RARE(fmod)(x, y);
    real rest = FMA(-quotient, b, a);
    return WITH_SIGN(rest < 0 ? rest + b : rest, x);
}
