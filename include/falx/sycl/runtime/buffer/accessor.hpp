/* Accessors for commands. */
#pragma once

#include "../../kernel/numbers/device_copyable.hpp"
#include "elements.hpp"

namespace sycl
{

/* On a device it is plain data. On the host a copy may get another address; see capture_scope. */
template <typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
class accessor : public detail::elements<T, Dimensions, Mode>
{
    using base = detail::elements<T, Dimensions, Mode>;
    static constexpr int rank = base::rank;
    static constexpr uint32_t side = Target == target::host_task ? FALX_ACCESS_ON_HOST : 0;
    template <int D>
    using if_writable_scalar = detail::when<D == 0 && Mode != access_mode::read>;

public:
    using typename base::value_type;
    template <access::decorated Decorated>
    using accessor_ptr = global_ptr<value_type, Decorated>;

    accessor() = default;

#define FALX_SYCL_CONSTRUCTORS(group, size, first, ...)                                            \
    template <typename U, typename Allocator, typename base::template if_source<U> = 0>            \
    accessor(buffer<U, rank, Allocator> &__VA_ARGS__, const property_list &given = {})             \
        : accessor(group, source, size, first, given)                                              \
    {                                                                                              \
    }                                                                                              \
    template <typename U, typename Allocator, target Any,                                          \
              typename base::template if_source<U> = 0>                                            \
    accessor(buffer<U, rank, Allocator> &__VA_ARGS__, mode_target_tag_t<Mode, Any>,                \
             const property_list &given = {})                                                      \
        : accessor(group, source, size, first, given)                                              \
    {                                                                                              \
    }
    FALX_SYCL_CONSTRUCTORS(nullptr, base::all_of(source), {}, source)
    FALX_SYCL_CONSTRUCTORS(nullptr, extent, {}, source, range<rank> extent)
    FALX_SYCL_CONSTRUCTORS(nullptr, extent, offset, source, range<rank> extent, id<rank> offset)
    FALX_SYCL_CONSTRUCTORS(&group, base::all_of(source), {}, source, handler &group)
    FALX_SYCL_CONSTRUCTORS(&group, extent, {}, source, handler &group, range<rank> extent)
    FALX_SYCL_CONSTRUCTORS(&group, extent, offset, source, handler &group, range<rank> extent,
                           id<rank> offset)
#undef FALX_SYCL_CONSTRUCTORS

    template <typename U, access_mode OtherMode, access::placeholder Other,
              detail::when<detail::narrows_to<U, OtherMode, T, Mode>> = 0>
    accessor(const accessor<U, Dimensions, OtherMode, Target, Other> &other) : base(other)
    {
    }

#ifndef __SYCL_DEVICE_ONLY__
    accessor(const accessor &other) : base(other)
    {
        if (detail::capture_scope::current && this->origin_.buffer)
            this->point_into(
                detail::requirements::rebind(*detail::capture_scope::current, this->origin_));
    }
    accessor &operator=(const accessor &) = default;
#endif

    void swap(accessor &other) { std::swap(*this, other); }
    bool is_placeholder() const { return this->origin_.is_placeholder; }

    // NOLINTBEGIN(misc-unconventional-assign-operator): these assign to the element.
    template <int D = Dimensions, if_writable_scalar<D> = 0>
    const accessor &operator=(const T &value) const
    {
        *this->first() = value;
        return *this;
    }
    template <int D = Dimensions, if_writable_scalar<D> = 0>
    const accessor &operator=(T &&value) const
    {
        *this->first() = std::move(value);
        return *this;
    }
    // NOLINTEND(misc-unconventional-assign-operator)

    /* These two give the start of the buffer, whatever the offset. */
    std::conditional_t<Target == target::host_task, value_type *,
                       std::conditional_t<Target == target::constant_buffer, constant_ptr<T>,
                                          global_ptr<value_type>>>
    get_pointer() const noexcept
    {
        if constexpr (Target == target::constant_buffer)
            return const_cast<T *>(this->start_of_buffer());
        else
            return this->start_of_buffer();
    }
    template <access::decorated Decorated>
    accessor_ptr<Decorated> get_multi_ptr() const noexcept
    {
        return accessor_ptr<Decorated>(this->start_of_buffer());
    }

private:
    template <typename Buffer>
    accessor(handler *group, const Buffer &source, const range<rank> &extent,
             const id<rank> &offset, const property_list &given)
        : base(source, extent, offset, !group, given)
    {
        if (group)
            this->point_into(detail::internals::require(*group, this->describe(side)));
        else if (Target == target::host_task)
            this->point_into(this->origin_.buffer->address(nullptr, base::access_flags));
    }
};

namespace detail
{
template <typename T>
inline constexpr bool is_accessor = false;
template <typename T, int D, access_mode Mode, target Target, access::placeholder IsPlaceholder>
inline constexpr bool is_accessor<accessor<T, D, Mode, Target, IsPlaceholder>> = true;
} // namespace detail

#define FALX_SYCL_GUIDES(...)                                                                      \
    template <typename T, int D, typename Allocator>                                               \
    accessor(__VA_ARGS__, const property_list & = {}) -> accessor<T, D>;                           \
    template <typename T, int D, typename Allocator, access_mode Mode, target Target>              \
    accessor(__VA_ARGS__, mode_target_tag_t<Mode, Target>, const property_list & = {})             \
        -> accessor<T, D, Mode, Target>;
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, detail::given<range<D>>)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, detail::given<range<D>>, detail::given<id<D>>)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, handler &)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, handler &, detail::given<range<D>>)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, handler &, detail::given<range<D>>,
                 detail::given<id<D>>)
#undef FALX_SYCL_GUIDES

/* As on a device, where they are trivially copyable. */
template <typename T, int D, access_mode Mode, target Target, access::placeholder IsPlaceholder>
struct is_device_copyable<accessor<T, D, Mode, Target, IsPlaceholder>>
    : std::bool_constant<Target != target::host_buffer> {
};
template <typename T, int D>
struct is_device_copyable<local_accessor<T, D>> : std::true_type {
};

template <typename T, int D, access_mode Mode, target Target, access::placeholder IsPlaceholder>
struct is_property_of<property::no_init, accessor<T, D, Mode, Target, IsPlaceholder>>
    : std::true_type {
};

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <typename T, int D, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder IsPlaceholder>
struct std::hash<sycl::accessor<T, D, Mode, Target, IsPlaceholder>>
    : std::conditional_t<Target == sycl::target::local, std::hash<sycl::local_accessor<T, D>>,
                         sycl::detail::accessor_hash> {
};
// NOLINTEND(bugprone-std-namespace-modification)
