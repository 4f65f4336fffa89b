/* sycl_ext_intel_event_mode, which the reusable events have too. */
#pragma once

#include "properties.hpp"

namespace sycl::ext::intel::experimental
{

enum class event_mode_enum {
    none,
    low_power
};

struct event_mode {
    constexpr event_mode(event_mode_enum mode) : value(mode) {}

    event_mode_enum value;
};
using event_mode_key = event_mode;

} // namespace sycl::ext::intel::experimental

namespace sycl::ext::oneapi::experimental
{
using intel::experimental::event_mode;
using intel::experimental::event_mode_enum;
using intel::experimental::event_mode_key;
} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail
{

template <typename Properties>
bool asks_for_low_power(const Properties &given)
{
    using namespace ext::intel::experimental;
    return property_or(given, event_mode(event_mode_enum::none)).value ==
           event_mode_enum::low_power;
}

} // namespace sycl::detail
