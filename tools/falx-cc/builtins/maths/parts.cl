/* The commonest maths functions, without the tables and branches that slow libclc's down. cpu.cl
 * and ptx.cl each put a set together, and a program's calls of `name` then go to `own_name`. They
 * define RARE(name), the function that takes rare arguments, TAKES_LONG_ANGLES and LIKES_BRANCHES.
 *
 * The series are fitted at Chebyshev's nodes, but for that of a float's sinh. A constant's high part
 * is short, so that its products are exact with or without fused multiplication. */
#include "builtins/vector_forms.cl"

#define OWN static OVERLOAD

/* A polynomial in x, with its terms from the highest power down. */
#define SERIES(type, x, ...)                                                                       \
    ({                                                                                             \
        const type terms[] = {__VA_ARGS__}, at = (x);                                              \
        type sum = terms[0];                                                                       \
        _Pragma("unroll") for (int i = 1; i < (int)(sizeof terms / sizeof sum); i++)               \
            sum = sum * at + terms[i];                                                             \
        sum;                                                                                       \
    })

/* For the precision that floats.cl or doubles.cl has set. */
#define AS_REAL(value) __builtin_astype((word)(value), real)
#define AS_WORD(value) __builtin_astype((real)(value), word)
/* Adding this rounds to a whole number, which is then in the sum's lowest bits. */
#define ROUNDER ((real)1.5 * ((word)1 << FRACTION_BITS))

#define OF_FLOAT(name, value)                                                                      \
    OVERLOAD float own_##name(float x)                                                             \
    {                                                                                              \
        return value;                                                                              \
    }                                                                                              \
    BY_PARTS(OF_ONE, float, own_##name)

#define PI_PARTS                                                                                   \
    0x1.921fb54400000p+1, 0x1.0b4611a600000p-33, 0x1.3198a2e000000p-68, 0x1.b839a252049c1p-103
#define PI_REST 0x1.0b4611a626331p-33
/* Fused multiplication needs no short parts, and so reaches further. */
#define PI_LONG_PARTS 0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109
#define MOST_ANGLE (TAKES_LONG_ANGLES ? 1e11 : 1e6)

/* An angle within a quarter turn of 0 that has the sine of x + shift * pi. */
OWN double less_half_turns(double x, double shift, bool is_for_double)
{
    const double parts[] = {PI_PARTS};
    double rounded = x * M_1_PI + shift + 0x1.8p52, n = rounded - 0x1.8p52 - shift;
    double r = x;
    if (TAKES_LONG_ANGLES) {
        const double long_parts[] = {PI_LONG_PARTS};
        r = __builtin_fma(-n, long_parts[1], __builtin_fma(-n, long_parts[0], r));
        r = is_for_double ? __builtin_fma(-n, long_parts[2], r) : r;
    } else {
        r = r - n * parts[0];
        r = is_for_double ? r - n * parts[1] - n * parts[2] - n * parts[3] : r - n * PI_REST;
    }
    return as_double(as_ulong(r) ^ as_ulong(rounded) << 63);
}
