/* SYCL's common reference semantics: copies are equal, and hash alike. */
#pragma once

#include "internals.hpp"

#include <string> /* for std::hash, without all of <functional> */

namespace sycl::detail
{

template <typename T>
class reference
{
    friend T;
    reference() = default;

    friend bool operator==(const T &a, const T &b) noexcept
    {
        return internals::identity(a) == internals::identity(b);
    }
    friend bool operator!=(const T &a, const T &b) noexcept { return !(a == b); }
};

template <typename T>
struct reference_hash {
    size_t operator()(const T &object) const noexcept
    {
        return std::hash<const void *>{}(internals::identity(object));
    }
};

} // namespace sycl::detail
