/* Pointers that name their address space. The compiler infers spaces, so all are plain pointers. */
#pragma once

#include "../../detail/common.hpp"
#include "access.hpp"

#include <string> /* for the tags of iterators, without all of <iterator> */

namespace sycl
{

template <typename T, int Dimensions = 1>
class local_accessor;

namespace detail
{
template <typename T>
inline constexpr access_mode usual_mode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;

constexpr access::address_space space_of(target of)
{
    return of == target::local             ? access::address_space::local_space
           : of == target::constant_buffer ? access::address_space::constant_space
                                           : access::address_space::global_space;
}
} // namespace detail

template <typename T, int Dimensions = 1, access_mode Mode = detail::usual_mode<T>,
          target Target = target::device,
          access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor;

template <typename T>
struct remove_decoration {
    using type = T;
};
template <typename T>
using remove_decoration_t = T;

/* It converts to its pointer, which so gives it comparisons and differences. */
template <typename T, access::address_space Space,
          access::decorated Decorated = access::decorated::legacy>
class multi_ptr
{
    using space = access::address_space;
    static constexpr bool is_legacy = Decorated == access::decorated::legacy;

    template <typename From, space FromSpace>
    static constexpr bool widens =
        std::is_convertible_v<From *, T *> && (FromSpace == Space || Space == space::generic_space);
    template <typename From, space FromSpace>
    static constexpr bool narrows =
        !widens<From, FromSpace> && (FromSpace == Space || FromSpace == space::generic_space) &&
        (std::is_convertible_v<From *, T *> ||
         (std::is_void_v<From> && std::is_convertible_v<T *, const volatile void *> &&
          (std::is_const_v<T> || !std::is_const_v<From>)));

public:
    static constexpr bool is_decorated = Decorated == access::decorated::yes;
    static constexpr access::address_space address_space = Space;

    using value_type = T;
    using pointer = T *;
    using reference = std::add_lvalue_reference_t<T>;
    using iterator_category = std::random_access_iterator_tag;
    using difference_type = std::ptrdiff_t;

    using element_type = T;
    using pointer_t = pointer;
    using const_pointer_t = const T *;
    using reference_t = reference;
    using const_reference_t = std::add_lvalue_reference_t<const T>;

    multi_ptr() = default;
    multi_ptr(std::nullptr_t) {}
    template <bool Legacy = is_legacy, detail::when<Legacy> = 0>
    multi_ptr(pointer address) : address_(address)
    {
    }
    template <bool Legacy = is_legacy, detail::when<!Legacy> = 0>
    explicit multi_ptr(pointer address) : address_(address)
    {
    }
    template <typename U, int Dimensions, detail::when<widens<U, space::local_space>> = 0>
    multi_ptr(const local_accessor<U, Dimensions> &elements) : address_(elements.begin())
    {
    }
    template <
        typename U, int Dimensions, access_mode Mode, target Target,
        access::placeholder IsPlaceholder,
        detail::when<widens<std::conditional_t<Mode == access_mode::read && !is_legacy, const U, U>,
                            detail::space_of(Target)>> = 0>
    multi_ptr(const accessor<U, Dimensions, Mode, Target, IsPlaceholder> &elements)
        : address_(const_cast<U *>(static_cast<const U *>(elements.get_pointer())))
    {
    }
    template <typename U, space S, access::decorated D, detail::when<widens<U, S>> = 0>
    multi_ptr(const multi_ptr<U, S, D> &other) : address_(other.get())
    {
    }
    template <typename U, space S, access::decorated D, detail::when<narrows<U, S>> = 0>
    explicit multi_ptr(const multi_ptr<U, S, D> &other)
        : address_(static_cast<pointer>(other.get()))
    {
    }

    pointer get() const { return address_; }
    pointer get_raw() const { return address_; }
    pointer get_decorated() const { return address_; }
    operator pointer() const { return address_; }

    reference operator*() const { return *address_; }
    pointer operator->() const { return address_; }
    reference operator[](difference_type index) const { return address_[index]; }

    /* A hint, which falx does not take. */
    void prefetch(size_t) const {}

    friend multi_ptr &operator+=(multi_ptr &p, difference_type n) { return p = p + n; }
    friend multi_ptr &operator-=(multi_ptr &p, difference_type n) { return p = p - n; }
    friend multi_ptr &operator++(multi_ptr &p) { return p += 1; }
    friend multi_ptr &operator--(multi_ptr &p) { return p -= 1; }
    friend multi_ptr operator++(multi_ptr &p, int) { return ++p - 1; }
    friend multi_ptr operator--(multi_ptr &p, int) { return --p + 1; }
    multi_ptr operator+(difference_type n) const { return multi_ptr(address_ + n); }
    multi_ptr operator-(difference_type n) const { return multi_ptr(address_ - n); }

    /* Plain pointers have no order with nullptr. */
    friend bool operator<(const multi_ptr &, std::nullptr_t) { return false; }
    friend bool operator>(const multi_ptr &p, std::nullptr_t) { return p.address_ != nullptr; }
    friend bool operator<=(const multi_ptr &p, std::nullptr_t) { return p.address_ == nullptr; }
    friend bool operator>=(const multi_ptr &, std::nullptr_t) { return true; }
    friend bool operator<(std::nullptr_t, const multi_ptr &p) { return p.address_ != nullptr; }
    friend bool operator>(std::nullptr_t, const multi_ptr &) { return false; }
    friend bool operator<=(std::nullptr_t, const multi_ptr &) { return true; }
    friend bool operator>=(std::nullptr_t, const multi_ptr &p) { return p.address_ == nullptr; }

private:
    pointer address_ = nullptr;
};

template <typename T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>)
    -> multi_ptr<T, access::address_space::local_space, access::decorated::no>;

template <typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, Target, IsPlaceholder>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read, const T, T>,
                 detail::space_of(Target), access::decorated::no>;

#define FALX_SYCL_POINTER_ALIASES(name)                                                            \
    template <typename T, access::decorated Decorated = access::decorated::legacy>                 \
    using name##_ptr = multi_ptr<T, access::address_space::name##_space, Decorated>;               \
    template <typename T>                                                                          \
    using raw_##name##_ptr = name##_ptr<T, access::decorated::no>;                                 \
    template <typename T>                                                                          \
    using decorated_##name##_ptr = name##_ptr<T, access::decorated::yes>;
FALX_SYCL_POINTER_ALIASES(global)
FALX_SYCL_POINTER_ALIASES(local)
FALX_SYCL_POINTER_ALIASES(private)
FALX_SYCL_POINTER_ALIASES(generic)
#undef FALX_SYCL_POINTER_ALIASES

template <typename T>
using constant_ptr = multi_ptr<T, access::address_space::constant_space>;

/* Unchecked: a pointer into another space does not become null. */
template <access::address_space Space, access::decorated Decorated, typename T>
multi_ptr<T, Space, Decorated> address_space_cast(T *address)
{
    return multi_ptr<T, Space, Decorated>(address);
}

template <typename T, access::address_space Space,
          access::decorated Decorated = access::decorated::legacy>
multi_ptr<T, Space, Decorated> make_ptr(T *address)
{
    return multi_ptr<T, Space, Decorated>(address);
}

} // namespace sycl
