/* What is particular to floats. */
#define ASIN_SERIES 0.0421625003f, 0.0241787955f, 0.0454714522f, 0.0749527663f, 0.166667536f
#define QUARTER_SIN_SERIES -0.000195083703f, 0.00833210908f, -0.166666538f
#define QUARTER_COS_SERIES 2.44306648e-05f, -0.00138873013f, 0.0416666456f, -0.5f
#define SINPI_SERIES 0.0777100548f, -0.598318577f, 2.55008197f, -5.1677103f, -1.0088187e-07f
#define ERF_POWER_SERIES -4.02331898e-05f, 0.000377396093f, -0.00124130724f, -0.000220357775f,     \
    0.0193321314f, -0.10281799f, -0.636615992f, -1.12837923f
#define LGAMMA_SERIES -0.0859604031f, 0.0809066072f, -0.0303766541f, 0.034726385f,                 \
    -0.0615384765f, 0.0608686432f, -0.0785610676f, 0.078606464f, -0.123857178f, 0.122558191f,      \
    -0.350809246f, 0.346573591f
#define GAMMA_SERIES 0.00097693596f, -0.00372753525f, 0.00225736527f, 0.128570959f, 1.55228686f
#define EXPM1_SERIES 0.00139385229f, 0.00836745836f, 0.0416664369f, 0.16666536f, 0.5f
#define LOG1P_SERIES -0.0452224389f, 0.104879007f, -0.131741509f, 0.14478986f, -0.166460007f,      \
    0.199906126f, -0.250001252f, 0.333334565f, -0.5f
#define TAN_SERIES 0.00965276174f, 0.00266139884f, 0.024721574f, 0.0533274636f, 0.133398503f,      \
    0.333331138f
#define MOST_QUARTER_ANGLE 1e5f
#define QUARTER_TURN_PARTS 0x1.921fb6p+0f, -0x1.777a5cp-25f, -0x1.ee59dap-50f
#define MOST_EXPM1 87
#define MOST_ERF 4

/* 2^(x (high + low)). Beyond the exponents of normal floats, the rest grows instead. */
OWN float power_of_two(float x, float high, float low)
{
    float share = rough_saturate(x * (high / 253) + 126.0f / 253);
    float rounded = share * 253 + (ROUNDER + 1), n = rounded - (ROUNDER + 127);
    float rest = __builtin_fmaf(x, low, __builtin_fmaf(x, high, -n));
    return rough_normal_exp2(rest) * as_float(as_uint(rounded) << 23);
}

/* Gives f, where a positive x is (1 + f) 2^n and 1 + f is within a factor of the root of 2 of 1. */
OWN float split_power(float x, float *n)
{
    bool is_denormal = x < FLT_MIN;
    int bits = as_int(is_denormal ? x * 0x1p23f : x);
    int power = (bits - as_int(M_SQRT1_2_F)) & 0xff800000;
    *n = power * 0x1p-23f + (is_denormal ? -23 : 0);
    return as_float(bits - power) - 1;
}

/* log(1 + f) is f + f times this. */
OWN float log_excess(float f)
{
    return f * SERIES(float, f, -0.0767364129f, 0.127226725f, -0.13127555f, 0.142048553f,
                          -0.166266456f, 0.200012341f, -0.250007808f, 0.333333313f, -0.49999997f);
}

OWN float log_of_fraction(float x, float *n)
{
    float f = split_power(x, n);
    return log_excess(f) * f + f;
}

OWN float logarithm(float x, float of_two, float of_e)
{
    float n, near = log_of_fraction(x, &n), result = n * of_two + near * of_e;
    /* Infinity and NaN stay, and a negative number gives NaN. */
    result = as_uint(x) < as_uint(INFINITY) ? result : __builtin_fmaf(x, INFINITY, INFINITY);
    return x == 0 ? -INFINITY : result;
}

/* The sine of x + shift * pi. */
OWN float shifted_sine(float x, float shift)
{
    float rounded = __builtin_fmaf(x, M_1_PI_F, shift) + ROUNDER, n = rounded - ROUNDER - shift;
    float r = __builtin_fmaf(n, -0x1.921fb6p+1f, x);
    r = __builtin_fmaf(n, 0x1.ee59dap-49f, __builtin_fmaf(n, 0x1.777a5cp-24f, r));
    float z = r * r, size = r * z * SERIES(float, z, SIN_SERIES) + r;
    return as_float(as_uint(size) ^ as_uint(rounded) << 31);
}

OVERLOAD float own_exp(float x)
{
    return power_of_two(x, 0x1.715476p+0f, 0x1.4ae0cp-26f);
}

OVERLOAD float own_exp2(float x)
{
    return rough_exp2(x);
}

OVERLOAD float own_exp10(float x)
{
    return power_of_two(x, 0x1.a934fp+1f, 0x1.2f346ep-24f);
}

