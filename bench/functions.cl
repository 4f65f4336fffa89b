/* The maths functions that OpenCL C and CUDA C both have: 64 calls and nothing else. functions.py has
 * the same arguments, and cuda_names.cuh applies here too. */
#ifndef SUM_OF_SINCOS
#define SUM_OF_SINCOS(x) (second = sincos(x, &other), second + other)
#endif

#define CALLS(type, name, call)                                                                    \
    kernel void name(global type *sums, global const type *first, int n)                           \
    {                                                                                              \
        int i = get_global_id(0), whole;                                                           \
        if (i >= n)                                                                                \
            return;                                                                                \
        type x = first[i], y = x + 1, sum = 0, other, second;                                      \
        for (int k = 0; k < 64; k++, x += (type)0.00390625f)                                       \
            sum += call;                                                                           \
        sums[i] = sum;                                                                             \
    }
#define BOTH(name, call) CALLS(float, name##_float, call) CALLS(double, name##_double, call)

BOTH(acos, acos(x))
BOTH(acosh, acosh(1 + 4 * x))
BOTH(asin, asin(x))
BOTH(asinh, asinh(4 * x))
BOTH(atan, atan(4 * x))
BOTH(atan2, atan2(4 * x, y))
BOTH(atanh, atanh(x))
BOTH(cbrt, cbrt(x))
BOTH(cos, cos(8 * x))
BOTH(cosh, cosh(x))
BOTH(cospi, cospi(4 * x))
BOTH(erf, erf(4 * x))
BOTH(erfc, erfc(4 * x))
BOTH(exp, exp(x))
BOTH(exp10, exp10(x))
BOTH(exp2, exp2(x))
BOTH(expm1, expm1(x))
BOTH(fdim, fdim(4 * x, y))
BOTH(fmod, fmod(64 * y, x))
BOTH(frexp, (second = frexp(x, &whole), second + whole))
BOTH(hypot, hypot(x, y))
BOTH(ilogb, ilogb(x))
BOTH(ldexp, ldexp(x, k / 8))
BOTH(lgamma, lgamma(16 * x))
BOTH(log, log(x))
BOTH(log10, log10(x))
BOTH(log1p, log1p(x))
BOTH(log2, log2(x))
BOTH(logb, logb(x))
BOTH(modf, modf(8 * x, &other))
BOTH(nextafter, nextafter(x, y))
BOTH(pow, pow(x, y))
BOTH(remainder, remainder(64 * y, x))
BOTH(remquo, remquo(64 * y, x, &whole))
BOTH(round, round(8 * x))
BOTH(rsqrt, rsqrt(x))
BOTH(sin, sin(8 * x))
BOTH(sincos, SUM_OF_SINCOS(8 * x))
BOTH(sinh, sinh(x))
BOTH(sinpi, sinpi(4 * x))
BOTH(sqrt, sqrt(x))
BOTH(tan, tan(x))
BOTH(tanh, tanh(x))
BOTH(tgamma, tgamma(8 * x))
