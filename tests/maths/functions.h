/* OpenCL C's maths functions, for the kernels and for their test. Each is
 *   X(name, ulps as float, ulps as double, the call, its value in long double)
 * of the reals x, y and z and the integer n. The limits are those of OpenCL 1.2, section 7.4; 0.5
 * is correct rounding. A second result is read through `other` and `whole`. */
#ifndef MATHS_FUNCTIONS_H
#define MATHS_FUNCTIONS_H

// clang-format off
#define UNARY(X, name, ulps) X(name, ulps, ulps, name(x), name##l(x))
#define BINARY(X, name, ulps) X(name, ulps, ulps, name(x, y), name##l(x, y))

#define MATHS_FUNCTIONS(X)                                                                         \
    UNARY(X, acos, 4) UNARY(X, acosh, 4) UNARY(X, asin, 4) UNARY(X, asinh, 4)                      \
    UNARY(X, atan, 5) UNARY(X, atanh, 5) UNARY(X, cbrt, 2) UNARY(X, ceil, 0)                       \
    UNARY(X, cos, 4) UNARY(X, cosh, 4) UNARY(X, erf, 16) UNARY(X, erfc, 16)                        \
    UNARY(X, exp, 3) UNARY(X, exp2, 3) UNARY(X, exp10, 3) UNARY(X, expm1, 3)                       \
    UNARY(X, fabs, 0) UNARY(X, floor, 0) UNARY(X, log, 3) UNARY(X, log2, 3)                        \
    UNARY(X, log10, 3) UNARY(X, log1p, 2) UNARY(X, logb, 0) UNARY(X, rint, 0)                      \
    UNARY(X, round, 0) UNARY(X, sin, 4) UNARY(X, sinh, 4) UNARY(X, tan, 5)                         \
    UNARY(X, tanh, 5) UNARY(X, tgamma, 16) UNARY(X, trunc, 0)                                      \
    BINARY(X, atan2, 6) BINARY(X, copysign, 0) BINARY(X, fdim, 0.5) BINARY(X, fmax, 0)             \
    BINARY(X, fmin, 0) BINARY(X, fmod, 0) BINARY(X, hypot, 4) BINARY(X, pow, 16)                   \
    BINARY(X, remainder, 0)                                                                        \
    X(acospi, 5, 5, acospi(x), acosl(x) / M_PIl)                                                   \
    X(asinpi, 5, 5, asinpi(x), asinl(x) / M_PIl)                                                   \
    X(atanpi, 5, 5, atanpi(x), atanl(x) / M_PIl)                                                   \
    X(atan2pi, 6, 6, atan2pi(x, y), atan2l(x, y) / M_PIl)                                          \
    X(cospi, 4, 4, cospi(x), cosine_of_turns(x))                                                   \
    X(sinpi, 4, 4, sinpi(x), sine_of_turns(x))                                                     \
    X(tanpi, 6, 6, tanpi(x), tangent_of_turns(x))                                                  \
    X(divide, 2.5, 0.5, x / y, x / y)                                                              \
    X(fma, 0.5, 0.5, fma(x, y, z), fmal(x, y, z))                                                  \
    X(fract, 0.5, 0.5, fract(x, &other), fraction(x, is_double))                                   \
    X(frexp, 0, 0, frexp(x, &whole), frexpl(x, &(int){0}))                                         \
    X(frexp_power, 0, 0, (frexp(x, &whole), TO_REAL(whole)), isfinite(x) && x != 0 ? logbl(x) + 1 : 0)\
    X(ilogb, 0, 0, TO_REAL(ilogb(x)), isfinite(x) && x != 0 ? logbl(x) : ANYTHING)                 \
    X(ldexp, 0.5, 0.5, ldexp(x, n), ldexpl(x, n))                                                  \
    /* OpenCL sets it no limit. Only near its negative zeros does it miss this one. */             \
    X(lgamma, 16, 16, lgamma(x), x < 0 ? ANYTHING : lgammal(x))                                    \
    X(lgamma_r, 16, 16, lgamma_r(x, &whole), x < 0 ? ANYTHING : lgammal(x))                        \
    X(maxmag, 0, 0, maxmag(x, y), fmaxmagl(x, y))                                                  \
    X(minmag, 0, 0, minmag(x, y), fminmagl(x, y))                                                  \
    X(modf, 0, 0, modf(x, &other), modfl(x, &(long double){0}))                                    \
    X(nextafter, 0, 0, nextafter(x, y), is_double ? nextafter(x, y) : nextafterf(x, y))            \
    X(pown, 16, 16, pown(x, n), powl(x, n))                                                        \
    X(powr, 16, 16, powr(x, y), positive_power(x, y))                                              \
    X(remquo, 0, 0, remquo(x, y, &whole), remainderl(x, y))                                        \
    X(rootn, 16, 16, rootn(x, n), root(x, n))                                                      \
    X(rsqrt, 2, 2, rsqrt(x), 1 / sqrtl(x))                                                         \
    X(sincos, 4, 4, sincos(x, &other), sinl(x))                                                    \
    X(sincos_cosine, 4, 4, (sincos(x, &other), other), cosl(x))                                    \
    X(sqrt, 3, 0.5, sqrt(x), sqrtl(x))
// clang-format on

#endif
