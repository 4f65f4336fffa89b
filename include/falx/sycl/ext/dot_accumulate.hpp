/* sycl_ext_oneapi_dot_accumulate: `sum` plus the dot product of two times four bytes. */
#pragma once

#include "../kernel/builtins/integer.hpp"

namespace sycl::ext::oneapi
{

template <typename A, typename B,
          ::sycl::detail::when<std::is_integral_v<A> && sizeof(A) == 1 && std::is_integral_v<B> &&
                               sizeof(B) == 1> = 0>
constexpr std::int32_t dot_acc(vec<A, 4> a, vec<B, 4> b, std::int32_t sum)
{
    const int products = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) +
                                     static_cast<std::uint32_t>(products));
}

/* A word's bytes have a sign if it has. */
template <typename A, typename B,
          ::sycl::detail::when<std::is_integral_v<A> && sizeof(A) == 4 && std::is_integral_v<B> &&
                               sizeof(B) == 4> = 0>
constexpr std::int32_t dot_acc(A a, B b, std::int32_t sum)
{
    return oneapi::dot_acc(sycl::bit_cast<vec<::sycl::detail::resized<A, 1>, 4>>(a),
                           sycl::bit_cast<vec<::sycl::detail::resized<B, 1>, 4>>(b), sum);
}

} // namespace sycl::ext::oneapi
