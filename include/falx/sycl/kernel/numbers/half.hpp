#pragma once

#include "narrow_float.hpp"

namespace sycl
{
namespace detail::narrow
{

struct binary16 {
    static constexpr int digits = 11;

    template <typename T>
    static constexpr bool absorbs = std::is_integral_v<T> || std::is_same_v<T, real<binary16>>;

    template <typename T>
    static constexpr float operand(T value)
    {
        return static_cast<real<binary16>>(value);
    }

#ifdef __SYCL_DEVICE_ONLY__
    static constexpr std::uint16_t encode(float value)
    {
        return __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value));
    }

    static constexpr float decode(std::uint16_t bits) { return __builtin_bit_cast(_Float16, bits); }
#else
    /* The difference of the two formats' biases, at the place of a float's exponent. */
    static constexpr std::uint32_t rebias = (127 - 15) << 23;

    static constexpr std::uint16_t encode(float value)
    {
        const std::uint32_t bits = to_bits(value), magnitude = bits & 0x7fffffff;
        std::uint32_t result = 0x7c00;
        if (magnitude <
            to_bits(0x1p-14F)) /* A half's subnormals are as far apart as floats at 0.5. */
            result = to_bits(from_bits<float>(magnitude) + 0.5F) - to_bits(0.5F);
        else if (magnitude < to_bits(0x1p16F))
            result = (magnitude - rebias + 0xfff + (magnitude >> 13 & 1)) >> 13;
        else if (magnitude > 0x7f800000)
            result = 0x7e00 | (magnitude >> 13 & 0x3ff);
        return static_cast<std::uint16_t>((bits >> 16 & 0x8000) | result);
    }

    static constexpr float decode(std::uint16_t bits)
    {
        const std::uint32_t magnitude = bits & 0x7fffU;
        const std::uint32_t result =
            magnitude < 0x400 ? to_bits(static_cast<float>(magnitude) * 0x1p-24F)
                              : (magnitude << 13) + (magnitude < 0x7c00 ? 1 : 2) * rebias;
        return from_bits<float>((bits & 0x8000U) << 16 | result);
    }
#endif
};

} // namespace detail::narrow

using half = detail::narrow::real<detail::narrow::binary16>;

} // namespace sycl
