/* maths.cl with the functions for NVIDIA's GPUs, to be run on the CPU. The GPU's instructions are
 * stand-ins that err by about as much as its manual allows: this tests the formulas, not the GPU. */
#define STAND_IN static __attribute__((overloadable))

/* Off by up to `ulps`, as its argument's bits decide. Exact results stay so. */
STAND_IN float disturbed(double exact, float x, float ulps)
{
    float share = (int)(as_uint(x) * 2654435761U) * 0x1p-31f;
    return (float)exact == exact ? exact : exact * (1 + share * ulps * 0x1p-24);
}

STAND_IN float flushed(float x)
{
    return fabs(x) < FLT_MIN ? 0 * x : x;
}

STAND_IN double upper_word(double x)
{
    return as_double(as_ulong(fabs(x) < DBL_MIN ? 0 * x : x) >> 32 << 32);
}

#define MODEL_float_saturate clamp(x == x ? x : 0, 0.0f, 1.0f)
#define MODEL_float_exp2 disturbed(exp2((double)x), x, 1.5f)
#define MODEL_float_normal_exp2 flushed(MODEL_float_exp2)
#define MODEL_float_log2 disturbed(log2((double)x), x, 3)
#define MODEL_float_sqrt disturbed(sqrt((double)x), x, 1)
#define MODEL_float_normal_sqrt disturbed(sqrt((double)flushed(x)), x, 1)
#define MODEL_float_normal_recip flushed(disturbed(1.0 / flushed(x), x, 0.5f))
#define MODEL_float_normal_rsqrt disturbed(1 / sqrt((double)flushed(x)), x, 1.5f)
#define MODEL_float_rsqrt disturbed(1 / sqrt((double)x), x, 1.4f)
#define MODEL_double_normal_recip upper_word(1 / upper_word(x))
#define MODEL_double_normal_rsqrt upper_word(1 / sqrt(upper_word(x)))
#define MODEL_double_rsqrt (1 / sqrt(x))
#define INSTRUCTION(type, name, intrinsic)                                                         \
    STAND_IN type rough_##name(type x)                                                             \
    {                                                                                              \
        return MODEL_##type##_##name;                                                              \
    }
#include "builtins/maths/ptx.cl"

/* These have no vector forms of their own. */
#define BY_HALVES(type, name, params, args, ...)                                                   \
    STAND_IN type##2 own_##name params                                                             \
    {                                                                                              \
        return (type##2)(own_##name args, own_##name __VA_ARGS__);                                 \
    }
#define WITHOUT_VECTORS(type)                                                                      \
    BY_HALVES(type, sincos, (type##2 x, type##2 *to), (x.x, (type *)to), (x.y, (type *)to + 1))    \
    BY_HALVES(type, frexp, (type##2 x, int2 *to), (x.x, (int *)to), (x.y, (int *)to + 1))          \
    BY_HALVES(type, ldexp, (type##2 x, int2 n), (x.x, n.x), (x.y, n.y))                            \
    STAND_IN int2 own_ilogb(type##2 x)                                                             \
    {                                                                                              \
        return (int2)(own_ilogb(x.x), own_ilogb(x.y));                                             \
    }
WITHOUT_VECTORS(float)
WITHOUT_VECTORS(double)

#undef real
#define acos(...) own_acos(__VA_ARGS__)
#define acosh(...) own_acosh(__VA_ARGS__)
#define asin(...) own_asin(__VA_ARGS__)
#define asinh(...) own_asinh(__VA_ARGS__)
#define atan(...) own_atan(__VA_ARGS__)
#define atan2(...) own_atan2(__VA_ARGS__)
#define atanh(...) own_atanh(__VA_ARGS__)
#define cbrt(...) own_cbrt(__VA_ARGS__)
#define cos(...) own_cos(__VA_ARGS__)
#define cosh(...) own_cosh(__VA_ARGS__)
#define cospi(...) own_cospi(__VA_ARGS__)
#define erf(...) own_erf(__VA_ARGS__)
#define erfc(...) own_erfc(__VA_ARGS__)
#define exp(...) own_exp(__VA_ARGS__)
#define exp10(...) own_exp10(__VA_ARGS__)
#define exp2(...) own_exp2(__VA_ARGS__)
#define expm1(...) own_expm1(__VA_ARGS__)
#define fdim(...) own_fdim(__VA_ARGS__)
#define fmod(...) own_fmod(__VA_ARGS__)
#define frexp(...) own_frexp(__VA_ARGS__)
#define hypot(...) own_hypot(__VA_ARGS__)
#define ilogb(...) own_ilogb(__VA_ARGS__)
#define ldexp(...) own_ldexp(__VA_ARGS__)
#define lgamma(...) own_lgamma(__VA_ARGS__)
#define log(...) own_log(__VA_ARGS__)
#define log10(...) own_log10(__VA_ARGS__)
#define log1p(...) own_log1p(__VA_ARGS__)
#define log2(...) own_log2(__VA_ARGS__)
#define logb(...) own_logb(__VA_ARGS__)
#define nextafter(...) own_nextafter(__VA_ARGS__)
#define pow(...) own_pow(__VA_ARGS__)
#define round(...) own_round(__VA_ARGS__)
#define rsqrt(...) own_rsqrt(__VA_ARGS__)
#define sin(...) own_sin(__VA_ARGS__)
#define sincos(...) own_sincos(__VA_ARGS__)
#define sinh(...) own_sinh(__VA_ARGS__)
#define sinpi(...) own_sinpi(__VA_ARGS__)
#define tan(...) own_tan(__VA_ARGS__)
#define tanh(...) own_tanh(__VA_ARGS__)
#define tgamma(...) own_tgamma(__VA_ARGS__)
#include "maths.cl"
