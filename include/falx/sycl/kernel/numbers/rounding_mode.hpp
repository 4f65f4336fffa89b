/* Conversions of one number with a rounding mode. */
#pragma once

#include "narrow_float.hpp"

namespace sycl
{

enum class rounding_mode {
    automatic,
    rte,
    rtz,
    rtp,
    rtn
};

namespace detail
{

/* The sign of |rounded| - |exact|, for neighbours; 0 for NaNs. */
template <typename Real, typename Exact>
constexpr int excess(Real rounded, Exact exact)
{
    if constexpr (std::is_integral_v<Exact>) {
        constexpr Exact half_of_range = Exact{1} << (std::numeric_limits<Exact>::digits - 1);
        if (rounded >= 2 * static_cast<Real>(half_of_range))
            return 1;
    }
    const auto back = static_cast<Exact>(rounded);
    const int order = (back > exact) - (back < exact);
    return detail::has_top_bit(rounded) ? -order : order;
}

/* To a real type that may lack digits. */
template <typename To, rounding_mode Mode, typename From>
constexpr To round_real(From x)
{
    constexpr bool is_nearest = Mode == rounding_mode::automatic || Mode == rounding_mode::rte;
    if constexpr (is_narrow<To> && std::numeric_limits<From>::digits > 24) {
        /* Rounding twice is harmless if the first leaves a trace of what it has dropped. */
        const float cut = detail::round_real<float, rounding_mode::rtz>(x);
        const bool is_inexact = detail::excess(cut, x) != 0;
        return detail::round_real<To, Mode>(
            detail::from_bits<float>(detail::to_bits(cut) | is_inexact));
    } else if constexpr (is_nearest) {
        return static_cast<To>(x);
    } else if constexpr (is_narrow<To> && !std::is_same_v<From, float>) {
        return detail::round_real<To, Mode>(static_cast<float>(x));
    } else {
        const auto nearest = static_cast<To>(x);
        const int error = detail::excess(nearest, x);
        const bool is_outwards =
            Mode == (detail::has_top_bit(nearest) ? rounding_mode::rtn : rounding_mode::rtp);
        const auto bits = detail::to_bits(nearest);
        return detail::from_bits<To>(is_outwards ? bits + (error < 0) : bits - (error > 0));
    }
}

template <rounding_mode Mode, typename Real>
constexpr Real round_to_integer(Real x)
{
    constexpr bool is_float = std::is_same_v<Real, float>;
#define FALX_SYCL_ROUND(name)                                                                      \
    if constexpr (is_float)                                                                        \
        return __builtin_##name##f(x);                                                             \
    else                                                                                           \
        return __builtin_##name(x)
    if constexpr (Mode == rounding_mode::rte || Mode == rounding_mode::automatic) {
        FALX_SYCL_ROUND(rint);
    } else if constexpr (Mode == rounding_mode::rtp) {
        FALX_SYCL_ROUND(ceil);
    } else if constexpr (Mode == rounding_mode::rtn) {
        FALX_SYCL_ROUND(floor);
    } else {
        return x; /* The conversion cuts. */
    }
#undef FALX_SYCL_ROUND
}

/* As in C++, a real number must fit the integer type to which it goes. */
template <typename To, rounding_mode Mode, typename From>
constexpr To convert(From x)
{
    if constexpr (std::is_same_v<From, To>)
        return x;
    else if constexpr (std::is_same_v<From, std::byte>)
        return detail::convert<To, Mode>(static_cast<unsigned char>(x));
    else if constexpr (std::is_same_v<To, std::byte>)
        return std::byte{detail::convert<unsigned char, Mode>(x)};
    else if constexpr (is_real<From> && !is_real<To> && !std::is_same_v<To, bool>)
        return static_cast<To>(detail::round_to_integer<Mode, wide<From>>(x));
    else if constexpr (is_narrow<To> || (is_real<To> && std::numeric_limits<From>::digits >
                                                            std::numeric_limits<To>::digits))
        return detail::round_real<To, Mode>(x);
    else
        return static_cast<To>(x);
}

} // namespace detail
} // namespace sycl
