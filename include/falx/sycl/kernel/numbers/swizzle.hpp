#pragma once

#include "components.hpp"

namespace sycl::detail::arrays
{

/* A view of some elements of a vec, which must outlive it. T is const if the vec is. */
template <typename T, int... I>
class swizzled : public components<swizzled<T, I...>, std::remove_const_t<T>, sizeof...(I)>
{
    using value = vec<std::remove_const_t<T>, sizeof...(I)>;

public:
    constexpr explicit swizzled(T *elements) : elements_(elements) {}
    swizzled(const swizzled &) = default;

    constexpr T &operator[](int i) const
    {
        return elements_[source(i) == no_component ? 0 : source(i)];
    }

    // NOLINTBEGIN(misc-unconventional-assign-operator): a view assigns what it shows.
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it goes through a copy.
    constexpr const swizzled &operator=(const swizzled &other) const { return assign(other); }

    template <typename A = value, when<goes_with<A, value> && !std::is_const_v<T>> = 0>
    constexpr const swizzled &operator=(const A &other) const
    {
        return assign(detail::spread<value>(other));
    }
    // NOLINTEND(misc-unconventional-assign-operator)

private:
    template <typename, typename, int>
    friend class components;

    static constexpr int source(int i)
    {
        int found = no_component, at = 0;
        ((found = at++ == i ? I : found), ...);
        return found;
    }

    template <int... J>
    constexpr auto view() const
    {
        return swizzled<T, source(J)...>(elements_);
    }

    /* From a copy, as both sides may show the same vec. */
    constexpr const swizzled &assign(const value &copy) const
    {
        static_assert(((1 << (I + 1)) + ...) == ((1 << (I + 1)) | ...),
                      "a swizzle that repeats an element cannot be assigned");
        int at = 0;
        ((I == no_component ? void() : void(elements_[I] = copy[at]), at++), ...);
        return *this;
    }

    T *elements_;
};

} // namespace sycl::detail::arrays
