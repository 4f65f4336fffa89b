/* The ways to declare a reduction. */
#pragma once

#include "buffer/accessor.hpp"
#include "handler.hpp"

namespace sycl
{

namespace detail
{

template <typename Op>
using if_operation = when<!std::is_convertible_v<Op, property_list>>;

template <int Dimensions, size_t Extent, typename T, typename Op, bool IsGiven>
reduction_variable<T, Op, Dimensions, Extent, IsGiven>
declare_reduction(T *result, const reduction_rule<T, Op, IsGiven> &rule, const property_list &given)
{
    static_assert(Extent != dynamic_extent && Extent > 0,
                  "the span of a reduction has its size in its type");
    const bool starts_afresh = given.has_property<property::reduction::initialize_to_identity>();
    if (starts_afresh && !rule.has_identity)
        fail(errc::invalid, "initialize_to_identity needs an identity, and this operation has no "
                            "known one; give it to sycl::reduction");
    return {result, rule, starts_afresh};
}

template <typename T, int D, typename Allocator>
T *reduce_into(buffer<T, D, Allocator> &result, handler &command_group, const property_list &given)
{
    if (result.size() != 1)
        fail(errc::invalid, "the buffer of a reduction has one element, not %zu", result.size());
    const bool starts_afresh = given.has_property<property::reduction::initialize_to_identity>();
    const accessor<T, D> one(result, command_group,
                             starts_afresh ? property_list(no_init) : property_list());
    return one.get_pointer();
}

} // namespace detail

template <typename T, typename Op>
auto reduction(T *result, Op op, const property_list &given = {})
{
    return detail::declare_reduction<0, 1>(result, detail::reduction_rule<T, Op, false>{op}, given);
}

template <typename T, typename Op, detail::if_operation<Op> = 0>
auto reduction(T *result, const detail::given<T> &identity, Op op, const property_list &given = {})
{
    return detail::declare_reduction<0, 1>(
        result, detail::reduction_rule<T, Op, true>{op, identity}, given);
}

template <typename T, size_t Extent, typename Op>
auto reduction(span<T, Extent> results, Op op, const property_list &given = {})
{
    return detail::declare_reduction<1, Extent>(results.data(),
                                                detail::reduction_rule<T, Op, false>{op}, given);
}

template <typename T, size_t Extent, typename Op, detail::if_operation<Op> = 0>
auto reduction(span<T, Extent> results, const detail::given<T> &identity, Op op,
               const property_list &given = {})
{
    return detail::declare_reduction<1, Extent>(
        results.data(), detail::reduction_rule<T, Op, true>{op, identity}, given);
}

template <typename T, int D, typename Allocator, typename Op>
auto reduction(buffer<T, D, Allocator> result, handler &command_group, Op op,
               const property_list &given = {})
{
    return sycl::reduction(detail::reduce_into(result, command_group, given), op, given);
}

template <typename T, int D, typename Allocator, typename Op, detail::if_operation<Op> = 0>
auto reduction(buffer<T, D, Allocator> result, handler &command_group,
               const detail::given<T> &identity, Op op, const property_list &given = {})
{
    return sycl::reduction(detail::reduce_into(result, command_group, given), identity, op, given);
}

} // namespace sycl
