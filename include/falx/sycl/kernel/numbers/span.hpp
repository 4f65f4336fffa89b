/* C++20's span, for C++17. */
#pragma once

#include "../../detail/common.hpp"

#include <array>
#include <string> /* for std::data and std::reverse_iterator, without all of <iterator> */

namespace sycl
{

inline constexpr size_t dynamic_extent = SIZE_MAX;

template <typename T, size_t Extent = dynamic_extent>
class span;

namespace detail
{

template <typename Range>
using range_element = std::remove_pointer_t<decltype(std::data(std::declval<Range &>()))>;

/* The size that a range's type fixes. */
template <typename Range>
inline constexpr size_t extent_of = dynamic_extent;
template <typename Range>
inline constexpr size_t extent_of<const Range> = extent_of<Range>;
template <typename T, size_t N>
inline constexpr size_t extent_of<T[N]> = N;
template <typename T, size_t N>
inline constexpr size_t extent_of<const T[N]> = N;
template <typename T, size_t N>
inline constexpr size_t extent_of<std::array<T, N>> = N;
template <typename T, size_t N>
inline constexpr size_t extent_of<span<T, N>> = N;

} // namespace detail

template <typename T, size_t Extent>
class span
{
    static constexpr bool is_dynamic = Extent == dynamic_extent;

    template <typename Range, size_t Size = detail::extent_of<std::remove_reference_t<Range>>>
    static constexpr bool can_show =
        std::is_convertible_v<detail::range_element<Range> (*)[], T (*)[]> &&
        (is_dynamic || Size == dynamic_extent || Size == Extent);

public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using size_type = size_t;
    using difference_type = std::ptrdiff_t;
    using pointer = T *;
    using const_pointer = const T *;
    using reference = T &;
    using const_reference = const T &;
    using iterator = T *;
    using reverse_iterator = std::reverse_iterator<T *>;

    static constexpr size_t extent = Extent;

    template <size_t Size = Extent, detail::when<Size == 0 || Size == dynamic_extent> = 0>
    constexpr span() noexcept : span(nullptr, 0)
    {
    }
    constexpr span(T *first, size_t count) : data_(first), size_(count) {}
    /* A template, so that a count of 0 is not taken for a pointer. */
    template <typename End, detail::when<std::is_convertible_v<End, T *>> = 0>
    constexpr span(T *first, End last) : span(first, static_cast<size_t>(last - first))
    {
    }
    template <typename Range, typename = detail::range_element<Range>,
              detail::when<can_show<Range>> = 0>
    constexpr span(Range &&range) // NOLINT(bugprone-forwarding-reference-overload): also copies.
        : span(std::data(range), std::size(range))
    {
    }

    constexpr T *data() const noexcept { return data_; }
    constexpr size_t size() const noexcept { return is_dynamic ? size_ : Extent; }
    constexpr size_t size_bytes() const noexcept { return size() * sizeof(T); }
    constexpr bool empty() const noexcept { return size() == 0; }

    constexpr T &operator[](size_t i) const { return data_[i]; }
    constexpr T &front() const { return data_[0]; }
    constexpr T &back() const { return data_[size() - 1]; }

    constexpr T *begin() const noexcept { return data_; }
    constexpr T *end() const noexcept { return data_ + size(); }
    constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
    constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

    constexpr span<T> subspan(size_t offset, size_t count = dynamic_extent) const
    {
        return {data_ + offset, count == dynamic_extent ? size() - offset : count};
    }
    constexpr span<T> first(size_t count) const { return subspan(0, count); }
    constexpr span<T> last(size_t count) const { return subspan(size() - count); }

    template <size_t Offset, size_t Count = dynamic_extent>
    constexpr auto subspan() const
    {
        static_assert(Offset <= Extent && (Count == dynamic_extent || Count <= Extent - Offset),
                      "the part does not lie within the span");
        constexpr size_t left = Count != dynamic_extent || is_dynamic ? Count : Extent - Offset;
        return span<T, left>(subspan(Offset, Count));
    }
    template <size_t Count>
    constexpr span<T, Count> first() const
    {
        return subspan<0, Count>();
    }
    template <size_t Count>
    constexpr span<T, Count> last() const
    {
        static_assert(Count <= Extent, "the part does not lie within the span");
        return last(Count);
    }

private:
    T *data_;
    size_t size_;
};

template <typename Range>
span(Range &&)
    -> span<detail::range_element<Range>, detail::extent_of<std::remove_reference_t<Range>>>;
template <typename T, typename EndOrCount>
span(T *, EndOrCount) -> span<T>;

template <typename T, size_t N>
span<const std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_bytes(span<T, N> whole) noexcept
{
    return {reinterpret_cast<const std::byte *>(whole.data()), whole.size_bytes()};
}

template <typename T, size_t N, detail::when<!std::is_const_v<T>> = 0>
span<std::byte, N == dynamic_extent ? N : N * sizeof(T)>
as_writable_bytes(span<T, N> whole) noexcept
{
    return {reinterpret_cast<std::byte *>(whole.data()), whole.size_bytes()};
}

} // namespace sycl
