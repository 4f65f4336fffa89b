/* Buffers. */
#pragma once

#include "../../kernel/index/region.hpp"
#include "../../kernel/memory/multi_ptr.hpp"
#include "host_data.hpp"

namespace sycl
{

class handler;

namespace detail
{

/* host_accessor.hpp defines it. */
template <typename Buffer>
struct deduced;

template <int D>
void check_inside(const char *what, const range<D> &part, const id<D> &first, const range<D> &whole)
{
    for (int d = 0; d < D; d++)
        if (part[d] > whole[d] || first[d] > whole[d] - part[d])
            fail(errc::invalid,
                 "the %s has %zu elements from %zu on in dimension %d, but its buffer has %zu",
                 what, part[d], first[d], d, whole[d]);
}

} // namespace detail

template <typename T, int Dimensions = 1, access_mode Mode = detail::usual_mode<T>>
class host_accessor;

template <typename T, int Dimensions = 1,
          typename Allocator = buffer_allocator<std::remove_const_t<T>>>
class buffer : public detail::reference<buffer<T, Dimensions, Allocator>>
{
    using extent = range<Dimensions>;
    using plain = std::remove_const_t<T>;
    template <typename Container>
    using if_container =
        detail::when<Dimensions == 1 && detail::is_container_of<Container, const T>>;
    template <typename Iterator>
    using if_iterator = detail::when<Dimensions == 1 && detail::is_iterator<Iterator>>;
    template <typename Pointer>
    using if_smart = detail::when<detail::is_smart_pointer_to<Pointer, const T>>;
    template <typename U, int D>
    using rebound = buffer<
        U, D,
        typename std::allocator_traits<Allocator>::template rebind_alloc<std::remove_const_t<U>>>;

public:
    using value_type = T;
    using reference = T &;
    using const_reference = const T &;
    using allocator_type = Allocator;

    buffer(const extent &size, const property_list &given = {}) : buffer(size, Allocator(), given)
    {
    }
    buffer(const extent &size, Allocator source, const property_list &given = {})
        : state_(detail::make_empty_buffer<plain>(bytes_of(size), source, given)), extent_(size),
          allocator_(std::move(source))
    {
    }

    buffer(plain *host, const extent &size, const property_list &given = {})
        : buffer(host, size, Allocator(), given)
    {
    }
    buffer(plain *host, const extent &size, Allocator source, const property_list &given = {})
        : buffer(static_cast<T *>(host), {}, size, std::move(source), given)
    {
    }
    buffer(const T *host, const extent &size, const property_list &given = {})
        : buffer(host, size, Allocator(), given)
    {
    }
    buffer(const T *host, const extent &size, Allocator source, const property_list &given = {})
        : buffer(host, {}, size, std::move(source), given)
    {
    }

    /* A std::shared_ptr, or a std::unique_ptr that is given up. */
    template <typename Pointer, if_smart<Pointer> = 0>
    buffer(Pointer host, const extent &size, const property_list &given = {})
        : buffer(std::move(host), size, Allocator(), given)
    {
    }
    template <typename Pointer, if_smart<Pointer> = 0>
    buffer(Pointer host, const extent &size, Allocator source, const property_list &given = {})
        : buffer(kept(), host.get(), host, size, std::move(source), given)
    {
    }

    template <typename Container, if_container<Container> = 0>
    buffer(Container &host, const property_list &given = {}) : buffer(host, Allocator(), given)
    {
    }
    template <typename Container, if_container<Container> = 0>
    buffer(Container &host, Allocator source, const property_list &given = {})
        : buffer(std::data(host), extent(std::size(host)), std::move(source), given)
    {
    }

    template <typename Iterator, if_iterator<Iterator> = 0>
    buffer(Iterator first, Iterator last, const property_list &given = {})
        : buffer(first, last, Allocator(), given)
    {
    }
    template <typename Iterator, if_iterator<Iterator> = 0>
    buffer(Iterator first, Iterator last, Allocator source, const property_list &given = {})
        : state_(detail::make_filled_buffer<plain>(first, last, source, given)),
          extent_(state_->bytes / sizeof(T)), allocator_(std::move(source))
    {
    }

