/* The integer functions. Whatever may wrap is computed without a sign. */
#pragma once

#include "function.hpp"
#include "opencl_c.hpp"

namespace sycl
{
namespace detail
{

template <typename T>
inline constexpr int width = 8 * sizeof(T);

/* An unsigned type that the language does not promote to int. */
template <typename T>
using wrapping = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

template <typename T, size_t Size>
using resized = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<unsigned_of_size<Size>>,
                                   unsigned_of_size<Size>>;

template <typename T>
constexpr bool is_negative(T x)
{
    return std::is_signed_v<T> && detail::has_top_bit(x);
}

template <typename T>
constexpr T limit(bool is_lower)
{
    return is_lower ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

// NOLINTBEGIN(bugprone-misplaced-widening-cast): these casts narrow, or restore the sign.
namespace scalar
{

template <typename T>
constexpr T abs(T x)
{
    return detail::is_negative(x) ? static_cast<T>(0 - wrapping<T>(x)) : x;
}

template <typename T>
constexpr T abs_diff(T x, T y)
{
    return static_cast<T>(x < y ? wrapping<T>(y) - wrapping<T>(x)
                                : wrapping<T>(x) - wrapping<T>(y));
}

template <typename T>
constexpr T add_sat(T x, T y)
{
    const auto total = static_cast<T>(wrapping<T>(x) + wrapping<T>(y));
    const bool goes_down = detail::is_negative(y);
    return (total < x) == goes_down ? total : detail::limit<T>(goes_down);
}

template <typename T>
constexpr T sub_sat(T x, T y)
{
    const auto rest = static_cast<T>(wrapping<T>(x) - wrapping<T>(y));
    const bool goes_up = detail::is_negative(y);
    return (rest > x) == goes_up ? rest : detail::limit<T>(!goes_up);
}

template <typename T>
constexpr T hadd(T x, T y)
{
    return static_cast<T>((x & y) + ((x ^ y) >> 1));
}

template <typename T>
constexpr T rhadd(T x, T y)
{
    return static_cast<T>((x | y) - ((x ^ y) >> 1));
}

template <typename T>
constexpr T clz(T x)
{
    const wrapping<T> bits = detail::to_bits(x);
    if constexpr (sizeof(T) == 8)
        return static_cast<T>(bits ? __builtin_clzll(bits) : 64);
    else
        return static_cast<T>((bits ? __builtin_clz(bits) : 32) - (32 - width<T>));
}

template <typename T>
constexpr T ctz(T x)
{
    const wrapping<T> bits = detail::to_bits(x);
    if constexpr (sizeof(T) == 8)
        return static_cast<T>(bits ? __builtin_ctzll(bits) : 64);
    else
        return static_cast<T>(bits ? __builtin_ctz(bits) : width<T>);
}

template <typename T>
constexpr T popcount(T x)
{
    if constexpr (sizeof(T) == 8)
        return static_cast<T>(__builtin_popcountll(detail::to_bits(x)));
    else
        return static_cast<T>(__builtin_popcount(detail::to_bits(x)));
}

template <typename T>
constexpr T rotate(T x, T count)
{
    constexpr wrapping<T> mask = width<T> - 1;
    const wrapping<T> bits = detail::to_bits(x), left = detail::to_bits(count);
    return static_cast<T>(bits << (left & mask) | bits >> (-left & mask));
}

template <typename T>
constexpr T mul_hi(T x, T y)
{
    if constexpr (sizeof(T) == 8) {
        return opencl::mul_hi(static_cast<resized<T, 8>>(x), static_cast<resized<T, 8>>(y));
    } else {
        using twice = resized<T, sizeof(T) == 4 ? 8 : 4>;
        return static_cast<T>(twice{x} * twice{y} >> width<T>);
    }
}

template <typename T>
constexpr T mad_hi(T a, T b, T c)
{
    return static_cast<T>(wrapping<T>(scalar::mul_hi(a, b)) + wrapping<T>(c));
}

/* Results are open for more than 24 bits, and no device is slower with all. */
template <typename T>
constexpr T mul24(T x, T y)
{
    return static_cast<T>(wrapping<T>(x) * wrapping<T>(y));
}

template <typename T>
constexpr T mad24(T x, T y, T z)
{
    return static_cast<T>(wrapping<T>(x) * wrapping<T>(y) + wrapping<T>(z));
}

/* The sum has two words, and fits if the upper one only extends the lower. */
template <typename T>
constexpr T mad_sat(T a, T b, T c)
{
    const T low = scalar::mad24(a, b, c);
    const bool carries = detail::to_bits(low) < detail::to_bits(c);
    const auto high =
        static_cast<T>(wrapping<T>(scalar::mul_hi(a, b)) + carries - detail::is_negative(c));
    const bool fits = high == static_cast<T>(detail::is_negative(low) ? -1 : 0);
    return fits ? low : detail::limit<T>(detail::is_negative(high));
}

template <typename T>
constexpr resized<T, 2 * sizeof(T)> upsample(T high, bits_t<T> low)
{
    using twice = resized<T, 2 * sizeof(T)>;
    return static_cast<twice>(wrapping<twice>(detail::to_bits(high)) << width<T> | low);
}

} // namespace scalar
// NOLINTEND(bugprone-misplaced-widening-cast)
} // namespace detail

FALX_SYCL_LIFT(abs, 1, same_integers)
FALX_SYCL_LIFT(abs_diff, 2, same_integers)
FALX_SYCL_LIFT(add_sat, 2, same_integers)
FALX_SYCL_LIFT(sub_sat, 2, same_integers)
FALX_SYCL_LIFT(hadd, 2, same_integers)
FALX_SYCL_LIFT(rhadd, 2, same_integers)
FALX_SYCL_LIFT(clz, 1, same_integers)
FALX_SYCL_LIFT(ctz, 1, same_integers)
FALX_SYCL_LIFT(popcount, 1, same_integers)
FALX_SYCL_LIFT(rotate, 2, same_integers)
FALX_SYCL_LIFT(mul_hi, 2, same_integers)
FALX_SYCL_LIFT(mad_hi, 3, same_integers)
FALX_SYCL_LIFT(mul24, 2, same_integers)
FALX_SYCL_LIFT(mad24, 3, same_integers)
FALX_SYCL_LIFT(mad_sat, 3, same_integers)

template <typename High, typename Low,
          typename V = detail::common_t<detail::accepts::same_integers, void, High>,
          typename T = detail::element_t<V>,
          detail::when<sizeof(T) <= 4 && detail::is_like<Low, V, detail::bits_t<T>>> = 0>
constexpr auto upsample(High high, Low low)
{
    return detail::apply<V, detail::scalar::upsample<T>>(high, low);
}

} // namespace sycl
