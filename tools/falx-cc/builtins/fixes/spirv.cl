/* Replaces the built-in functions that LLVM 22's SPIR-V code generator gets wrong. As in
 * libclc.cl, a program's calls of `name` go to `falx_name` where there is one for their types. */
#include "builtins/fixes/half_stores.cl"

#define COMPONENTS2(AT, i) AT(i), AT(i + 1)
#define COMPONENTS3(AT, i) COMPONENTS2(AT, i), AT(i + 2)
#define COMPONENTS4(AT, i) COMPONENTS2(AT, i), COMPONENTS2(AT, i + 2)
#define COMPONENTS8(AT, i) COMPONENTS4(AT, i), COMPONENTS4(AT, i + 4)
#define COMPONENTS16(AT, i) COMPONENTS8(AT, i), COMPONENTS8(AT, i + 8)
#define EVERY_VECTOR(DEFINE, space)                                                                \
    WIDTHS(DEFINE, char, space) WIDTHS(DEFINE, uchar, space)                                       \
    WIDTHS(DEFINE, short, space) WIDTHS(DEFINE, ushort, space)                                     \
    WIDTHS(DEFINE, int, space) WIDTHS(DEFINE, uint, space)                                         \
    WIDTHS(DEFINE, long, space) WIDTHS(DEFINE, ulong, space)                                       \
    WIDTHS(DEFINE, float, space) WIDTHS(DEFINE, double, space)

/* Its own loads and stores are invalid for an array, or a pointer that was cast. */
#define ELEMENT(i) from[i]
#define LOAD(n, type, space)                                                                       \
    OVERLOAD type##n falx_vload##n(size_t at, const space type *from)                              \
    {                                                                                              \
        return (type##n)(COMPONENTS##n(ELEMENT, at * n));                                          \
    }

OVERLOAD static float widen(uint bits)
{
    uint exponent = bits >> 10 & 31, fraction = bits & 1023;
    uint size = exponent == 0 ? as_uint((float)fraction * 0x1p-24f)
                              : (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    return as_float(bits >> 15 << 31 | size);
}

#define HALF(i) falx_vload_half(i, from)
#define LOAD_HALVES(n, space)                                                                      \
    OVERLOAD float##n falx_vload_half##n(size_t at, const space half *from)                        \
    {                                                                                              \
        return (float##n)(COMPONENTS##n(HALF, at * n));                                            \
    }                                                                                              \
    OVERLOAD float##n falx_vloada_half##n(size_t at, const space half *from)                       \
    {                                                                                              \
        return (float##n)(COMPONENTS##n(HALF, at * vec_step(float##n)));                           \
    }

#define LOADS(space)                                                                               \
    EVERY_VECTOR(LOAD, space)                                                                      \
    OVERLOAD float falx_vload_half(size_t at, const space half *from)                              \
    {                                                                                              \
        return widen(((const space ushort *)from)[at]);                                            \
    }                                                                                              \
    WIDTHS(LOAD_HALVES, space)

LOADS(private)
LOADS(local)
LOADS(constant)
LOADS(global)

#define STORE(n, type, space)                                                                      \
    OVERLOAD void falx_vstore##n(type##n x, size_t at, space type *to)                             \
    {                                                                                              \
        _Pragma("unroll") for (int i = 0; i < n; i++)                                              \
            to[at * n + i] = x[i];                                                                 \
    }

EVERY_VECTOR(STORE, private)
EVERY_VECTOR(STORE, local)
EVERY_VECTOR(STORE, global)

/* Its own are invalid for scalars and for characters. */
#define OF_VECTOR(n, type)                                                                         \
    OVERLOAD int falx_any(type##n x)                                                               \
    {                                                                                              \
        bool found = false;                                                                        \
        _Pragma("unroll") for (int i = 0; i < n; i++) found |= x[i] < 0;                           \
        return found;                                                                              \
    }                                                                                              \
    OVERLOAD int falx_all(type##n x)                                                               \
    {                                                                                              \
        return !falx_any(~x);                                                                      \
    }
#define ANY_AND_ALL(type)                                                                          \
    OVERLOAD int falx_any(type x)                                                                  \
    {                                                                                              \
        return x < 0;                                                                              \
    }                                                                                              \
    OVERLOAD int falx_all(type x)                                                                  \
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
    OVERLOAD type##n falx_ldexp(type##n x, int power)                                              \
    {                                                                                              \
        return ldexp(x, (int##n)power);                                                            \
    }

WIDTHS(ONE_POWER, float)
WIDTHS(ONE_POWER, double)
