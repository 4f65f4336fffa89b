/* The CPU's functions of one precision that have other forms on a GPU. */

OVERLOAD real own_sincos(real x, private real *cosine)
{
    *cosine = own_cos(x);
    return own_sin(x);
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

/* The second term puts back what rounding the sum lost. */
OVERLOAD real own_log1p(real x)
{
    real sum = 1 + x, lost = (x - (sum - 1)) * inverse_of(sum);
    return sum == 1 ? x : own_log(sum) + (sum > 0 && sum < INFINITY ? lost : 0);
}
