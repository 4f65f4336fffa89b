/* sycl_ext_oneapi_device_global: a variable of which each device has its own. */
#pragma once

#include "../runtime/commands/lambda.hpp"
#include "properties.hpp"

namespace sycl
{

#ifdef __SYCL_DEVICE_ONLY__
namespace detail
{

/* On a device only the variable's address counts. */
template <typename T>
struct variable_of {
    template <typename... Values>
    constexpr explicit variable_of(const Values &...)
    {
    }
    const variable &handle() const;

    mutable char unused = 0;
};

} // namespace detail
#else
namespace detail
{

template <typename T>
class variable_of : variable
{
public:
    /* It leaves the pages of a large array untouched. */
    variable_of() noexcept : variable(sizeof(T), alignof(T), nullptr) {}

    template <typename... Values, typename E = std::remove_extent_t<T>>
    explicit variable_of(const Values &...values)
        : variable(sizeof(T), alignof(T), &initial_), initial_{as_part<E>(values)...}
    {
    }

    const variable &handle() const { return *this; }

private:
    /* So that a table of floats can be written with doubles. */
    template <typename E, typename Value>
    static std::conditional_t<std::is_arithmetic_v<E>, std::remove_cv_t<E>, const Value &>
    as_part(const Value &value)
    {
        if constexpr (std::is_arithmetic_v<E>)
            return static_cast<E>(value);
        else
            return value;
    }

    union {
        std::remove_cv_t<T> initial_;
    };
};

} // namespace detail
#endif

namespace ext::oneapi::experimental
{

/* These say how an implementation may store the variable, and change nothing here. */
struct device_image_scope_key {
    using value_t = property_value<device_image_scope_key>;
};
struct device_constant_key {
    using value_t = property_value<device_constant_key>;
};
inline constexpr device_image_scope_key::value_t device_image_scope;
inline constexpr device_constant_key::value_t device_constant;

/* falx-cc knows the variables by this class's name. */
template <typename T, typename Properties = empty_properties_t>
class device_global
{
    static_assert(std::is_trivially_destructible_v<T>, "a device runs no destructors");

public:
    using element_type = std::remove_extent_t<T>;

    device_global() = default;
    template <typename... Values>
    constexpr explicit device_global(const Values &...values) noexcept : variable_(values...)
    {
    }
    device_global(const device_global &) = delete;
    device_global &operator=(const device_global &) = delete;

    T &get() { return *static_cast<T *>(detail::builtin::variable(this)); }
    const T &get() const { return *static_cast<const T *>(detail::builtin::variable(this)); }
    operator T &() { return get(); }
    operator const T &() const { return get(); }

    template <typename U = T, detail::when<std::is_copy_assignable_v<U>> = 0>
    device_global &operator=(const std::remove_cv_t<T> &value)
    {
        get() = value;
        return *this;
    }

    template <typename Index, typename U = T>
    auto operator[](Index at) -> decltype(std::declval<U &>()[at])
    {
        return get()[at];
    }
    template <typename Index, typename U = T>
    auto operator[](Index at) const -> decltype(std::declval<const U &>()[at])
    {
        return get()[at];
    }

    T &operator->() { return get(); }
    const T &operator->() const { return get(); }

    template <access::decorated Decorated>
    global_ptr<T, Decorated> get_multi_ptr()
    {
        return global_ptr<T, Decorated>(&get());
    }
    template <access::decorated Decorated>
    global_ptr<const T, Decorated> get_multi_ptr() const
    {
        return global_ptr<const T, Decorated>(&get());
    }

    template <typename Key>
    static constexpr bool has_property()
    {
        return Properties::template has_property<Key>();
    }
    template <typename Key>
    static constexpr auto get_property()
    {
        return Properties::template get_property<Key>();
    }

private:
    friend detail::internals;
    const detail::variable &handle() const { return variable_.handle(); }

    detail::variable_of<T> variable_;
};

} // namespace ext::oneapi::experimental
} // namespace sycl
