/* The CPU's maths functions, which must do well in vectors. Rare arguments go to the C library. */
#include "builtins/requests.h"
#include "ir/placeholders.h"

__attribute__((const)) int fuses(void) __asm__(CC_FUSES);
#define TAKES_LONG_ANGLES fuses()
#define LIKES_BRANCHES 0
#include "builtins/maths/parts.cl"

#define RARE(name) libm_##name
#define LIBM(name, COUNT)                                                                          \
    __attribute__((overloadable, const)) float libm_##name(COUNT(float))                           \
        __asm__(CC_LIBM #name "f");                                                                \
    __attribute__((overloadable, const)) double libm_##name(COUNT(double))                         \
        __asm__(CC_LIBM #name)
#define TWO(type) type, type
#define ONE(type) type
LIBM(log, ONE);
LIBM(log2, ONE);
LIBM(log10, ONE);
LIBM(sin, ONE);
LIBM(cos, ONE);
LIBM(pow, TWO);
LIBM(fmod, TWO);

OWN float inverse_of(float x)
{
    return 1 / x;
}

OWN double inverse_of(double x)
{
    return 1 / x;
}

#include "builtins/maths/floats.cl"

#include "builtins/maths/elementary.cl"

#include "builtins/maths/derived.cl"

#include "builtins/maths/cpu_derived.cl"

#include "builtins/maths/vectors.cl"

#include "builtins/maths/doubles.cl"

#include "builtins/maths/elementary.cl"

#include "builtins/maths/derived.cl"

#include "builtins/maths/cpu_derived.cl"

#include "builtins/maths/vectors.cl"

#include "builtins/maths/double_pow.cl"

#define POW_LOG_SERIES                                                                             \
    0.3407329932424559, 0.41167268734376855, 0.5770835830070087, 0.9617966733682309,               \
        2.885390081790048

OVERLOAD float own_pow(float x, float y)
{
    if (y == 2)
        return x * x;
    if (!(fabs(x) < INFINITY) | !(fabs(y) < INFINITY))
        return RARE(pow)(x, y);
    double n, f = split_power((double)fabs(x), &n), s = f / (2 + f);
    double logarithm = x == 0 ? -1e100 : s * SERIES(double, s * s, POW_LOG_SERIES) + n;
    double power = within(y * logarithm, -153.0, 129.0);
    float rounded = (float)power + 0x1.8p23f;
    return with_sign_of_power(scaled_exp((float)((power - (rounded - 0x1.8p23f)) * M_LN2), rounded),
                              x, y);
}

/* In doubles, a quotient of up to 28 bits and its product are exact. */
OVERLOAD float own_fmod(float x, float y)
{
    double quotient = __builtin_elementwise_trunc((double)x / y);
    if (!(fabs(quotient) < 0x1p28) | !(fabs(y) < INFINITY))
        return RARE(fmod)(x, y);
    return __builtin_elementwise_copysign((float)(x - quotient * y), x);
}
BY_PARTS(OF_TWO, float, own_fmod)
BY_PARTS(OF_TWO, float, own_pow)

#define ROUGH_FORMS(name)                                                                          \
    OF_FLOAT(native_##name, own_##name(x)) OF_FLOAT(half_##name, own_##name(x))
ROUGH_FORMS(exp)
ROUGH_FORMS(exp2)
ROUGH_FORMS(exp10)
ROUGH_FORMS(log)
ROUGH_FORMS(log2)
ROUGH_FORMS(log10)
ROUGH_FORMS(sin)
ROUGH_FORMS(cos)
ROUGH_FORMS(tan)

OVERLOAD float own_native_powr(float x, float y)
{
    return own_exp2(y * own_log2(x));
}
BY_PARTS(OF_TWO, float, own_native_powr)

/* LLVM's goes through a double, which a library call narrows. A float holds the product, and a sum
 * that is rounded to an odd float can be rounded again without harm. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
OVERLOAD half own_fma(half x, half y, half z)
{
    float product = (float)x * y, sum = product + z, of_z = sum - product;
    float lost = (product - (sum - of_z)) + (z - of_z);
    int towards_zero = (as_int(lost) ^ as_int(sum)) >> 31;
    return fabs(lost) > 0 ? as_float((as_int(sum) + towards_zero) | 1) : sum;
}
#define OF_THREE(vector, name, first, rest)                                                        \
    OVERLOAD vector name(vector x, vector y, vector z)                                             \
    {                                                                                              \
        return (vector)(name(x.first, y.first, z.first), name(x.rest, y.rest, z.rest));            \
    }
BY_PARTS(OF_THREE, half, own_fma)
