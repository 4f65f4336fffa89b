/* The members that vec and its swizzles share. */
#pragma once

#include "elementwise.hpp"
#include "rounding_mode.hpp"

namespace sycl
{

struct elem {
    static constexpr int x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3;
    static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
    static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

namespace detail
{

/* The index of the fourth of three components, which hi() and odd() name. */
inline constexpr int no_component = -1;

constexpr int stored_components(int count)
{
    return count == 3 ? 4 : count;
}

/* Not in `detail` itself, whose functions a call with a vec would then find. */
namespace arrays
{

/* Self has operator[], and `view<I...>()`, which makes a swizzle. */
template <typename Self, typename T, int N>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility)
class components : public elementwise<Self, vec<T, N>>
{
    static_assert(N == 1 || N == 2 || N == 3 || N == 4 || N == 8 || N == 16,
                  "a vec or a swizzle has 1, 2, 3, 4, 8 or 16 elements; marray takes any number");

public:
    using element_type = T;
    using value_type = T;

    static constexpr size_t size() noexcept { return N; }
    static constexpr size_t byte_size() noexcept { return sizeof(T) * stored_components(N); }
    static constexpr size_t get_count() { return size(); }
    static constexpr size_t get_size() { return byte_size(); }

    template <typename To, rounding_mode Mode = rounding_mode::automatic>
    constexpr vec<To, N> convert() const
    {
        return lifted<detail::convert<To, Mode, T>>::template call<vec<To, N>>(self());
    }

    template <typename To>
    constexpr To as() const
    {
        static_assert(sizeof(To) == byte_size(), "as() needs a type of the same size");
        return __builtin_bit_cast(To, vec<T, N>(self()));
    }

    /* These take pointers, multi_ptrs and accessors. A program may name the address space. */
    template <auto..., typename Pointer>
    constexpr void load(size_t offset, const Pointer &from)
    {
        vec<T, N> loaded{};
#pragma GCC unroll 16
        for (int i = 0; i < N; i++)
            loaded[i] = (&from[0])[offset * N + static_cast<size_t>(i)];
        self() = loaded;
    }

    template <auto..., typename Pointer>
    constexpr void store(size_t offset, const Pointer &to) const
    {
        lifted<unchanged<T>>::template write<N>(&to[0] + offset * N, vec<T, N>(self()));
    }

#define FALX_SYCL_MEMBER(name, ...)                                                                \
    constexpr decltype(auto) name() { return __VA_ARGS__; }                                        \
    constexpr decltype(auto) name() const { return __VA_ARGS__; }

    template <int... I>
    constexpr auto swizzle()
    {
        return self().template view<checked<I>()...>();
    }
    template <int... I>
    constexpr auto swizzle() const
    {
        return self().template view<checked<I>()...>();
    }

    FALX_SYCL_MEMBER(lo, half_of<0, 1>(self(), half_count{}))
    FALX_SYCL_MEMBER(hi, half_of<(N + 1) / 2, 1>(self(), half_count{}))
    FALX_SYCL_MEMBER(even, half_of<0, 2>(self(), half_count{}))
    FALX_SYCL_MEMBER(odd, half_of<1, 2>(self(), half_count{}))

#define FALX_SYCL_ONE(name) FALX_SYCL_MEMBER(name, self()[checked<elem::name>()])
#define FALX_SYCL_FOUR(p, q, r, s)                                                                 \
    FALX_SYCL_ONE(p) FALX_SYCL_ONE(q) FALX_SYCL_ONE(r) FALX_SYCL_ONE(s)
    FALX_SYCL_FOUR(x, y, z, w)
    FALX_SYCL_FOUR(r, g, b, a)
    FALX_SYCL_FOUR(s0, s1, s2, s3)
    FALX_SYCL_FOUR(s4, s5, s6, s7)
    FALX_SYCL_FOUR(s8, s9, sA, sB)
    FALX_SYCL_FOUR(sC, sD, sE, sF)
#undef FALX_SYCL_FOUR
#undef FALX_SYCL_ONE

#ifdef SYCL_SIMPLE_SWIZZLES
    /* Each level appends each of the four letters to a name and its indices. */
    // clang-format off
#define FALX_SYCL_NAMED(name, ...) FALX_SYCL_MEMBER(name, swizzle<__VA_ARGS__>())
#define FALX_SYCL_FOURTH(p, q, r, s, name, ...) FALX_SYCL_NAMED(name, __VA_ARGS__) \
    FALX_SYCL_NAMED(name##p, __VA_ARGS__, 0) FALX_SYCL_NAMED(name##q, __VA_ARGS__, 1) \
    FALX_SYCL_NAMED(name##r, __VA_ARGS__, 2) FALX_SYCL_NAMED(name##s, __VA_ARGS__, 3)
#define FALX_SYCL_THIRD(p, q, r, s, name, ...) FALX_SYCL_NAMED(name, __VA_ARGS__) \
    FALX_SYCL_FOURTH(p, q, r, s, name##p, __VA_ARGS__, 0) \
    FALX_SYCL_FOURTH(p, q, r, s, name##q, __VA_ARGS__, 1) \
    FALX_SYCL_FOURTH(p, q, r, s, name##r, __VA_ARGS__, 2) \
    FALX_SYCL_FOURTH(p, q, r, s, name##s, __VA_ARGS__, 3)
#define FALX_SYCL_SECOND(p, q, r, s, name, index) \
    FALX_SYCL_THIRD(p, q, r, s, name##p, index, 0) FALX_SYCL_THIRD(p, q, r, s, name##q, index, 1) \
    FALX_SYCL_THIRD(p, q, r, s, name##r, index, 2) FALX_SYCL_THIRD(p, q, r, s, name##s, index, 3)
#define FALX_SYCL_FIRST(p, q, r, s) \
    FALX_SYCL_SECOND(p, q, r, s, p, 0) FALX_SYCL_SECOND(p, q, r, s, q, 1) \
    FALX_SYCL_SECOND(p, q, r, s, r, 2) FALX_SYCL_SECOND(p, q, r, s, s, 3)
    // clang-format on
    FALX_SYCL_FIRST(x, y, z, w)
    FALX_SYCL_FIRST(r, g, b, a)
#undef FALX_SYCL_FIRST
#undef FALX_SYCL_SECOND
#undef FALX_SYCL_THIRD
#undef FALX_SYCL_FOURTH
#undef FALX_SYCL_NAMED
#endif
#undef FALX_SYCL_MEMBER

private:
    using half_count = std::make_integer_sequence<int, (N + 1) / 2>;

    constexpr Self &self() { return static_cast<Self &>(*this); }
    constexpr const Self &self() const { return static_cast<const Self &>(*this); }

    template <int I>
    static constexpr int checked()
    {
        static_assert(I >= 0 && I < N, "the vec has no such element");
        return I;
    }

    template <int First, int Step, typename Whole, int... I>
    static constexpr auto half_of(Whole &whole, std::integer_sequence<int, I...>)
    {
        static_assert(N > 1, "a vec of one element has no halves");
        return whole.template view<(First + Step * I < N ? First + Step * I : no_component)...>();
    }
};

} // namespace arrays
} // namespace detail
} // namespace sycl
