/* How the work-items' parts become a reduction's result, in the same kernel.
 *
 * Each group stores its part and takes a ticket. The last of a cluster of groups combines their
 * parts, and the last of those does the same for the clusters. So no group waits for another, and
 * the order of the operands depends on the launch's shape alone. */
#pragma once

#include "../groups/reduce.hpp"
#include "../memory/atomic_ref.hpp"
#include "reducer.hpp"

namespace sycl::detail
{

/* A cluster has as many groups, or more if there would be more clusters than this. */
inline constexpr size_t cluster_limit = 1024;

/* What sycl::reduction returns. */
template <typename T, typename Op, int Dimensions, size_t Extent, bool IsIdentityGiven>
struct reduction_variable {
    using reducer_type = reducer<T, Op, Dimensions, Extent, IsIdentityGiven>;
    using rule_type = reduction_rule<T, Op, IsIdentityGiven>;
    using part_type = partial<T, rule_type::has_identity>;
    static constexpr size_t extent = Extent;

    T *result;
    rule_type rule;
    bool starts_afresh;
    part_type *parts = nullptr; /* of the groups, and then of the clusters */
};

template <typename T>
inline constexpr bool is_reduction = false;
template <typename T, typename Op, int Dimensions, size_t Extent, bool IsIdentityGiven>
inline constexpr bool is_reduction<reduction_variable<T, Op, Dimensions, Extent, IsIdentityGiven>> =
    true;

template <typename T>
using if_reduction = when<is_reduction<T>>;

/* A variable with the work-item's reducer. */
template <typename Variable>
struct reduction_in_progress {
    using part_type = typename Variable::part_type;

    const Variable &variable;
    typename Variable::reducer_type &reducer;

    template <typename Group>
    void combine_within(Group g) const
    {
        const auto merge = [this](part_type a, const part_type &b) {
            a.merge(variable.rule.op, b);
            return a;
        };
        for (size_t i = 0; i < Variable::extent; i++)
            part(i) = sycl::reduce_over_group(g, part(i), merge);
    }

    void store(size_t slot) const
    {
        for (size_t i = 0; i < Variable::extent; i++)
            variable.parts[slot * Variable::extent + i] = part(i);
    }

    void load(size_t first, size_t end, size_t step) const
    {
        for (size_t i = 0; i < Variable::extent; i++)
            part(i) = variable.rule.start();
        for (size_t slot = first; slot < end; slot += step)
            for (size_t i = 0; i < Variable::extent; i++)
                part(i).merge(variable.rule.op, variable.parts[slot * Variable::extent + i]);
    }

    void write_result() const
    {
        for (size_t i = 0; i < Variable::extent; i++) {
            if (!variable.starts_afresh)
                part(i).absorb(variable.rule.op, variable.result[i]);
            if constexpr (Variable::rule_type::has_identity)
                variable.result[i] = part(i).value;
            else
                variable.result[i] = part(i).get();
        }
    }

    part_type &part(size_t index) const { return internals::part(reducer, index); }
};

/* There are cluster_limit + 1 `tickets`, which are 0 before and afterwards. */
template <typename Group, typename... Reductions>
void combine_reductions(Group g, unsigned *tickets, const Reductions &...all)
{
    size_t own = g.get_group_linear_id(), count = g.get_group_linear_range(), first_slot = 0;
#ifdef __SYCL_DEVICE_ONLY__
#pragma nounroll
#endif
    for (;;) {
        (all.combine_within(g), ...);
        if (count == 1)
            break;
        const size_t size = extreme<true>(cluster_limit, (count - 1) / cluster_limit + 1);
        const size_t cluster = own / size, members = extreme<false>(size, count - cluster * size);
        unsigned ticket = 0;
        if (g.leader()) {
            (all.store(first_slot + own), ...);
            ticket = atomic_ref<unsigned, memory_order::acq_rel, memory_scope::device,
                                access::address_space::global_space>(tickets[cluster])
                         .fetch_add(1);
            if (ticket + 1 == members)
                tickets[cluster] = 0;
        }
        if (sycl::group_broadcast(g, ticket) + 1 != members)
            return;
        const size_t first = first_slot + cluster * size;
        (all.load(first + g.get_local_linear_id(), first + members, g.get_local_linear_range()),
         ...);
        first_slot += count;
        tickets += cluster_limit;
        own = cluster;
        count = (count - 1) / size + 1;
    }
    if (g.leader())
        (all.write_result(), ...);
}

} // namespace sycl::detail
