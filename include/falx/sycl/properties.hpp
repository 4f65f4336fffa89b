/* SYCL's property_list, and the extensions' list, whose type says what it holds. */
#ifndef FALX_SYCL_PROPERTIES_HPP
#define FALX_SYCL_PROPERTIES_HPP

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

template <typename Property, typename Object>
struct is_property_of
    : std::bool_constant<is_property_v<Property> && std::is_same_v<Object, queue>> {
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

namespace ext::oneapi::experimental
{

template <typename... Properties>
class properties : private Properties...
{
public:
    constexpr properties(Properties... values) : Properties(std::move(values))... {}

    template <typename Key>
    static constexpr bool has_property()
    {
        return (std::is_same_v<Key, Properties> || ...);
    }

    template <typename Key, detail::when<std::is_base_of_v<Key, properties>> = 0>
    constexpr Key get_property() const
    {
        return *this;
    }
};

using empty_properties_t = properties<>;

template <typename T>
struct is_property_list : std::false_type {
};
template <typename... Properties>
struct is_property_list<properties<Properties...>> : std::true_type {
};
template <typename T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

} // namespace ext::oneapi::experimental

namespace detail
{

/* True for the property itself, and for a list with no other. */
template <typename Given, typename Key>
inline constexpr bool has_at_most =
    std::is_same_v<Given, Key> || std::is_same_v<Given, ext::oneapi::experimental::properties<>> ||
    std::is_same_v<Given, ext::oneapi::experimental::properties<Key>>;

template <typename Key, typename Given>
Key property_or(const Given &given, [[maybe_unused]] const Key &otherwise)
{
    if constexpr (std::is_same_v<Given, Key>)
        return given;
    else if constexpr (Given::template has_property<Key>())
        return given.template get_property<Key>();
    else
        return otherwise;
}

} // namespace detail
} // namespace sycl

#endif
