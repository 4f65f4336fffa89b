/* sycl_ext_oneapi_properties: a list whose type says what it holds. */
#pragma once

#include "../detail/common.hpp"

#include <utility>

namespace sycl
{

namespace detail
{

/* A property with a value at run time is its own key. */
template <typename Property, typename = void>
struct key_of {
    using type = Property;
};
template <typename Property>
struct key_of<Property, std::void_t<typename Property::key_t>> {
    using type = typename Property::key_t;
};

} // namespace detail

namespace ext::oneapi::experimental
{

/* A property whose value is its type. */
template <typename Key, typename... Values>
struct property_value {
    using key_t = Key;
};
template <typename Key, typename T, T Value>
struct property_value<Key, std::integral_constant<T, Value>> {
    using key_t = Key;
    using value_t = std::integral_constant<T, Value>;
    static constexpr T value = Value;
};

template <typename... Properties>
class properties : private Properties...
{
    template <typename Key, typename... Values>
    static constexpr property_value<Key, Values...> value_of(const property_value<Key, Values...> *)
    {
        return {};
    }

public:
    constexpr properties(Properties... values) : Properties(std::move(values))... {}

    template <typename Key>
    static constexpr bool has_property()
    {
        return (std::is_same_v<Key, typename detail::key_of<Properties>::type> || ...);
    }

    template <typename Key, detail::when<std::is_base_of_v<Key, properties>> = 0>
    constexpr Key get_property() const
    {
        return *this;
    }

    template <typename Key, detail::when<!std::is_base_of_v<Key, properties>> = 0>
    static constexpr auto get_property()
    {
        return value_of<Key>(static_cast<const properties *>(nullptr));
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

/* True for one of the properties itself, and for a list with no other. */
template <typename Given, typename... Keys>
inline constexpr bool has_at_most = (std::is_same_v<Given, Keys> || ...);
template <typename... Listed, typename... Keys>
inline constexpr bool has_at_most<ext::oneapi::experimental::properties<Listed...>, Keys...> =
    (has_at_most<Listed, Keys...> && ...);

template <typename Key, typename Given>
Key property_or(const Given &given, [[maybe_unused]] const Key &otherwise)
{
    if constexpr (std::is_same_v<Given, Key>) {
        return given;
    } else if constexpr (ext::oneapi::experimental::is_property_list_v<Given>) {
        if constexpr (Given::template has_property<Key>())
            return given.template get_property<Key>();
    }
    return otherwise;
}

} // namespace detail

} // namespace sycl
