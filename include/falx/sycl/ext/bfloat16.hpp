/* sycl_ext_oneapi_bfloat16 and sycl_ext_oneapi_bfloat16_math_functions. */
#pragma once

#include "../kernel/builtins/maths.hpp"
#include "../kernel/builtins/relational.hpp"

namespace sycl
{
namespace detail::narrow
{

/* The upper half of a float. */
struct brain_float {
    static constexpr int digits = 8;

    template <typename T>
    static constexpr bool absorbs = is_arithmetic<T>;

    template <typename T>
    static constexpr float operand(T value)
    {
        return static_cast<float>(value);
    }

    static constexpr std::uint16_t encode(float value)
    {
        const std::uint32_t bits = to_bits(value);
        const std::uint32_t rounded = bits + 0x7fff + (bits >> 16 & 1), quiet = bits | 0x400000;
        return static_cast<std::uint16_t>(((bits & 0x7fffffff) > 0x7f800000 ? quiet : rounded) >>
                                          16);
    }

    static constexpr float decode(std::uint16_t bits)
    {
        return from_bits<float>(std::uint32_t{bits} << 16);
    }
};

} // namespace detail::narrow

namespace ext::oneapi
{

using bfloat16 = ::sycl::detail::narrow::real<::sycl::detail::narrow::brain_float>;

namespace experimental
{

using oneapi::bfloat16;

/* For a bfloat16 these are preferred to SYCL's own, which give a float. */
#define FALX_SYCL_OF_BFLOAT16(name, arity)                                                         \
    template <typename A, typename... Rest,                                                        \
              ::sycl::detail::when<sizeof...(Rest) + 1 == arity> = 0,                              \
              typename V =                                                                         \
                  ::sycl::detail::common_t<::sycl::detail::accepts::same_reals, void, A, Rest...>, \
              ::sycl::detail::when<std::is_same_v<::sycl::detail::element_t<V>, bfloat16>> = 0>    \
    auto name(A first, Rest... rest)                                                               \
    {                                                                                              \
        return ::sycl::name<V>(first, rest...);                                                    \
    }

FALX_SYCL_OF_BFLOAT16(isnan, 1)
FALX_SYCL_OF_BFLOAT16(fabs, 1)
FALX_SYCL_OF_BFLOAT16(fmin, 2)
FALX_SYCL_OF_BFLOAT16(fmax, 2)
FALX_SYCL_OF_BFLOAT16(fma, 3)
FALX_SYCL_OF_BFLOAT16(ceil, 1)
FALX_SYCL_OF_BFLOAT16(floor, 1)
FALX_SYCL_OF_BFLOAT16(rint, 1)
FALX_SYCL_OF_BFLOAT16(trunc, 1)
FALX_SYCL_OF_BFLOAT16(cos, 1)
FALX_SYCL_OF_BFLOAT16(sin, 1)
FALX_SYCL_OF_BFLOAT16(tanh, 1)
FALX_SYCL_OF_BFLOAT16(exp, 1)
FALX_SYCL_OF_BFLOAT16(exp2, 1)
FALX_SYCL_OF_BFLOAT16(exp10, 1)
FALX_SYCL_OF_BFLOAT16(log, 1)
FALX_SYCL_OF_BFLOAT16(log2, 1)
FALX_SYCL_OF_BFLOAT16(log10, 1)
FALX_SYCL_OF_BFLOAT16(sqrt, 1)
FALX_SYCL_OF_BFLOAT16(rsqrt, 1)
#undef FALX_SYCL_OF_BFLOAT16

} // namespace experimental
} // namespace ext::oneapi
} // namespace sycl
