/* What half and bfloat16 share. They compute in float, which has enough digits that rounding its
 * result is exact arithmetic in the format; LLVM knows that, and emits a device's own instructions.
 */
#pragma once

#include "bit_cast.hpp"

#include <iosfwd>
#include <limits>
#include <string> /* for std::hash, without all of <functional> */

namespace sycl::detail
{
namespace narrow
{
template <typename Format>
class real;
}

template <typename T>
inline constexpr bool is_narrow = false;
template <typename Format>
inline constexpr bool is_narrow<narrow::real<Format>> = true;

template <typename T>
inline constexpr bool is_real =
    std::is_same_v<T, float> || std::is_same_v<T, double> || is_narrow<T>;
template <typename T>
inline constexpr bool is_arithmetic = std::is_arithmetic_v<T> || is_narrow<T>;

/* The type in which a real one computes. */
template <typename T>
using wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

namespace narrow
{

/* A Format has `digits`, `encode` and `decode`. `absorbs<T>` says whether arithmetic with a T gives
 * the narrow type, and `operand` what that then computes with. All other arithmetic, and every
 * comparison, is the language's own on the conversion to float, so none is ambiguous. */
template <typename Format>
class real
{
public:
    real() = default;
    constexpr real(float value) : bits_(Format::encode(value)) {}
    template <typename T, when<is_arithmetic<T>> = 0>
    constexpr real(T value) : real(static_cast<float>(value))
    {
    }

    constexpr operator float() const { return Format::decode(bits_); }

    constexpr real operator+() const { return *this; }
    constexpr real operator-() const { return detail::from_bits<real>(bits_ ^ 0x8000); }
    constexpr real &operator++() { return *this += 1; }
    constexpr real &operator--() { return *this -= 1; }
    constexpr real operator++(int) { return replace(*this + 1); }
    constexpr real operator--(int) { return replace(*this - 1); }

#define FALX_SYCL_OPERATOR(op)                                                                     \
    template <typename T, when<Format::template absorbs<T>> = 0>                                   \
    constexpr real operator op(T other) const                                                      \
    {                                                                                              \
        return static_cast<float>(*this) op Format::operand(other);                                \
    }                                                                                              \
    template <typename T, when<Format::template absorbs<T> && !std::is_same_v<T, real>> = 0>       \
    friend constexpr real operator op(T other, real self)                                          \
    {                                                                                              \
        return Format::operand(other) op static_cast<float>(self);                                 \
    }                                                                                              \
    template <typename T,                                                                          \
              when<std::is_convertible_v<T, float> || std::is_convertible_v<T, real>> = 0>         \
    constexpr real &operator op## = (T other)                                                      \
    {                                                                                              \
        return *this = static_cast<float>(*this) op Format::operand(other);                        \
    }
    FALX_SYCL_OPERATOR(+)
    FALX_SYCL_OPERATOR(-)
    FALX_SYCL_OPERATOR(*)
    FALX_SYCL_OPERATOR(/)
#undef FALX_SYCL_OPERATOR

    template <typename Char, typename Traits>
    friend std::basic_istream<Char, Traits> &operator>>(std::basic_istream<Char, Traits> &stream,
                                                        real &number)
    {
        float value = number;
        stream >> value;
        number = value;
        return stream;
    }

private:
    constexpr real replace(real value)
    {
        const real old = *this;
        *this = value;
        return old;
    }

    std::uint16_t bits_;
};

} // namespace narrow
} // namespace sycl::detail

// NOLINTBEGIN(bugprone-std-namespace-modification): specialisations for a type of our own.
template <typename Format>
struct std::hash<sycl::detail::narrow::real<Format>> {
    size_t operator()(sycl::detail::narrow::real<Format> number) const noexcept
    {
        return number == 0 ? 0 : sycl::detail::to_bits(number);
    }
};

/* What it does not say is as for float. */
template <typename Format>
class std::numeric_limits<sycl::detail::narrow::real<Format>> : public std::numeric_limits<float>
{
    using real = sycl::detail::narrow::real<Format>;
    static constexpr int unit = 1 << (Format::digits - 1), infinite = 0x8000 - unit;
    static constexpr real of_bits(int bits) { return sycl::detail::from_bits<real>(bits); }

public:
    static constexpr bool is_iec559 = Format::digits == 11;
    static constexpr int digits = Format::digits;
    static constexpr int max_exponent = 0x4000 / unit;
    static constexpr int min_exponent = 3 - max_exponent;
    /* log10(2) is 0.301. */
    static constexpr int digits10 = (digits - 1) * 301 / 1000;
    static constexpr int max_digits10 = digits * 301 / 1000 + 2;
    static constexpr int max_exponent10 = max_exponent * 301 / 1000;
    static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;

    static constexpr real denorm_min() noexcept { return of_bits(1); }
    static constexpr real min() noexcept { return of_bits(unit); }
    static constexpr real max() noexcept { return of_bits(infinite - 1); }
    static constexpr real lowest() noexcept { return -max(); }
    static constexpr real epsilon() noexcept { return 1.0F / unit; }
    static constexpr real round_error() noexcept { return 0.5F; }
    static constexpr real infinity() noexcept { return of_bits(infinite); }
    static constexpr real quiet_NaN() noexcept { return of_bits(infinite + unit / 2); }
    static constexpr real signaling_NaN() noexcept { return of_bits(infinite + unit / 4); }
};
// NOLINTEND(bugprone-std-namespace-modification)
