/* cl_khr_integer_dot_product. */
#include "builtins/vector_forms.cl"

/* Four products of bytes cannot overflow. */
#define DOT(result, first, second, signs)                                                          \
    GIVES(result, dot(first x, second y), x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w)           \
    GIVES(result, dot_acc_sat(first x, second y, result sum),                                      \
          __builtin_elementwise_add_sat(falx_dot(x, y), sum))                                      \
    GIVES(result, dot_4x8packed_##signs##_##result(uint x, uint y),                                \
          falx_dot(as_##first(x), as_##second(y)))                                                 \
    GIVES(result, dot_acc_sat_4x8packed_##signs##_##result(uint x, uint y, result sum),            \
          falx_dot_acc_sat(as_##first(x), as_##second(y), sum))

DOT(uint, uchar4, uchar4, uu)
DOT(int, char4, char4, ss)
DOT(int, uchar4, char4, us)
DOT(int, char4, uchar4, su)
