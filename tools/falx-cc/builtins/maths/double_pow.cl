/* The power of doubles, which every target shares. */

/* In two parts, of which the first is an upper half. */
OWN double2 long_logarithm(double x)
{
    double n, f = split_power(x, &n), sum = 2 + f, s = f / sum, z = s * s;
    double s_high = upper_half(s), sum_high = upper_half(sum);
    double s_low = (f - s_high * sum_high - s_high * (f - (sum_high - 2))) / sum;
    double high = n * LN2_HIGH + 2 * s_high;
    double low = (n * LN2_HIGH - high) + 2 * s_high +
                 (2 * s_low + n * LN2_LOW + s * z * SERIES(double, z, LOG_SERIES));
    double upper = upper_half(high + low);
    return (double2)(upper, (high - upper) + low);
}

/* The logarithm's error grows with the result's exponent, and stays in bounds up to this one. */
#define MOST_EXPONENT 128

OVERLOAD double own_pow(double x, double y)
{
    if (y == 2)
        return x * x;
    double2 logarithm = long_logarithm(fabs(x));
    double y_high = upper_half(y), high = y_high * logarithm.x;
    if (!is_positive_normal(fabs(x)) | !(fabs(high) < MOST_EXPONENT))
        return RARE(pow)(x, y);
    return with_sign_of_power(exp_of_sum(high, (y - y_high) * logarithm.x + y * logarithm.y), x, y);
}

BY_PARTS(OF_TWO, double, own_pow)
