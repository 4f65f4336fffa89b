/* The maths functions for NVIDIA's GPUs. These have instructions for 2^x and 1/sqrt(x) of floats, a
 * slow exact division, and often slow doubles. Rare arguments go to libclc. */
#include "builtins/maths/parts.cl"

#include "builtins/maths/floats.cl"

#define RARE(name) name

#define INSTRUCTION(name, intrinsic)                                                               \
    __attribute__((const)) float rough_##name(float) __asm__("llvm.nvvm." intrinsic)
INSTRUCTION(exp2, "ex2.approx.f32");
INSTRUCTION(normal_exp2, "ex2.approx.ftz.f32");
INSTRUCTION(rsqrt, "rsqrt.approx.f");
INSTRUCTION(sqrt, "sqrt.approx.f");
INSTRUCTION(normal_recip, "rcp.approx.ftz.f");

/* 2^(x (high + low)). Beyond the exponents of normal floats, the rest grows instead. */
OWN float power_of_two(float x, float high, float low)
{
    float power = __builtin_fminf(__builtin_fmaxf(x * high, -126), 127);
    float rounded = power + (ROUNDER + 127), n = rounded - (ROUNDER + 127);
    float rest = __builtin_fmaf(x, low, __builtin_fmaf(x, high, -n));
    return rough_normal_exp2(rest) * as_float(as_uint(rounded) << 23);
}

/* Gives log(m), where a positive x is m 2^n and m is within a factor of the root of 2 of 1. */
OWN float log_of_fraction(float x, float *n)
{
    bool is_denormal = x < FLT_MIN;
    int bits = as_int(is_denormal ? x * 0x1p23f : x);
    int power = (bits - as_int(M_SQRT1_2_F)) & 0xff800000;
    float f = as_float(bits - power) - 1;
    *n = power * 0x1p-23f + (is_denormal ? -23 : 0);
    float series = SERIES(float, f, -0.0767364129f, 0.127226725f, -0.13127555f, 0.142048553f,
                          -0.166266456f, 0.200012341f, -0.250007808f, 0.333333313f, -0.49999997f);
    return f * series * f + f;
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

#define MOST_FLOAT_ANGLE 1e5f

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
    return x == 0 ? x : fabs(x) < MOST_FLOAT_ANGLE ? shifted_sine(x, 0) : sin(x);
}

OVERLOAD float own_cos(float x)
{
    return fabs(x) < 0x1p-12f ? 1 : fabs(x) < MOST_FLOAT_ANGLE ? shifted_sine(x, 0.5f) : cos(x);
}

OWN float exp_of_sum(float high, float low)
{
    return own_exp(high) * rough_normal_exp2(low * M_LOG2E_F);
}

OWN float inverse_of(float x)
{
    return rough_normal_recip(x);
}

#include "builtins/maths/derived.cl"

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

#include "builtins/maths/doubles.cl"

/* Below `most`, the rounded quotient is the whole part or one more, and what it leaves is exact. */
#define REMAINDER(type, rough_quotient, most)                                                      \
    OVERLOAD type own_fmod(type x, type y)                                                         \
    {                                                                                              \
        type a = fabs(x), b = fabs(y);                                                             \
        type quotient = a < b ? 0 : __builtin_elementwise_roundeven(rough_quotient);               \
        if (!(quotient < most && b > 0x1p-100f && b < 0x1p100f))                                   \
            return fmod(x, y);                                                                     \
        type rest = __builtin_elementwise_fma(-quotient, b, a);                                    \
        return __builtin_elementwise_copysign(rest < 0 ? rest + b : rest, x);                      \
    }                                                                                              \
    BY_PARTS(OF_TWO, type, own_fmod)
REMAINDER(float, a * rough_normal_recip(b), 0x1p20f)
REMAINDER(double, a / b, 0x1p50)

OF_FLOAT(rsqrt, rough_rsqrt(x))
OF_FLOAT(native_rsqrt, rough_rsqrt(x))
OF_FLOAT(native_sqrt, rough_sqrt(x))
OF_FLOAT(native_recip, rough_normal_recip(x))

OVERLOAD float own_native_divide(float x, float y)
{
    return x * rough_normal_recip(y);
}
BY_PARTS(OF_TWO, float, own_native_divide)
