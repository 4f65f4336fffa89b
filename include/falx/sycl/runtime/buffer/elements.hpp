/* What the accessors of a buffer share: a box of its elements. */
#pragma once

#include "../../kernel/device/builtins.hpp"
#include "../memory/subscripts.hpp"
#include "box_iterator.hpp"
#include "buffer.hpp"
#include "requirements.hpp"

namespace sycl
{

template <access_mode Mode, target Target>
struct mode_target_tag_t {
    explicit mode_target_tag_t() = default;
};
template <access_mode Mode>
using mode_tag_t = mode_target_tag_t<Mode, target::device>;

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task>
    read_write_host_task{};
inline constexpr mode_target_tag_t<access_mode::read, target::constant_buffer> read_constant{};

namespace detail
{

/* An accessor converts to one that only reads. */
template <typename From, access_mode FromMode, typename To, access_mode ToMode>
inline constexpr bool narrows_to =
    std::is_same_v<const From, const To> &&
    (ToMode == access_mode::read
         ? FromMode == access_mode::read || FromMode == access_mode::read_write
         : FromMode == ToMode);

template <typename T, int Dimensions, access_mode Mode>
class elements
{
    static_assert(!std::is_const_v<T> || Mode == access_mode::read,
                  "an accessor of const elements has the mode read");

protected:
    static constexpr int rank = Dimensions == 0 ? 1 : Dimensions;
    static constexpr uint32_t access_flags =
        FALX_ACCESS_READ | (Mode == access_mode::read ? 0 : FALX_ACCESS_WRITE);
    template <typename U>
    using if_source = when<std::is_same_v<const U, const T> &&
                           (!std::is_const_v<U> || Mode == access_mode::read)>;
    using subscript_type = subscripted<std::conditional_t<Mode == access_mode::read, const T, T>,
                                       Mode, access::address_space::global_space>;

public:
    using value_type = std::conditional_t<Mode == access_mode::read, const T, T>;
    using reference = value_type &;
    using const_reference = const T &;
    using iterator = std::conditional_t<rank == 1, value_type *, box_iterator<value_type, rank>>;
    using const_iterator = std::conditional_t<rank == 1, const T *, box_iterator<const T, rank>>;
    using reverse_iterator = std::reverse_iterator<iterator>;
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;
    using difference_type = std::ptrdiff_t;
    using size_type = size_t;

    range<rank> get_range() const { return extent_; }
    id<rank> get_offset() const { return offset_; }
    size_t size() const noexcept { return extent_.size(); }
    size_t byte_size() const noexcept { return size() * sizeof(T); }
    size_t max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
    bool empty() const noexcept { return size() == 0; }
    size_t get_count() const { return size(); }
    size_t get_size() const { return byte_size(); }

    template <typename Property>
    bool has_property() const noexcept
    {
        return std::is_same_v<Property, property::no_init> && origin_.has_no_init;
    }
    template <typename Property>
    Property get_property() const
    {
        return (origin_.has_no_init ? property_list(no_init) : property_list())
            .template get_property<Property>();
    }

    operator std::conditional_t<Dimensions == 0, typename subscript_type::type, no_number>() const
    {
        static_assert(Dimensions == 0, "only an accessor of no dimensions is its element");
        return subscript_type::at(first());
    }

    typename subscript_type::type operator[](id<rank> at) const
    {
        return subscript_type::at(first() + linear(at, whole_));
    }
    /* A template, so that an item<1> chooses the form above. */
    template <typename = void>
    decltype(auto) operator[](size_t index) const
    {
        return subscript<subscript_type>(first(), whole_, index);
    }

    iterator begin() const noexcept { return at(0); }
    iterator end() const noexcept { return at(size()); }
    const_iterator cbegin() const noexcept { return begin(); }
    const_iterator cend() const noexcept { return end(); }
    reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
    reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
    const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
    const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

    friend bool operator==(const elements &a, const elements &b)
    {
        return a.origin_.serial == b.origin_.serial && a.origin_.buffer == b.origin_.buffer;
    }
    friend bool operator!=(const elements &a, const elements &b) { return !(a == b); }

protected:
    elements() = default;

    template <typename U, typename Allocator>
    elements(const buffer<U, rank, Allocator> &source, const range<rank> &extent,
             const id<rank> &offset, bool is_placeholder, const property_list &given)
        : extent_(extent), offset_(offset), whole_(source.get_range()),
          origin_{&internals::state(source), next_accessor_serial(), is_placeholder,
                  given.has_property<property::no_init>()}
    {
        check_inside("accessor", extent, offset, whole_);
        if (origin_.has_no_init && Mode == access_mode::read)
            fail(errc::invalid, "an accessor that only reads cannot have no_init");
    }

    template <typename U, access_mode OtherMode>
    explicit elements(const elements<U, Dimensions, OtherMode> &other)
        : first_(other.first_), extent_(other.extent_), offset_(other.offset_),
          whole_(other.whole_), origin_(other.origin_)
    {
    }

    /* Without dimensions it has the first element, if there is one. */
    template <typename Buffer>
    static range<rank> all_of(const Buffer &source)
    {
        if constexpr (Dimensions == 0)
            return source.size() > 0 ? 1 : 0;
        else
            return source.get_range();
    }

    /* `address` is that of the buffer. */
    void point_into(void *address)
    {
        first_ = address ? static_cast<value_type *>(address) + linear(offset_, whole_) : nullptr;
    }
    value_type *first() const
    {
        return static_cast<value_type *>(builtin::bounded(
            first_, linear(offset_, whole_) * sizeof(T), whole_.size() * sizeof(T)));
    }
    value_type *start_of_buffer() const { return first() - linear(offset_, whole_); }

    requirement describe(uint32_t more_flags) const
    {
        return {origin_.buffer,
                origin_.serial,
                access_flags | more_flags,
                empty() ? 0 : linear(offset_, whole_) * sizeof(T),
                elements_spanned(extent_, whole_) * sizeof(T),
                is_contiguous(extent_, whole_),
                origin_.has_no_init || Mode == access_mode::discard_write ||
                    Mode == access_mode::discard_read_write};
    }

    value_type *first_ = nullptr;
    range<rank> extent_;
    id<rank> offset_;
    range<rank> whole_;
    accessor_origin origin_;

private:
    template <typename, int, access_mode>
    friend class elements;
    friend struct accessor_parts;

    iterator at(size_t index) const
    {
        if constexpr (rank == 1)
            return first() + index;
        else
            return {first(), extent_, whole_, index};
    }
};

/* For the commands that take accessors. */
struct accessor_parts {
    template <typename T, int D, access_mode Mode>
    static const accessor_origin &origin(const elements<T, D, Mode> &of)
    {
        return of.origin_;
    }
    template <typename T, int D, access_mode Mode>
    static auto whole(const elements<T, D, Mode> &of)
    {
        return of.whole_;
    }
    template <typename T, int D, access_mode Mode>
    static requirement describe(const elements<T, D, Mode> &of, uint32_t more_flags)
    {
        return of.describe(more_flags);
    }
};

struct accessor_hash {
    template <typename T, int D, access_mode Mode>
    size_t operator()(const elements<T, D, Mode> &of) const noexcept
    {
        return accessor_parts::origin(of).serial;
    }
};

} // namespace detail
} // namespace sycl
