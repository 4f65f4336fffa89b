/* What is particular to doubles. */

OVERLOAD double own_tanh(double x)
{
    double a = fabs(x), excess = ordinary_expm1(a > 20 ? 40 : 2 * a);
    return WITH_SIGN(excess * near_inverse(excess + 2), x);
}

/* Two steps from a float's inverse root of x / 8^n, of which the second corrects the root itself. */
OVERLOAD double own_cbrt(double x)
{
    uint2 halves = as_uint2(fabs(x));
    uint exponent = halves.y >> 20;
    if (exponent - 1 >= 2 * BIAS)
        return RARE(cbrt)(x);
    uint shift = (exponent / 3 - BIAS / 3) << 20;
    double m = as_double((uint2)(halves.x, halves.y - 3 * shift));
    double inverse = rough_normal_exp2(rough_log2((float)m) * (-1.0f / 3));
    double square = inverse * inverse, root = m * square, error = FMA(-root, inverse, 1.0);
    root = FMA(root, error * (2.0 / 3), root);
    root = FMA(FMA(-root * root, root, m), square * (1.0 / 3), root);
    halves = as_uint2(root);
    return WITH_SIGN(as_double((uint2)(halves.x, halves.y + shift)), x);
}
