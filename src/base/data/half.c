#include "base/data/half.h"

#include <string.h>

uint16_t fx_half_from_double(double value)
{
    const uint64_t leading_one = UINT64_C(1) << 52;
    const unsigned infinity = 0x7c00, quiet_nan = 0x7e00;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned sign = (unsigned)(bits >> 48) & 0x8000;
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    uint64_t fraction = bits & (leading_one - 1);
    if (exponent > 15)
        return (uint16_t)(sign | (exponent == 1024 && fraction ? quiet_nan : infinity));
    if (exponent < -25)
        return (uint16_t)sign;

    /* A normal number keeps 11 bits, and a denormal fewer. The leading one, and a carry from
     * rounding, add to the exponent field. */
    int dropped = 42 + (exponent < -14 ? -14 - exponent : 0);
    uint64_t significand = leading_one | fraction;
    uint64_t below_half = (UINT64_C(1) << (dropped - 1)) - 1;
    uint64_t rounded = (significand + below_half + (significand >> dropped & 1)) >> dropped;
    unsigned field = exponent < -14 ? 0 : (unsigned)(exponent + 14) << 10;
    return (uint16_t)(sign | (field + rounded));
}
