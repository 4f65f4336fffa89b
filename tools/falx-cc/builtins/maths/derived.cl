/* Functions of one precision that build on those of elementary.cl, or on a target's own. */

/* Short enough for the product of two to be exact. */
OWN real upper_half(real x)
{
    return AS_REAL(AS_WORD(x) & (word)-1 << (FRACTION_BITS / 2 + 1));
}

/* The series is that of (a + ERFC_CENTRE) e^(a^2) erfc(a), which is nearly constant. */
OWN real erfc_of_size(real a)
{
    a = a > ERFC_MOST ? ERFC_MOST : a;
    real inverse = inverse_of(a + ERFC_CENTRE), high = upper_half(a);
    return inverse * SERIES(real, (a - ERFC_CENTRE) * inverse, ERFC_SERIES) *
           exp_of_sum(-high * high, (high - a) * (high + a));
}

OVERLOAD real own_erfc(real x)
{
    real tail = erfc_of_size(fabs(x));
    return x < 0 ? 2 - tail : tail;
}

/* (e^a + sign e^-a) / 2. A large power has e^16 set aside, as it overflows before its half does. */
OWN real mean_of_powers(real a, real sign)
{
    bool is_large = a > 32;
    real power = own_exp(is_large ? a - 16 : a);
    return power * (is_large ? (real)4443055.260253936 : (real)0.5) + sign / 2 * inverse_of(power);
}

OVERLOAD real own_cosh(real x)
{
    return mean_of_powers(fabs(x), 1);
}

OVERLOAD real own_sinh(real x)
{
    real a = fabs(x), near = a * (a * a) * SERIES(real, a * a, SINH_SERIES) + a;
    return __builtin_elementwise_copysign(a < (real)1.5 ? near : mean_of_powers(a, -1), x);
}

/* Of a slope from 0 to 1, or if `is_steep` of its inverse. */
OWN real angle_of(real slope, bool is_steep)
{
    real z = slope * slope, flat = slope * z * SERIES(real, z, ATAN_SERIES) + slope;
    return is_steep ? (real)M_PI_2 - flat : flat;
}

OVERLOAD real own_atan(real x)
{
    real a = fabs(x);
    return __builtin_elementwise_copysign(angle_of(a > 1 ? inverse_of(a) : a, a > 1), x);
}

OVERLOAD real own_atan2(real y, real x)
{
    real up = fabs(y), across = fabs(x);
    bool is_steep = up > across;
    /* Two zeros or two infinities have no quotient. */
    real slope = up == across ? (real)(up != 0) : (is_steep ? across : up) / (is_steep ? up : across);
    real angle = angle_of(slope, is_steep);
    return __builtin_elementwise_copysign(__builtin_signbit(x) ? (real)M_PI - angle : angle, y);
}
