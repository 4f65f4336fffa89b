/* An array in a work-group's local memory. */
#pragma once

#include "../../detail/internals.hpp"
#include "../../kernel/device/builtins.hpp"
#include "../../kernel/index/id.hpp"
#include "../../kernel/memory/multi_ptr.hpp"
#include "../platform/property_list.hpp"
#include "captures.hpp"
#include "subscripts.hpp"

namespace sycl
{

class handler;

/* It holds an offset into the block that a launch's local accessors share. As an argument of an
 * OpenCL C kernel it is only a size. */
template <typename T, int Dimensions>
class local_accessor : public detail::bases::without_properties
{
    static constexpr int rank = Dimensions == 0 ? 1 : Dimensions;
    template <int D>
    using if_writable_scalar = detail::when<D == 0 && !std::is_const_v<T>>;

public:
    using value_type = T;
    using reference = T &;
    using const_reference = const T &;
    template <access::decorated Decorated>
    using accessor_ptr = local_ptr<T, Decorated>;
    using iterator = T *;
    using const_iterator = const T *;
    using reverse_iterator = std::reverse_iterator<iterator>;
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;
    using difference_type = std::ptrdiff_t;
    using size_type = size_t;

    local_accessor() = default;
    template <int D = Dimensions, detail::when<D == 0> = 0>
    local_accessor(handler &command_group, const property_list & = {})
        : extent_(1), offset_(reserve(command_group))
    {
    }
    template <int D = Dimensions, detail::when<D != 0> = 0>
    local_accessor(range<rank> extent, handler &command_group, const property_list & = {})
        : extent_(extent), offset_(reserve(command_group))
    {
    }
    template <typename U, detail::when<std::is_same_v<const U, T> && !std::is_const_v<U>> = 0>
    local_accessor(const local_accessor<U, Dimensions> &other)
        : extent_(other.extent_), offset_(other.offset_)
    {
    }

#ifndef __SYCL_DEVICE_ONLY__
    local_accessor(const local_accessor &other) : extent_(other.extent_), offset_(other.offset_)
    {
        const detail::capture_scope *const scope = detail::capture_scope::current;
        if (scope && scope->kind == detail::capture_scope::kernel_without_groups && !empty())
            detail::fail(errc::kernel_argument, "a kernel without work-groups has no local memory; "
                                                "launch it over an nd_range");
    }
    local_accessor &operator=(const local_accessor &) = default;
#endif

    void swap(local_accessor &other) { std::swap(*this, other); }

    range<rank> get_range() const { return extent_; }
    size_t size() const noexcept { return extent_.size(); }
    size_t byte_size() const noexcept { return size() * sizeof(T); }
    size_t max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
    bool empty() const noexcept { return size() == 0; }
    size_t get_count() const { return size(); }
    size_t get_size() const { return byte_size(); }

    operator std::conditional_t<Dimensions == 0, reference, detail::no_number>() const
    {
        static_assert(Dimensions == 0, "only an accessor of no dimensions is its element");
        return *begin();
    }
    // NOLINTBEGIN(misc-unconventional-assign-operator): these assign to the element.
    template <int D = Dimensions, if_writable_scalar<D> = 0>
    const local_accessor &operator=(const T &value) const
    {
        *begin() = value;
        return *this;
    }
    template <int D = Dimensions, if_writable_scalar<D> = 0>
    const local_accessor &operator=(T &&value) const
    {
        *begin() = std::move(value);
        return *this;
    }
    // NOLINTEND(misc-unconventional-assign-operator)

    reference operator[](id<rank> at) const { return begin()[detail::linear(at, extent_)]; }
    /* A template, so that an item<1> chooses the form above. */
    template <typename = void>
    decltype(auto) operator[](size_t index) const
    {
        return detail::subscript<
            detail::subscripted<T, access_mode::read_write, access::address_space::local_space>>(
            begin(), extent_, index);
    }

    local_ptr<T> get_pointer() const { return begin(); }
    template <access::decorated Decorated>
    accessor_ptr<Decorated> get_multi_ptr() const
    {
        return accessor_ptr<Decorated>(begin());
    }

    iterator begin() const
    {
        void *first = detail::builtin::local_memory() + offset_ * alignment();
        return static_cast<T *>(detail::builtin::bounded(first, 0, byte_size()));
    }
    iterator end() const { return begin() + size(); }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }
    reverse_iterator rbegin() const { return reverse_iterator(end()); }
    reverse_iterator rend() const { return reverse_iterator(begin()); }
    const_reverse_iterator crbegin() const { return rbegin(); }
    const_reverse_iterator crend() const { return rend(); }

    friend bool operator==(const local_accessor &a, const local_accessor &b)
    {
        return a.offset_ == b.offset_ && a.size() == b.size();
    }
    friend bool operator!=(const local_accessor &a, const local_accessor &b) { return !(a == b); }

private:
    template <typename, int>
    friend class local_accessor;
    friend std::hash<local_accessor>;

    static constexpr size_t alignment() { return alignof(T) > 16 ? alignof(T) : 16; }

    size_t reserve(handler &command_group) const
    {
        return detail::internals::reserve_local<T>(command_group, size()) / alignment();
    }

    range<rank> extent_;
    size_t offset_ = 0; /* in units of the alignment, which the compiler so can see */
};

/* SYCL 1.2.1's name for it. */
template <typename T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<T, Dimensions, Mode, target::local, IsPlaceholder>
    : public local_accessor<T, Dimensions>
{
    using base = local_accessor<T, Dimensions>;
    using subscripted = detail::subscripted<T, Mode, access::address_space::local_space>;
    static constexpr int rank = Dimensions == 0 ? 1 : Dimensions;

public:
    using base::base;
    using base::operator=;

    operator std::conditional_t<Dimensions == 0, typename subscripted::type, detail::no_number>()
        const
    {
        return subscripted::at(this->begin());
    }
    typename subscripted::type operator[](id<rank> at) const
    {
        return subscripted::at(&base::operator[](at));
    }
    template <typename = void>
    decltype(auto) operator[](size_t index) const
    {
        return detail::subscript<subscripted>(this->begin(), this->get_range(), index);
    }
};

} // namespace sycl

template <typename T, int Dimensions>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): SYCL asks for it.
struct std::hash<sycl::local_accessor<T, Dimensions>> {
    size_t operator()(const sycl::local_accessor<T, Dimensions> &local) const noexcept
    {
        return local.offset_;
    }
};
