#pragma once

#include "operators.hpp"

namespace sycl
{
namespace detail
{

template <typename A, typename T>
inline constexpr bool is_part_of_marray = std::is_convertible_v<const A &, T>;
template <typename U, size_t N, typename T>
inline constexpr bool is_part_of_marray<marray<U, N>, T> = std::is_convertible_v<U, T>;

} // namespace detail

template <typename T, size_t N>
class marray : public detail::arrays::elementwise<marray<T, N>, marray<T, N>>
{
public:
    using value_type = T;
    using reference = T &;
    using const_reference = const T &;
    using iterator = T *;
    using const_iterator = const T *;

    constexpr marray() : elements_{} {}

    template <size_t Count = N, detail::when<(Count > 1)> = 0>
    constexpr explicit marray(const T &all) : marray(detail::spread<marray>(all))
    {
    }

    template <typename... A,
              detail::when<(detail::shape<detail::array_t<A>>::size + ... + 0) == N> = 0,
              detail::when<(detail::is_part_of_marray<A, T> && ...)> = 0>
    constexpr marray(const A &...parts) : elements_{}
    {
        detail::concatenate(elements_, parts...);
    }

    template <typename A = T, detail::when<std::is_convertible_v<const A &, T>> = 0>
    constexpr marray &operator=(const A &all)
    {
        *this = detail::spread<marray>(all);
        return *this;
    }

    static constexpr size_t size() noexcept { return N; }

    constexpr T &operator[](size_t i) { return elements_[i]; }
    constexpr const T &operator[](size_t i) const { return elements_[i]; }

    constexpr T *begin() { return elements_; }
    constexpr T *end() { return elements_ + N; }
    constexpr const T *begin() const { return elements_; }
    constexpr const T *end() const { return elements_ + N; }

private:
    T elements_[N];
};

template <typename T, typename... U, detail::when<(std::is_same_v<T, U> && ...)> = 0>
marray(T, U...) -> marray<T, sizeof...(U) + 1>;

} // namespace sycl
