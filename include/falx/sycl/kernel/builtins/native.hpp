/* The quick forms of maths functions. On the host they are the exact ones. */
#pragma once

#include "maths.hpp"

namespace sycl
{

#ifdef __SYCL_DEVICE_ONLY__
#define FALX_SYCL_QUICK(name) opencl::native_##name
namespace detail::opencl
{
float native_cos(float), native_sin(float), native_tan(float);
float native_exp(float), native_exp2(float), native_exp10(float), native_powr(float, float);
float native_log(float), native_log2(float), native_log10(float);
float native_divide(float, float), native_recip(float), native_rsqrt(float), native_sqrt(float);
} // namespace detail::opencl
#else
#define FALX_SYCL_QUICK(name) scalar::name<float>
#endif

namespace detail::scalar
{

template <typename T>
T recip(T x)
{
    return 1 / x;
}

} // namespace detail::scalar

/* half_precision has the exact ones too: it promises 8192 ulp, which the quick ones can miss. */
#define FALX_SYCL_NATIVE(name, arity, parameters, ...)                                             \
    namespace detail::scalar                                                                       \
    {                                                                                              \
    template <typename T>                                                                          \
    T native_##name parameters                                                                     \
    {                                                                                              \
        return FALX_SYCL_QUICK(name)(__VA_ARGS__);                                                 \
    }                                                                                              \
    }                                                                                              \
    namespace native                                                                               \
    {                                                                                              \
    FALX_SYCL_LIFT_AS(name, native_##name, arity, floats)                                          \
    }                                                                                              \
    namespace half_precision                                                                       \
    {                                                                                              \
    FALX_SYCL_LIFT(name, arity, floats)                                                            \
    }
#define FALX_SYCL_ONE(name) FALX_SYCL_NATIVE(name, 1, (T x), static_cast<float>(x))
#define FALX_SYCL_TWO(name)                                                                        \
    FALX_SYCL_NATIVE(name, 2, (T x, T y), static_cast<float>(x), static_cast<float>(y))

FALX_SYCL_ONE(cos)
FALX_SYCL_ONE(sin)
FALX_SYCL_ONE(tan)
FALX_SYCL_ONE(exp)
FALX_SYCL_ONE(exp2)
FALX_SYCL_ONE(exp10)
FALX_SYCL_TWO(powr)
FALX_SYCL_ONE(log)
FALX_SYCL_ONE(log2)
FALX_SYCL_ONE(log10)
FALX_SYCL_TWO(divide)
FALX_SYCL_ONE(recip)
FALX_SYCL_ONE(rsqrt)
FALX_SYCL_ONE(sqrt)

#undef FALX_SYCL_TWO
#undef FALX_SYCL_ONE
#undef FALX_SYCL_NATIVE
#undef FALX_SYCL_QUICK

} // namespace sycl
