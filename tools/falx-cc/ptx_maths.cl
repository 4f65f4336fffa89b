/* The commonest float functions for NVIDIA's GPUs, which have instructions for 2^x and 1/sqrt(x)
 * and a slow exact division. A program's calls of `name` go to `ptx_name`; in here they stay
 * libclc's. Each series is a Chebyshev interpolant. */
#include "series.cl"
#include "vector_forms.cl"

#define INSTRUCTION(name, intrinsic)                                                               \
    __attribute__((const)) float rough_##name(float) __asm__("llvm.nvvm." intrinsic)
INSTRUCTION(exp2, "ex2.approx.f32");
INSTRUCTION(normal_exp2, "ex2.approx.ftz.f32");
INSTRUCTION(log2, "lg2.approx.f");
INSTRUCTION(rsqrt, "rsqrt.approx.f");
INSTRUCTION(sqrt, "sqrt.approx.f");
INSTRUCTION(normal_recip, "rcp.approx.ftz.f");

#define FUNCTION(name, value)                                                                      \
    MENDED float ptx_##name(float x)                                                               \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    BY_PARTS(OF_ONE, float, ptx_##name)

/* Adding this rounds to a whole number, which is then in the sum's lowest bits. */
#define ROUNDER 0x1.8p23f

/* 2^(x (high + low)). Beyond the exponents of normal floats, the rest grows instead. */
static MENDED float power_of_two(float x, float high, float low)
{
    float power = __builtin_fminf(__builtin_fmaxf(x * high, -126), 127);
    float rounded = power + (ROUNDER + 127), n = rounded - (ROUNDER + 127);
    float rest = __builtin_fmaf(x, low, __builtin_fmaf(x, high, -n));
    return rough_normal_exp2(rest) * as_float(as_uint(rounded) << 23);
}

/* n of_two + log(m) of_e, where x is m 2^n and m is within a factor of the root of 2 of 1. */
static MENDED float logarithm(float x, float of_two, float of_e)
{
    bool is_denormal = x < FLT_MIN;
    int bits = as_int(is_denormal ? x * 0x1p23f : x);
    int power = (bits - as_int(M_SQRT1_2_F)) & 0xff800000;
    float f = as_float(bits - power) - 1, n = power * 0x1p-23f + (is_denormal ? -23 : 0);
    float series = SERIES(float, f, -0.0767364129f, 0.127226725f, -0.13127555f, 0.142048553f,
                          -0.166266456f, 0.200012341f, -0.250007808f, 0.333333313f, -0.49999997f);
    float result = n * of_two + (f * series * f + f) * of_e;
    return x > 0 && x < INFINITY ? result : rough_log2(x);
}

#define MOST_ANGLE 1e5f

/* The sine of x + shift * pi. */
static MENDED float shifted_sine(float x, float shift)
{
    float rounded = __builtin_fmaf(x, M_1_PI_F, shift) + ROUNDER, n = rounded - ROUNDER - shift;
    float r = __builtin_fmaf(n, -0x1.921fb6p+1f, x);
    r = __builtin_fmaf(n, 0x1.ee59dap-49f, __builtin_fmaf(n, 0x1.777a5cp-24f, r));
    float z = r * r, size = r * z * SERIES(float, z, FLOAT_SIN_SERIES) + r;
    return as_float(as_uint(size) ^ as_uint(rounded) << 31);
}

static MENDED float hyperbolic_tangent(float a)
{
    float z = a * a, far = 1 - 2 * rough_normal_recip(rough_normal_exp2(a * (2 * M_LOG2E_F)) + 1);
    float near = SERIES(float, z, -0.00626911968f, 0.0211109594f, -0.0538739488f, 0.133329153f,
                        -0.333333313f);
    return a < 0.6f ? a * z * near + a : far;
}

FUNCTION(exp, power_of_two(x, 0x1.715476p+0f, 0x1.4ae0cp-26f))
FUNCTION(exp2, rough_exp2(x))
FUNCTION(exp10, power_of_two(x, 0x1.a934fp+1f, 0x1.2f346ep-24f))
FUNCTION(log, logarithm(x, M_LN2_F, 1))
FUNCTION(log2, logarithm(x, 1, M_LOG2E_F))
FUNCTION(log10, logarithm(x, (float)(M_LN2 * M_LOG10E), M_LOG10E_F))
FUNCTION(sin, x == 0 ? x : __builtin_fabsf(x) < MOST_ANGLE ? shifted_sine(x, 0) : sin(x))
FUNCTION(cos, __builtin_fabsf(x) < MOST_ANGLE ? shifted_sine(x, 0.5f) : cos(x))
FUNCTION(tanh, __builtin_copysignf(hyperbolic_tangent(__builtin_fabsf(x)), x))
FUNCTION(rsqrt, rough_rsqrt(x))
FUNCTION(native_rsqrt, rough_rsqrt(x))
FUNCTION(native_sqrt, rough_sqrt(x))
FUNCTION(native_recip, rough_normal_recip(x))

MENDED float ptx_native_divide(float x, float y)
{
    return x * rough_normal_recip(y);
}
BY_PARTS(OF_TWO, float, ptx_native_divide)

MENDED float ptx_sincos(float x, private float *cosine)
{
    *cosine = ptx_cos(x);
    return ptx_sin(x);
}
