/* Replaces the built-in functions that LLVM 22's SPIR-V back end gets wrong. As in mends.cl, a
 * program's calls of `name` go to `falx_name` where there is one for their types. */
#include "half_stores.cl"

#define LANES2(AT, i) AT(i), AT(i + 1)
#define LANES3(AT, i) LANES2(AT, i), AT(i + 2)
#define LANES4(AT, i) LANES2(AT, i), LANES2(AT, i + 2)
#define LANES8(AT, i) LANES4(AT, i), LANES4(AT, i + 4)
#define LANES16(AT, i) LANES8(AT, i), LANES8(AT, i + 8)
#define EVERY_VECTOR(DEFINE, space)                                                                \
    WIDTHS(DEFINE, char, space) WIDTHS(DEFINE, uchar, space)                                       \
    WIDTHS(DEFINE, short, space) WIDTHS(DEFINE, ushort, space)                                     \
    WIDTHS(DEFINE, int, space) WIDTHS(DEFINE, uint, space)                                         \
    WIDTHS(DEFINE, long, space) WIDTHS(DEFINE, ulong, space)                                       \
    WIDTHS(DEFINE, float, space) WIDTHS(DEFINE, double, space)

/* Its own loads and stores are invalid for an array, or a pointer that was cast. */
#define ELEMENT(i) from[i]
#define LOAD(n, type, space)                                                                       \
    MENDED type##n falx_vload##n(size_t at, const space type *from)                                \
    {                                                                                              \
        return (type##n)(LANES##n(ELEMENT, at * n));                                               \
    }

MENDED static float widen(uint bits)
{
    uint exponent = bits >> 10 & 31, fraction = bits & 1023;
    uint size = exponent == 0 ? as_uint((float)fraction * 0x1p-24f)
                              : (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    return as_float(bits >> 15 << 31 | size);
}

#define HALF(i) falx_vload_half(i, from)
#define LOAD_HALVES(n, space)                                                                      \
    MENDED float##n falx_vload_half##n(size_t at, const space half *from)                          \
    {                                                                                              \
        return (float##n)(LANES##n(HALF, at * n));                                                 \
    }                                                                                              \
    MENDED float##n falx_vloada_half##n(size_t at, const space half *from)                         \
    {                                                                                              \
        return (float##n)(LANES##n(HALF, at * vec_step(float##n)));                                \
    }

#define LOADS(space)                                                                               \
    EVERY_VECTOR(LOAD, space)                                                                      \
    MENDED float falx_vload_half(size_t at, const space half *from)                                \
    {                                                                                              \
        return widen(((const space ushort *)from)[at]);                                            \
    }                                                                                              \
    WIDTHS(LOAD_HALVES, space)

LOADS(private)
LOADS(local)
LOADS(constant)
LOADS(global)

#define STORE(n, type, space)                                                                      \
    MENDED void falx_vstore##n(type##n x, size_t at, space type *to)                               \
    {                                                                                              \
        _Pragma("unroll") for (int i = 0; i < n; i++)                                              \
            to[at * n + i] = x[i];                                                                 \
    }

EVERY_VECTOR(STORE, private)
EVERY_VECTOR(STORE, local)
EVERY_VECTOR(STORE, global)

/* Its own are invalid for scalars and for characters. */
#define OF_VECTOR(n, type)                                                                         \
    MENDED int falx_any(type##n x)                                                                 \
    {                                                                                              \
        bool found = false;                                                                        \
        _Pragma("unroll") for (int i = 0; i < n; i++) found |= x[i] < 0;                           \
        return found;                                                                              \
    }                                                                                              \
    MENDED int falx_all(type##n x)                                                                 \
    {                                                                                              \
        return !falx_any(~x);                                                                      \
    }
#define ANY_AND_ALL(type)                                                                          \
    MENDED int falx_any(type x)                                                                    \
    {                                                                                              \
        return x < 0;                                                                              \
    }                                                                                              \
    MENDED int falx_all(type x)                                                                    \
    {                                                                                              \
        return x < 0;                                                                              \
    }                                                                                              \
    WIDTHS(OF_VECTOR, type)

ANY_AND_ALL(char)
ANY_AND_ALL(short)
ANY_AND_ALL(int)
ANY_AND_ALL(long)

/* SPIR-V wants as many exponents as values. */
#define ONE_POWER(n, type)                                                                         \
    MENDED type##n falx_ldexp(type##n x, int power)                                                \
    {                                                                                              \
        return ldexp(x, (int##n)power);                                                            \
    }

WIDTHS(ONE_POWER, float)
WIDTHS(ONE_POWER, double)
