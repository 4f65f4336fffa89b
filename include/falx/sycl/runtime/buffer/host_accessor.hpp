/* Accessors for the program itself. */
#pragma once

#include "accessor.hpp"

namespace sycl
{

namespace detail
{

/* Later commands wait for its end. It keeps the buffer, whose own end waits for those. */
struct host_access final : counted {
    explicit host_access(const requirement &wanted) : buffer(counted::retain(wanted.buffer))
    {
        const bool discards = wanted.discards && wanted.is_contiguous;
        const uint32_t mode = discards ? uint32_t{FALX_ACCESS_WRITE} : wanted.mode;
        address = wanted.buffer->address(nullptr, mode);
        mapping = wanted.buffer->map(wanted.first, wanted.bytes, mode);
    }

    const shared<counted> buffer;
    owned_mapping mapping;
    void *address;
};

} // namespace detail

template <typename T, int Dimensions, access_mode Mode>
class host_accessor : public detail::elements<T, Dimensions, Mode>
{
    using base = detail::elements<T, Dimensions, Mode>;
    static constexpr int rank = base::rank;
    template <int D>
    using if_writable_scalar = detail::when<D == 0 && Mode != access_mode::read>;

public:
    using typename base::value_type;

    host_accessor() = default;

#define FALX_SYCL_CONSTRUCTORS(size, first, ...)                                                   \
    template <typename U, typename Allocator, typename base::template if_source<U> = 0>            \
    host_accessor(buffer<U, rank, Allocator> &__VA_ARGS__, const property_list &given = {})        \
        : base(source, size, first, false, given)                                                  \
    {                                                                                              \
        map();                                                                                     \
    }                                                                                              \
    template <typename U, typename Allocator, typename base::template if_source<U> = 0>            \
    host_accessor(buffer<U, rank, Allocator> &__VA_ARGS__, mode_tag_t<Mode>,                       \
                  const property_list &given = {})                                                 \
        : base(source, size, first, false, given)                                                  \
    {                                                                                              \
        map();                                                                                     \
    }
    FALX_SYCL_CONSTRUCTORS(base::all_of(source), {}, source)
    FALX_SYCL_CONSTRUCTORS(extent, {}, source, range<rank> extent)
    FALX_SYCL_CONSTRUCTORS(extent, offset, source, range<rank> extent, id<rank> offset)
#undef FALX_SYCL_CONSTRUCTORS

    template <typename U, access_mode OtherMode,
              detail::when<detail::narrows_to<U, OtherMode, T, Mode>> = 0>
    host_accessor(const host_accessor<U, Dimensions, OtherMode> &other)
        : base(other), access_(other.access_)
    {
    }

    void swap(host_accessor &other) { std::swap(*this, other); }

    // NOLINTBEGIN(misc-unconventional-assign-operator): these assign to the element.
    template <int D = Dimensions, if_writable_scalar<D> = 0>
    const host_accessor &operator=(const T &value) const
    {
        *this->first_ = value;
        return *this;
    }
    template <int D = Dimensions, if_writable_scalar<D> = 0>
    const host_accessor &operator=(T &&value) const
    {
        *this->first_ = std::move(value);
        return *this;
    }
    // NOLINTEND(misc-unconventional-assign-operator)

    /* The start of the buffer, whatever the offset. */
    value_type *get_pointer() const noexcept { return this->start_of_buffer(); }

private:
    template <typename, int, access_mode>
    friend class host_accessor;

    void map()
    {
        access_ = detail::shared<detail::host_access>(new detail::host_access(this->describe(0)));
        this->point_into(access_->address);
    }

    detail::shared<detail::host_access> access_;
};

#define FALX_SYCL_GUIDES(...)                                                                      \
    template <typename T, int D, typename Allocator>                                               \
    host_accessor(__VA_ARGS__, const property_list & = {}) -> host_accessor<T, D>;                 \
    template <typename T, int D, typename Allocator, access_mode Mode>                             \
    host_accessor(__VA_ARGS__, mode_tag_t<Mode>, const property_list & = {})                       \
        -> host_accessor<T, D, Mode>;
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, detail::given<range<D>>)
FALX_SYCL_GUIDES(buffer<T, D, Allocator> &, detail::given<range<D>>, detail::given<id<D>>)
#undef FALX_SYCL_GUIDES

template <typename T, int D, access_mode Mode>
struct is_property_of<property::no_init, host_accessor<T, D, Mode>> : std::true_type {
};

/* SYCL 1.2.1's name for it. */
template <typename T, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<T, Dimensions, Mode, target::host_buffer, IsPlaceholder>
    : public host_accessor<T, Dimensions, Mode>
{
public:
    using host_accessor<T, Dimensions, Mode>::host_accessor;
    using host_accessor<T, Dimensions, Mode>::operator=;

    bool is_placeholder() const { return false; }
};

namespace detail
{

template <typename Buffer>
struct deduced {
    template <typename... Rest>
    static auto for_command(Buffer &source, Rest &&...rest)
    {
        return accessor(source, std::forward<Rest>(rest)...);
    }

    template <typename... Rest>
    static auto for_host(Buffer &source, Rest &&...rest)
    {
        return host_accessor(source, std::forward<Rest>(rest)...);
    }

    /* DPC++ takes a handler here, for a host task. */
    template <typename... Rest>
    static auto for_host(Buffer &source, handler &group, Rest &&...rest)
    {
        return accessor(source, group, std::forward<Rest>(rest)...);
    }
};

} // namespace detail
} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <typename T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, D, Mode>> : sycl::detail::accessor_hash {
};
// NOLINTEND(bugprone-std-namespace-modification)
