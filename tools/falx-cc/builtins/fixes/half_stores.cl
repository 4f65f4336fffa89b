/* vstore_half and its kin: libclc rounds the smallest halves wrongly. */
#include "builtins/vector_forms.cl"

enum rounding { ROUND, ROUND_rte = ROUND, ROUND_rtz, ROUND_rtp, ROUND_rtn };

/* From the bits of a float or a double, so that floats need no device with doubles. */
OVERLOAD static ushort narrow(ulong bits, int fraction_bits, int bias, bool is_negative,
                              enum rounding mode)
{
    int field = (int)(bits >> fraction_bits) & (2 * bias + 1), exponent = field - bias + 15;
    ulong fraction = bits & ((1UL << fraction_bits) - 1);
    uint sign = is_negative ? 0x8000 : 0;
    bool is_away = mode == (is_negative ? ROUND_rtn : ROUND_rtp);
    if (field == 2 * bias + 1)
        return sign | (fraction ? 0x7e00 : 0x7c00);
    if (exponent > 30)
        return sign | (mode == ROUND_rte || is_away ? 0x7c00 : 0x7bff);
    ulong whole = fraction | (ulong)(field != 0) << fraction_bits;
    int dropped = min(fraction_bits - 10 + max(1 - exponent, 0), 63);
    uint size = (max(exponent - 1, 0) << 10) + (uint)(whole >> dropped);
    ulong rest = whole & ((1UL << dropped) - 1), tie = 1UL << (dropped - 1);
    return sign | (size + (mode == ROUND_rte ? rest + (size & 1) > tie : is_away && rest));
}

#define NARROW_float(x, mode) narrow(as_uint(x), 23, 127, as_int(x) < 0, mode)
#define NARROW_double(x, mode) narrow(as_ulong(x), 52, 1023, as_long(x) < 0, mode)
#define STORE_HALVES(n, type, space, rounding)                                                     \
    OVERLOAD void falx_vstore_half##n##rounding(type##n x, size_t at, space half *to)              \
    {                                                                                              \
        _Pragma("unroll") for (int i = 0; i < n; i++)                                              \
            falx_vstore_half##rounding(x[i], at * n + i, to);                                      \
    }                                                                                              \
    OVERLOAD void falx_vstorea_half##n##rounding(type##n x, size_t at, space half *to)             \
    {                                                                                              \
        falx_vstore_half##n##rounding(x, 0, (space half *)((space ushort *)to + at * vec_step(x)));\
    }
#define STORE_HALF(type, space, rounding)                                                          \
    OVERLOAD void falx_vstore_half##rounding(type x, size_t at, space half *to)                    \
    {                                                                                              \
        ((space ushort *)to)[at] = NARROW_##type(x, ROUND##rounding);                              \
    }                                                                                              \
    WIDTHS(STORE_HALVES, type, space, rounding)
#define ROUNDINGS(type, space)                                                                     \
    STORE_HALF(type, space, ) STORE_HALF(type, space, _rte) STORE_HALF(type, space, _rtz)          \
    STORE_HALF(type, space, _rtp) STORE_HALF(type, space, _rtn)
#define HALF_STORES(space) ROUNDINGS(float, space) ROUNDINGS(double, space)

HALF_STORES(private)
HALF_STORES(local)
HALF_STORES(global)