OVERLOAD float own_log(float x)
{
    return logarithm(x, M_LN2_F, 1);
}

OVERLOAD float own_log2(float x)
{
    return logarithm(x, 1, M_LOG2E_F);
}

OVERLOAD float own_log10(float x)
{
    return logarithm(x, (float)(M_LN2 * M_LOG10E), M_LOG10E_F);
}

OVERLOAD float own_sin(float x)
{
    return x == 0 ? x : fabs(x) < MOST_QUARTER_ANGLE ? shifted_sine(x, 0) : sin(x);
}

OVERLOAD float own_cos(float x)
{
    return fabs(x) < 0x1p-12f ? 1 : fabs(x) < MOST_QUARTER_ANGLE ? shifted_sine(x, 0.5f) : cos(x);
}

OWN float exp_of_sum(float high, float low)
{
    return own_exp(high) * rough_normal_exp2(low * M_LOG2E_F);
}

OWN float inverse_of(float x)
{
    return rough_normal_recip(x);
}

OWN float near_inverse(float x)
{
    return rough_normal_recip(x);
}

OWN float near_root(float x)
{
    return rough_normal_sqrt(x);
}

OWN float nearer_root(float x)
{
    float inverse = rough_normal_rsqrt(x + FLT_MIN), root = x * inverse;
    return FMA(FMA(-root, root, x), inverse / 2, root);
}

/* Of 1 + f, for f from -1/4 to 1/2. */
OWN float log_of_one_plus(float f)
{
    return f * SERIES(float, f, LOG1P_SERIES) * f + f;
}

OWN float2 long_logarithm(float x)
{
    float n, f = split_power(x, &n), rough = n * LN2_HIGH + f;
    float low = (n * LN2_HIGH - rough + f) + (log_excess(f) * f + n * LN2_LOW), high = rough + low;
    return (float2)(high, rough - high + low);
}

OWN float tangent_in_quarter(float r, bool is_odd)
{
    float z = r * r, slope = r * z * SERIES(float, z, TAN_SERIES) + r;
    return is_odd ? -rough_normal_recip(slope) : slope;
}

OVERLOAD float own_tanh(float x)
{
    float a = fabs(x), z = x * x;
    float far = 1 - 2 * rough_normal_recip(rough_normal_exp2(a * (2 * M_LOG2E_F)) + 1);
    return a < 0.6f ? x * (z * SERIES(float, z, TANH_SERIES) + 1) : WITH_SIGN(far, x);
}

/* One of Newton's steps, from the inverse root. */
OVERLOAD float own_cbrt(float x)
{
    float inverse = rough_normal_exp2(rough_log2(fabs(x)) * (-1.0f / 3));
    float root = x * inverse * inverse;
    return x + x == x ? x : FMA(root, FMA(-fabs(root), inverse, 1.0f) * (2.0f / 3), root);
}

/* y n is exact in two parts. The fraction's share is not, so it must stay small. */
OVERLOAD float own_pow(float x, float y)
{
    if (y == 2)
        return x * x;
    float n, share = y * (log_of_fraction(x, &n) * M_LOG2E_F), high = y * n;
    if (!(x > 0 && x < INFINITY && fabs(share) < 2.5f && fabs(high) < 120))
        return pow(x, y);
    float rounded = high + (ROUNDER + 127), whole = rounded - (ROUNDER + 127);
    return rough_normal_exp2(__builtin_fmaf(y, n, -whole) + share) * as_float(as_uint(rounded) << 23);
}
BY_PARTS(OF_TWO, float, own_pow)

/* Only where the rough quotient is the nearest whole number for certain. */
OVERLOAD float own_remquo(float x, float y, private int *quotient)
{
    float a = fabs(x), b = fabs(y), rough = a * rough_normal_recip(b), rounded = rough + ROUNDER;
    float rest = FMA(ROUNDER - rounded, b, a);
    if (!(rough < 0x1p20f && b > 0x1p-100f && b < 0x1p100f && 2 * fabs(rest) < b))
        return (float)RARE(remquo)((double)x, (double)y, quotient);
    int lowest = as_int(rounded) & 0x7f;
    *quotient = (as_int(x) ^ as_int(y)) < 0 ? -lowest : lowest;
    return as_float(as_uint(rest) ^ (as_uint(x) & 1U << 31));
}

OVERLOAD float own_remainder(float x, float y)
{
    int unused;
    return own_remquo(x, y, &unused);
}
BY_PARTS(OF_TWO, float, own_remainder)

OF_FLOAT(native_rsqrt, rough_rsqrt(x))
OF_FLOAT(native_sqrt, rough_sqrt(x))
OF_FLOAT(native_recip, rough_normal_recip(x))

OVERLOAD float own_native_divide(float x, float y)
{
    return x * rough_normal_recip(y);
}
BY_PARTS(OF_TWO, float, own_native_divide)
