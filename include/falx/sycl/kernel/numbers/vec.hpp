#pragma once

#include "operators.hpp"
#include "swizzle.hpp"

namespace sycl
{
namespace detail
{

/* No target needs more than 64 bytes, and allocations need not give more. */
template <typename T, int N>
inline constexpr size_t vec_alignment =
    sizeof(T) * stored_components(N) < 64 ? sizeof(T) * stored_components(N) : 64;

template <typename A, typename T>
inline constexpr bool is_part_of_vec =
    goes_with<A, vec<T, static_cast<int>(shape<array_t<A>>::size)>>;

} // namespace detail

template <typename T, int N>
class alignas(detail::vec_alignment<T, N>) vec : public detail::arrays::components<vec<T, N>, T, N>
{
public:
    vec() = default;

    template <int Count = N, detail::when<(Count > 1)> = 0>
    constexpr explicit vec(const T &all) : vec(detail::spread<vec>(all))
    {
    }

    template <typename... A,
              detail::when<(detail::shape<detail::array_t<A>>::size + ... + 0) == N> = 0,
              detail::when<(detail::is_part_of_vec<A, T> && ...)> = 0>
    constexpr vec(const A &...parts) : elements_{}
    {
        detail::concatenate(elements_, parts...);
    }

    /* From a scalar, a swizzle, or a vec of other elements. */
    template <typename A = T,
              detail::when<detail::goes_with<A, vec> ||
                           std::is_same_v<detail::with_elements<detail::array_t<A>, T>, vec>> = 0>
    constexpr vec &operator=(const A &other)
    {
        *this = detail::spread<vec>(other);
        return *this;
    }

    constexpr T &operator[](int i) { return elements_[i]; }
    constexpr const T &operator[](int i) const { return elements_[i]; }

private:
    friend class detail::arrays::components<vec, T, N>;

    template <int... I>
    constexpr auto view()
    {
        return detail::arrays::swizzled<T, I...>(elements_);
    }
    template <int... I>
    constexpr auto view() const
    {
        return detail::arrays::swizzled<const T, I...>(elements_);
    }

    T elements_[static_cast<size_t>(detail::stored_components(N))];
};

template <typename T, typename... U, detail::when<(std::is_same_v<T, U> && ...)> = 0>
vec(T, U...) -> vec<T, sizeof...(U) + 1>;

} // namespace sycl