    buffer(buffer &whole, const id<Dimensions> &first, const extent &size)
        : state_(new detail::buffer_state(whole.state_, whole.locate(first, size), bytes_of(size))),
          extent_(size), allocator_(whole.allocator_)
    {
    }

    extent get_range() const { return extent_; }
    size_t size() const noexcept { return extent_.size(); }
    size_t byte_size() const noexcept { return size() * sizeof(T); }
    size_t get_count() const { return size(); }
    size_t get_size() const { return byte_size(); }
    Allocator get_allocator() const { return allocator_; }
    bool is_sub_buffer() const { return state_->is_part(); }

    template <typename Property>
    bool has_property() const noexcept
    {
        return state_->properties.template has_property<Property>();
    }
    template <typename Property>
    Property get_property() const
    {
        return state_->properties.template get_property<Property>();
    }

    template <access_mode Mode = detail::usual_mode<T>, target Target = target::device>
    accessor<T, Dimensions, Mode, Target> get_access(handler &command_group)
    {
        return {*this, command_group};
    }
    template <access_mode Mode = detail::usual_mode<T>, target Target = target::device>
    accessor<T, Dimensions, Mode, Target> get_access(handler &command_group, extent size,
                                                     id<Dimensions> offset = {})
    {
        return {*this, command_group, size, offset};
    }
    template <access_mode Mode>
    accessor<T, Dimensions, Mode, target::host_buffer> get_access()
    {
        return accessor<T, Dimensions, Mode, target::host_buffer>(*this);
    }
    template <access_mode Mode>
    accessor<T, Dimensions, Mode, target::host_buffer> get_access(extent size,
                                                                  id<Dimensions> offset = {})
    {
        return {*this, size, offset};
    }
    /* These two take what follows the buffer in the accessors' constructors. */
    template <typename... Rest>
    auto get_access(Rest &&...rest)
    {
        return detail::deduced<buffer>::for_command(*this, std::forward<Rest>(rest)...);
    }
    template <typename... Rest>
    auto get_host_access(Rest &&...rest)
    {
        return detail::deduced<buffer>::for_host(*this, std::forward<Rest>(rest)...);
    }

    /* An output iterator, a std::weak_ptr or std::shared_ptr, or null. */
    template <typename Destination = std::nullptr_t>
    void set_final_data(Destination destination = nullptr)
    {
        state_->set_final_data(detail::make_final_data<plain>(std::move(destination)));
    }
    void set_write_back(bool is_wanted = true) { state_->set_write_back(is_wanted); }

    template <typename U, int D>
    rebound<U, D> reinterpret(range<D> size) const
    {
        if (rebound<U, D>::bytes_of(size) != byte_size())
            detail::fail(errc::invalid,
                         "the buffer has %zu bytes, which are not %zu elements of %zu bytes",
                         byte_size(), size.size(), sizeof(U));
        if constexpr (alignof(U) > alignof(T))
            state_->align_host(alignof(U));
        return {state_, size, typename rebound<U, D>::allocator_type(allocator_)};
    }
    template <typename U, int D = Dimensions>
    rebound<U, D> reinterpret() const
    {
        static_assert(D == 1 || (D == Dimensions && sizeof(U) == sizeof(T)),
                      "give the range of the new buffer, or make that one of one dimension");
        if constexpr (D == 1)
            return reinterpret<U, 1>(byte_size() / sizeof(U));
        else
            return reinterpret<U, D>(extent_);
    }

private:
    template <typename, int, typename>
    friend class buffer;
    friend detail::internals;
    struct kept {
    };

