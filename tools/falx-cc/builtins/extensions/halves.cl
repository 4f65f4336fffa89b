/* cl_khr_fp16. A half is exact as a float, and a float's function is so much closer than a half's
 * must be that rounding its result will do. fma is in fixes/libclc.cl and maths/cpu.cl. */
#include "builtins/vector_forms.cl"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* A truth is the int 1, or in a vector a short with every bit set. */
#define CASTS(n, unused)                                                                           \
    typedef short##n truth##n;                                                                     \
    GIVES(static float##n, wide(half##n x), __builtin_convertvector(x, float##n))                  \
    GIVES(static half##n, narrow(float##n x), __builtin_convertvector(x, half##n))                 \
    GIVES(static half##n, narrow(double##n x), __builtin_convertvector(x, half##n))                \
    GIVES(static short##n, narrow(int##n x), __builtin_convertvector(x, short##n))
typedef int truth;
GIVES(static float, wide(half x), x)
GIVES(static half, narrow(float x), x)
GIVES(static half, narrow(double x), x)
GIVES(static int, narrow(int x), x)
WIDTHS(CASTS, )
#define WIDE falx_wide
#define NARROW falx_narrow

#define ONE(n, name) GIVES(half##n, name(half##n x), NARROW(name(WIDE(x))))
#define TWO(n, name) GIVES(half##n, name(half##n x, half##n y), NARROW(name(WIDE(x), WIDE(y))))
#define THREE(n, name)                                                                             \
    GIVES(half##n, name(half##n x, half##n y, half##n z), NARROW(name(WIDE(x), WIDE(y), WIDE(z))))
#define WITH_INT(n, name) GIVES(half##n, name(half##n x, int##n k), NARROW(name(WIDE(x), k)))
#define WITH_SCALAR(n, name) GIVES(half##n, name(half##n x, half y), falx_##name(x, (half##n)y))
#define TEST(n, name) GIVES(truth##n, name(half##n x), NARROW(name(WIDE(x))))
#define COMPARISON(n, name)                                                                        \
    GIVES(truth##n, name(half##n x, half##n y), NARROW(name(WIDE(x), WIDE(y))))

#define MATHS(n, unused)                                                                           \
    ONE(n, acos) ONE(n, acosh) ONE(n, acospi) ONE(n, asin) ONE(n, asinh) ONE(n, asinpi)            \
    ONE(n, atan) ONE(n, atanh) ONE(n, atanpi) ONE(n, cbrt) ONE(n, ceil) ONE(n, cos) ONE(n, cosh)   \
    ONE(n, cospi) ONE(n, degrees) ONE(n, erf) ONE(n, erfc) ONE(n, exp) ONE(n, exp10) ONE(n, exp2)  \
    ONE(n, expm1) ONE(n, floor) ONE(n, lgamma) ONE(n, log) ONE(n, log10) ONE(n, log1p)             \
    ONE(n, log2) ONE(n, logb) ONE(n, radians) ONE(n, rint) ONE(n, round) ONE(n, rsqrt)             \
    ONE(n, sign) ONE(n, sin) ONE(n, sinh) ONE(n, sinpi) ONE(n, sqrt) ONE(n, tan) ONE(n, tanh)      \
    ONE(n, tanpi) ONE(n, tgamma) ONE(n, trunc)                                                     \
    TWO(n, atan2) TWO(n, atan2pi) TWO(n, fdim) TWO(n, fmax) TWO(n, fmin) TWO(n, fmod)              \
    TWO(n, hypot) TWO(n, maxmag) TWO(n, minmag) TWO(n, pow) TWO(n, powr) TWO(n, remainder)         \
    TWO(n, step) TWO(n, max) TWO(n, min)                                                           \
    THREE(n, clamp) THREE(n, mix) THREE(n, smoothstep)                                             \
    WITH_INT(n, ldexp) WITH_INT(n, pown) WITH_INT(n, rootn)                                        \
    TEST(n, isfinite) TEST(n, isinf) TEST(n, isnan) TEST(n, signbit)                               \
    COMPARISON(n, isequal) COMPARISON(n, isnotequal) COMPARISON(n, isgreater)                      \
    COMPARISON(n, isgreaterequal) COMPARISON(n, isless) COMPARISON(n, islessequal)                 \
    COMPARISON(n, islessgreater) COMPARISON(n, isordered) COMPARISON(n, isunordered)               \
    GIVES(int##n, ilogb(half##n x), ilogb(WIDE(x)))                                                \
    GIVES(half##n, fabs(half##n x), __builtin_elementwise_abs(x))                                  \
    GIVES(half##n, copysign(half##n x, half##n y), __builtin_elementwise_copysign(x, y))           \
    GIVES(half##n, mad(half##n x, half##n y, half##n z), x * y + z)                                \
    GIVES(half##n, nan(ushort##n code), as_half##n((ushort##n)(code | (ushort)0x7e00)))            \
    GIVES(truth##n, isnormal(half##n x), (falx_fabs(x) >= HALF_MIN) & falx_isfinite(x))            \
    GIVES(half##n, bitselect(half##n x, half##n y, half##n mask),                                  \
          as_half##n(bitselect(as_short##n(x), as_short##n(y), as_short##n(mask))))                \
    SELECT(n, short) SELECT(n, ushort)                                                             \
    WITH_RESULT(n, private) WITH_RESULT(n, local) WITH_RESULT(n, global)
#define SELECT(n, type)                                                                            \
    GIVES(half##n, select(half##n x, half##n y, type##n mask),                                     \
          as_half##n(select(as_short##n(x), as_short##n(y), mask)))

/* Generic pointers have the names of private ones. */
#define SECOND_HALF(n, space, name)                                                                \
    OVERLOAD half##n falx_##name(half##n x, space half##n *second)                                 \
    {                                                                                              \
        float##n wide_second, first = name(WIDE(x), &wide_second);                                 \
        *second = NARROW(wide_second);                                                             \
        return FINISH_##name(NARROW(first));                                                       \
    }
#define FINISH_modf
#define FINISH_sincos
#define FINISH_fract(x) (x == 1 ? x - HALF_EPSILON / 2 : x)
#define WITH_RESULT(n, space)                                                                      \
    SECOND_HALF(n, space, fract) SECOND_HALF(n, space, modf) SECOND_HALF(n, space, sincos)         \
    GIVES(half##n, frexp(half##n x, space int##n *power), NARROW(frexp(WIDE(x), power)))           \
    GIVES(half##n, lgamma_r(half##n x, space int##n *sign), NARROW(lgamma_r(WIDE(x), sign)))       \
    GIVES(half##n, remquo(half##n x, half##n y, space int##n *quotient),                           \
          NARROW(remquo(WIDE(x), WIDE(y), quotient)))

EVERY_SIZE(MATHS, )

OVERLOAD half falx_nextafter(half x, half y)
{
    if (x == y || x != x || y != y)
        return x != x ? x : y;
    if (x == 0)
        return falx_copysign(as_half((short)1), y);
    return as_half((short)(as_short(x) + ((x < y) == (x > 0) ? 1 : -1)));
}
BY_PARTS(OF_TWO, half, falx_nextafter)

#define WITH_SCALARS(n, unused)                                                                    \
    WITH_SCALAR(n, fmax) WITH_SCALAR(n, fmin) WITH_SCALAR(n, max) WITH_SCALAR(n, min)              \
    GIVES(half##n, ldexp(half##n x, int k), falx_ldexp(x, (int##n)k))                              \
    GIVES(half##n, step(half edge, half##n x), falx_step((half##n)edge, x))                        \
    GIVES(half##n, mix(half##n x, half##n y, half z), falx_mix(x, y, (half##n)z))                  \
    GIVES(half##n, clamp(half##n x, half y, half z), falx_clamp(x, (half##n)y, (half##n)z))        \
    GIVES(half##n, smoothstep(half x, half y, half##n z),                                          \
          falx_smoothstep((half##n)x, (half##n)y, z))

WIDTHS(WITH_SCALARS, )

#define GEOMETRY(n)                                                                                \
    ONE(n, normalize)                                                                              \
    GIVES(half, length(half##n x), length(WIDE(x)))                                                \
    GIVES(half, dot(half##n x, half##n y), dot(WIDE(x), WIDE(y)))                                  \
    GIVES(half, distance(half##n x, half##n y), distance(WIDE(x), WIDE(y)))

GEOMETRY()
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)
TWO(3, cross)
TWO(4, cross)

/* ---- What only moves halves is that of shorts ---- */

#define SHUFFLE(n, from)                                                                           \
    GIVES(half##n, shuffle(half##from x, ushort##n mask),                                          \
          as_half##n(shuffle(as_short##from(x), mask)))                                            \
    GIVES(half##n, shuffle2(half##from x, half##from y, ushort##n mask),                           \
          as_half##n(shuffle2(as_short##from(x), as_short##from(y), mask)))
#define SHUFFLES(from) SHUFFLE(2, from) SHUFFLE(4, from) SHUFFLE(8, from) SHUFFLE(16, from)

SHUFFLES(2)
SHUFFLES(4)
SHUFFLES(8)
SHUFFLES(16)

#define LOAD(n, space)                                                                             \
    GIVES(half##n, vload##n(size_t at, const space half *from),                                    \
          as_half##n(vload##n(at, (const space short *)from)))
#define LOAD_AND_STORE(n, space)                                                                   \
    LOAD(n, space)                                                                                 \
    GIVES(void, vstore##n(half##n x, size_t at, space half *to),                                   \
          vstore##n(as_short##n(x), at, (space short *)to))

WIDTHS(LOAD, constant)
WIDTHS(LOAD_AND_STORE, private)
WIDTHS(LOAD_AND_STORE, local)
WIDTHS(LOAD_AND_STORE, global)

#define COPY(n, into, out_of)                                                                      \
    GIVES(event_t, async_work_group_copy(into half##n *to, const out_of half##n *from,             \
                                         size_t count, event_t event),                             \
          async_work_group_copy((into short##n *)to, (const out_of short##n *)from, count, event)) \
    GIVES(event_t, async_work_group_strided_copy(into half##n *to, const out_of half##n *from,     \
                                                 size_t count, size_t stride, event_t event),      \
          async_work_group_strided_copy((into short##n *)to, (const out_of short##n *)from, count, \
                                        stride, event))
#define COPIES(n, unused)                                                                          \
    COPY(n, local, global) COPY(n, global, local)                                                  \
    GIVES(void, prefetch(const global half##n *from, size_t count),                                \
          prefetch((const global short##n *)from, count))

EVERY_SIZE(COPIES, )

/* ---- Conversions ---- */

#define DIRECTED(n, type, rounding)                                                                \
    OVERLOAD half##n falx_convert_half##n##rounding(type##n x)                                     \
    {                                                                                              \
        half##n result;                                                                            \
        vstore_half##n##rounding(x, 0, (half *)&result);                                           \
        return result;                                                                             \
    }
#define FROM_REAL(n, type)                                                                         \
    GIVES(half##n, convert_half##n(type##n x), NARROW(x))                                          \
    GIVES(half##n, convert_half##n##_rte(type##n x), NARROW(x))                                    \
    DIRECTED(n, type, _rtz) DIRECTED(n, type, _rtp) DIRECTED(n, type, _rtn)

EVERY_SIZE(FROM_REAL, float)
EVERY_SIZE(FROM_REAL, double)

/* An integer that is not exact as a float is far beyond the largest half. */
#define INTEGER(n, type, rounding)                                                                 \
    GIVES(half##n, convert_half##n##rounding(type##n x),                                           \
          falx_convert_half##n##rounding(convert_float##n(x)))                                     \
    FROM_HALF(n, type, rounding) FROM_HALF(n, type, _sat##rounding)
#define FROM_HALF(n, type, mode)                                                                   \
    GIVES(type##n, convert_##type##n##mode(half##n x), convert_##type##n##mode(WIDE(x)))
#define CONVERSIONS(n, rounding)                                                                   \
    INTEGER(n, char, rounding) INTEGER(n, uchar, rounding) INTEGER(n, short, rounding)             \
    INTEGER(n, ushort, rounding) INTEGER(n, int, rounding) INTEGER(n, uint, rounding)              \
    INTEGER(n, long, rounding) INTEGER(n, ulong, rounding)                                         \
    FROM_HALF(n, float, rounding) FROM_HALF(n, double, rounding)                                   \
    GIVES(half##n, convert_half##n##rounding(half##n x), x)

EVERY_SIZE(CONVERSIONS, )
EVERY_SIZE(CONVERSIONS, _rte)
EVERY_SIZE(CONVERSIONS, _rtz)
EVERY_SIZE(CONVERSIONS, _rtp)
EVERY_SIZE(CONVERSIONS, _rtn)
