/* A saturated conversion gives 0 for a NaN. libclc's gives what LLVM calls poison. */
#include "builtins/vector_forms.cl"

#define SATURATED(n, from, to, rounding)                                                           \
    GIVES(to##n, convert_##to##n##_sat##rounding(from##n x),                                       \
          convert_##to##n##_sat##rounding(x == x ? x : 0))
#define ROUNDINGS(n, from, to)                                                                     \
    SATURATED(n, from, to, ) SATURATED(n, from, to, _rte) SATURATED(n, from, to, _rtz)             \
    SATURATED(n, from, to, _rtp) SATURATED(n, from, to, _rtn)
#define SIGNS(n, from, to) ROUNDINGS(n, from, to) ROUNDINGS(n, from, u##to)
#define INTEGERS(n, from)                                                                          \
    SIGNS(n, from, char) SIGNS(n, from, short) SIGNS(n, from, int) SIGNS(n, from, long)

EVERY_SIZE(INTEGERS, float)
EVERY_SIZE(INTEGERS, double)