    buffer(detail::shared<detail::buffer_state> state, const extent &size, Allocator source)
        : state_(std::move(state)), extent_(size), allocator_(std::move(source))
    {
    }
    template <typename Host>
    buffer(Host *host, detail::shared<detail::counted> keeper, const extent &size, Allocator source,
           const property_list &given)
        : state_(detail::make_buffer_in<std::conditional_t<std::is_const_v<Host>, const T, T>>(
              host, bytes_of(size), std::move(keeper), given)),
          extent_(size), allocator_(std::move(source))
    {
    }
    template <typename Host, typename Pointer>
    buffer(kept, Host *host, Pointer &owner, const extent &size, Allocator source,
           const property_list &given)
        : buffer(host, detail::keep(std::move(owner)), size, std::move(source), given)
    {
    }

    static size_t bytes_of(const extent &size)
    {
        size_t bytes = sizeof(T);
        for (int d = 0; d < Dimensions; d++)
            if (__builtin_mul_overflow(bytes, size[d], &bytes))
                detail::fail(errc::invalid, "no buffer is that large; is a size negative?");
        return bytes;
    }

    /* The first byte of a sub-buffer. */
    size_t locate(const id<Dimensions> &first, const extent &size) const
    {
        if (is_sub_buffer())
            detail::fail(errc::invalid, "a sub-buffer has no sub-buffers; make it of the whole");
        detail::check_inside("sub-buffer", size, first, extent_);
        if (!detail::is_contiguous(size, extent_))
            detail::fail(errc::invalid, "a sub-buffer is one stretch of its buffer; take whole "
                                        "rows, or use a ranged accessor");
        return detail::linear(first, extent_) * sizeof(T);
    }

    const void *identity() const noexcept { return state_.get(); }

    detail::shared<detail::buffer_state> state_;
    extent extent_;
    Allocator allocator_;
};

template <typename Iterator, typename... Rest, detail::when<detail::is_iterator<Iterator>> = 0>
buffer(Iterator, Iterator, const Rest &...) -> buffer<
    typename std::iterator_traits<Iterator>::value_type, 1,
    detail::allocator_among<typename std::iterator_traits<Iterator>::value_type, Rest...>>;
template <typename T, int Dimensions, typename... Rest>
buffer(const T *, const range<Dimensions> &, const Rest &...)
    -> buffer<T, Dimensions, detail::allocator_among<T, Rest...>>;
template <typename T, int Dimensions>
buffer(const T *, const range<Dimensions> &, const property_list &) -> buffer<T, Dimensions>;
template <typename T>
buffer(const T *, size_t, const property_list & = {}) -> buffer<T, 1>;
template <typename Pointer, int Dimensions, typename... Rest,
          typename T = typename Pointer::element_type>
buffer(Pointer, const range<Dimensions> &, const Rest &...)
    -> buffer<T, Dimensions, detail::allocator_among<T, Rest...>>;
template <typename Container, typename... Rest,
          typename T = std::remove_const_t<detail::range_element<Container>>>
buffer(Container &, const Rest &...)
    -> buffer<std::enable_if_t<!std::is_array_v<Container> || sizeof...(Rest) == 0, T>, 1,
              detail::allocator_among<T, Rest...>>;
template <typename Container, typename T = std::remove_const_t<detail::range_element<Container>>>
buffer(Container &, const property_list &) -> buffer<T, 1>;

template <typename Property, typename T, int Dimensions, typename Allocator>
struct is_property_of<Property, buffer<T, Dimensions, Allocator>>
    : std::bool_constant<std::is_same_v<Property, property::buffer::use_host_ptr> ||
                         std::is_same_v<Property, property::buffer::use_mutex> ||
                         std::is_same_v<Property, property::buffer::context_bound>> {
};

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): a specialisation for a type of its own.
template <typename T, int Dimensions, typename Allocator>
struct std::hash<sycl::buffer<T, Dimensions, Allocator>>
    : sycl::detail::reference_hash<sycl::buffer<T, Dimensions, Allocator>> {
};
// NOLINTEND(bugprone-std-namespace-modification)
