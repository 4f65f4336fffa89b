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

namespace detail
{
template <typename Property>
inline constexpr unsigned property_bit =
    std::is_same_v<Property, property::queue::in_order>           ? 1
    : std::is_same_v<Property, property::queue::enable_profiling> ? 2
                                                                  : 0;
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
    property_list(Properties...) : bits_((0U | ... | detail::property_bit<Properties>))
    {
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
        return {};
    }

private:
    unsigned bits_;
};

} // namespace sycl
