#pragma once

#include "../../detail/common.hpp"

namespace sycl
{

template <typename To, typename From,
          detail::when<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                       std::is_trivially_copyable_v<From>> = 0>
constexpr To bit_cast(const From &from) noexcept
{
    return __builtin_bit_cast(To, from);
}

namespace detail
{

template <size_t Size>
using unsigned_of_size =
    std::conditional_t<Size <= 2, std::conditional_t<Size == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>;

template <typename T>
using bits_t = unsigned_of_size<sizeof(T)>;

template <typename T>
constexpr bits_t<T> to_bits(T number)
{
    return __builtin_bit_cast(bits_t<T>, number);
}

/* Drops the bits for which T has no room. */
template <typename T, typename Integer>
constexpr T from_bits(Integer bits)
{
    return __builtin_bit_cast(T, static_cast<bits_t<T>>(bits));
}

template <typename T>
constexpr bool has_top_bit(T number)
{
    return detail::to_bits(number) >> (8 * sizeof(T) - 1);
}

} // namespace detail
} // namespace sycl
