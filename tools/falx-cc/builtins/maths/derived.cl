/* Functions of one precision that build on those of elementary.cl, or on a target's own. */

/* Short enough for the product of two to be exact. */
OWN real upper_half(real x)
{
    return AS_REAL(AS_WORD(x) & (word)-1 << (FRACTION_BITS / 2 + 1));
}

OVERLOAD real own_sincos(real x, private real *cosine)
{
    *cosine = own_cos(x);
    return own_sin(x);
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

/* The bound keeps the tail from being a slow denormal where it no longer counts. */
OVERLOAD real own_erf(real x)
{
    real a = fabs(x), far = 1 - erfc_of_size(a > 6 ? 6 : a);
    return a < (real)0.5 ? x * SERIES(real, x * x, ERF_SERIES) : __builtin_elementwise_copysign(far, x);
}

OVERLOAD real own_tan(real x)
{
    return own_sin(x) / own_cos(x);
}

OVERLOAD real own_tanh(real x)
{
    real a = fabs(x), far = 1 - 2 * inverse_of(own_exp(2 * (a > 20 ? 20 : a)) + 1);
    real near = a * (a * a) * SERIES(real, a * a, TANH_SERIES) + a;
    return __builtin_elementwise_copysign(a < (real)0.6 ? near : far, x);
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

/* The second term puts back what rounding the sum lost. */
OVERLOAD real own_log1p(real x)
{
    real sum = 1 + x, lost = (x - (sum - 1)) * inverse_of(sum);
    return sum == 1 ? x : own_log(sum) + (sum > 0 && sum < INFINITY ? lost : 0);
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

#define VECTOR_FORMS(FORM, type, name) BY_PARTS(FORM, type, own_##name)
VECTOR_FORMS(OF_ONE, real, exp)
VECTOR_FORMS(OF_ONE, real, exp2)
VECTOR_FORMS(OF_ONE, real, exp10)
VECTOR_FORMS(OF_ONE, real, log)
VECTOR_FORMS(OF_ONE, real, log2)
VECTOR_FORMS(OF_ONE, real, log10)
VECTOR_FORMS(OF_ONE, real, sin)
VECTOR_FORMS(OF_ONE, real, cos)
VECTOR_FORMS(OF_ONE, real, tan)
VECTOR_FORMS(OF_ONE, real, log1p)
VECTOR_FORMS(OF_ONE, real, sinh)
VECTOR_FORMS(OF_ONE, real, cosh)
VECTOR_FORMS(OF_ONE, real, tanh)
VECTOR_FORMS(OF_ONE, real, atan)
VECTOR_FORMS(OF_ONE, real, erf)
VECTOR_FORMS(OF_ONE, real, erfc)
VECTOR_FORMS(OF_TWO, real, atan2)
