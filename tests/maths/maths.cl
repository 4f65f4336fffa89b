/* For each function and precision, a kernel that writes its scalar results and then those of its
 * two-component form. A work-item takes two inputs. */
#include "functions.h"

#define KERNEL(name, call, real)                                                                   \
    kernel void name##_##real(global const real *in, global const int *integers, global real *out) \
    {                                                                                              \
        size_t i = get_global_id(0), count = 2 * get_global_size(0);                               \
        _Pragma("nounroll") for (size_t at = 2 * i; at < 2 * i + 2; at++) {                        \
            real x = in[at], y = in[count + at], z = in[2 * count + at], other;                    \
            int n = integers[at], whole;                                                           \
            out[at] = call;                                                                        \
        }                                                                                          \
        real##2 x = vload2(i, in), y = vload2(i, in + count), z = vload2(i, in + 2 * count), other; \
        int2 n = vload2(i, integers), whole;                                                       \
        vstore2(call, i, out + count);                                                             \
    }

#define OVERLOADED static __attribute__((overloadable))
OVERLOADED int to_real(int value, float like) { return value; }
OVERLOADED int to_real(int value, double like) { return value; }
OVERLOADED float2 to_real(int2 value, float2 like) { return convert_float2(value); }
OVERLOADED double2 to_real(int2 value, double2 like) { return convert_double2(value); }
#define TO_REAL(value) to_real(value, x)

#define KERNELS(name, float_ulps, double_ulps, call, reference)                                    \
    KERNEL(name, call, float) KERNEL(name, call, double)
MATHS_FUNCTIONS(KERNELS)
