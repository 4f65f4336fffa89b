/* The properties that constructors take, and lists of them. */
#pragma once

#include "exception.hpp"

namespace sycl
{

namespace property::queue
{
struct in_order {
};
struct enable_profiling {
};
} // namespace property::queue

namespace property
{
struct no_init {
};
namespace buffer
{
struct use_host_ptr {
};
class use_mutex;
class context_bound;
} // namespace buffer
namespace reduction
{
struct initialize_to_identity {
};
} // namespace reduction
} // namespace property

inline constexpr property::no_init no_init{};

/* A graph acts alike with any of these. */
namespace property::graph
{
struct assume_buffer_outlives_graph {
};
struct no_cycle_check {
};
struct enable_profiling {
};
struct updatable {
};
} // namespace property::graph

/* A second namespace would make `property` ambiguous for programs that use both of these. */
namespace ext::oneapi::experimental
{
namespace property = ::sycl::property; // NOLINT(misc-unused-alias-decls)
}

/* Hints. A queue keeps them for has_property, and acts alike with any. */
namespace ext::oneapi::property::queue
{
struct priority_normal {
};
struct priority_low {
};
struct priority_high {
};
struct discard_events {
};
} // namespace ext::oneapi::property::queue

namespace ext::intel::property::queue
{
struct immediate_command_list {
};
struct no_immediate_command_list {
};
} // namespace ext::intel::property::queue

namespace detail
{

template <typename Property, typename... All>
constexpr unsigned bit_among()
{
    unsigned bit = 1;
    return ((std::is_same_v<Property, All> || (bit *= 2, false)) || ...) ? bit : 0;
}

/* 0 for what is no property. */
template <typename Property>
inline constexpr unsigned property_bit = bit_among<
    Property, property::queue::in_order, property::queue::enable_profiling,
    ext::oneapi::property::queue::priority_normal, ext::oneapi::property::queue::priority_low,
    ext::oneapi::property::queue::priority_high, ext::oneapi::property::queue::discard_events,
    ext::intel::property::queue::immediate_command_list,
    ext::intel::property::queue::no_immediate_command_list,
    property::graph::assume_buffer_outlives_graph, property::graph::no_cycle_check,
    property::graph::enable_profiling, property::graph::updatable, property::no_init,
    property::buffer::use_host_ptr, property::buffer::use_mutex, property::buffer::context_bound,
    property::reduction::initialize_to_identity>();

/* Of the properties that have one. Those store and read it themselves. */
struct property_values {
    void *mutex = nullptr;
    shared<context_state> context;
};

template <typename Property>
inline constexpr bool is_property_of_queue =
    property_bit<Property> != 0 &&
    property_bit<Property> < property_bit<property::graph::assume_buffer_outlives_graph>;

} // namespace detail

template <typename Property>
struct is_property : std::bool_constant<detail::property_bit<Property> != 0> {
};
template <typename Property>
inline constexpr bool is_property_v = is_property<Property>::value;

/* Each class that takes properties specialises it. */
template <typename Property, typename Object>
struct is_property_of : std::false_type {
};
template <typename Property, typename Object>
inline constexpr bool is_property_of_v = is_property_of<Property, Object>::value;

class property_list
{
public:
    template <typename... Properties, detail::when<(is_property_v<Properties> && ...)> = 0>
    property_list(const Properties &...all) : bits_((0U | ... | detail::property_bit<Properties>))
    {
        (store(all), ...);
    }

    template <typename Property>
    bool has_property() const noexcept
    {
        return (bits_ & detail::property_bit<Property>) != 0;
    }

    template <typename Property>
    Property get_property() const
    {
        if (!has_property<Property>())
            detail::fail(errc::invalid, "that property was not given; ask has_property first");
        if constexpr (std::is_empty_v<Property>)
            return {};
        else
            return Property(values_);
    }

private:
    template <typename Property>
    void store([[maybe_unused]] const Property &one)
    {
        if constexpr (!std::is_empty_v<Property>)
            one.store(values_);
    }

    unsigned bits_;
    detail::property_values values_;
};

/* A namespace of its own, so that a program's calls do not find the rest of `detail` through it. */
namespace detail::bases
{

/* For a class to which SYCL gives these members, but no property. */
struct without_properties {
    template <typename Property>
    bool has_property() const noexcept
    {
        return false;
    }

    template <typename Property>
    Property get_property() const
    {
        return property_list().get_property<Property>();
    }
};

} // namespace detail::bases

} // namespace sycl
