/* Atomic operations on an ordinary object, in kernels and on the host. */
#pragma once

#include "access.hpp"
#include "memory_model.hpp"

namespace sycl
{

namespace detail
{

/* The parts of an order that a load and a store can have. */
constexpr memory_order read_order(memory_order order)
{
    return order == memory_order::release   ? memory_order::relaxed
           : order == memory_order::acq_rel ? memory_order::acquire
                                            : order;
}

constexpr memory_order write_order(memory_order order)
{
    return order == memory_order::acquire   ? memory_order::relaxed
           : order == memory_order::acq_rel ? memory_order::release
                                            : order;
}

/* Clang's built-ins have a minimum and a maximum, and add floats. */
#ifdef __clang__
inline constexpr bool has_more_atomics = true;
#else
inline constexpr bool has_more_atomics = false;
#endif

} // namespace detail

template <memory_order ReadModifyWriteOrder>
struct memory_order_traits {
    static constexpr memory_order read_order = detail::read_order(ReadModifyWriteOrder);
    static constexpr memory_order write_order = detail::write_order(ReadModifyWriteOrder);
};

/* The compiler infers the address space, so the one named here changes nothing. */
template <typename T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space = access::address_space::generic_space>
class atomic_ref
{
    static_assert(std::is_trivially_copyable_v<T> &&
                      (sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8),
                  "atomic_ref takes a number or a pointer of 16, 32 or 64 bits");

public:
    using value_type = T;
    using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

    static constexpr size_t required_alignment = sizeof(T);
    static constexpr bool is_always_lock_free = true;
    static constexpr memory_order default_read_order = detail::read_order(DefaultOrder);
    static constexpr memory_order default_write_order = detail::write_order(DefaultOrder);
    static constexpr memory_order default_read_modify_write_order = DefaultOrder;
    static constexpr memory_scope default_scope = DefaultScope;

    explicit atomic_ref(T &object) : address_(__builtin_addressof(object)) {}
    atomic_ref(const atomic_ref &) noexcept = default;
    atomic_ref &operator=(const atomic_ref &) = delete;

    bool is_lock_free() const noexcept { return true; }

    T load(memory_order order = default_read_order,
           memory_scope scope = DefaultScope) const noexcept
    {
        return from_bits(__atomic_load_n(at<bits>(scope), number(detail::read_order(order))));
    }
    void store(T value, memory_order order = default_write_order,
               memory_scope scope = DefaultScope) const noexcept
    {
        __atomic_store_n(at<bits>(scope), to_bits(value), number(detail::write_order(order)));
    }
    T exchange(T value, memory_order order = DefaultOrder,
               memory_scope scope = DefaultScope) const noexcept
    {
        return from_bits(__atomic_exchange_n(at<bits>(scope), to_bits(value), number(order)));
    }

    bool compare_exchange_strong(T &expected, T desired, memory_order success, memory_order failure,
                                 memory_scope scope = DefaultScope) const noexcept
    {
        bits seen = to_bits(expected);
        if (__atomic_compare_exchange_n(at<bits>(scope), &seen, to_bits(desired), false,
                                        number(success), number(detail::read_order(failure))))
            return true;
        expected = from_bits(seen);
        return false;
    }
    bool compare_exchange_strong(T &expected, T desired, memory_order order = DefaultOrder,
                                 memory_scope scope = DefaultScope) const noexcept
    {
        return compare_exchange_strong(expected, desired, order, order, scope);
    }
    bool compare_exchange_weak(T &expected, T desired, memory_order success, memory_order failure,
                               memory_scope scope = DefaultScope) const noexcept
    {
        return compare_exchange_strong(expected, desired, success, failure, scope);
    }
    bool compare_exchange_weak(T &expected, T desired, memory_order order = DefaultOrder,
                               memory_scope scope = DefaultScope) const noexcept
    {
        return compare_exchange_strong(expected, desired, order, order, scope);
    }

    T fetch_add(difference_type operand, memory_order order = DefaultOrder,
                memory_scope scope = DefaultScope) const noexcept
    {
        if constexpr (std::is_pointer_v<T>) {
            const bits bytes = static_cast<bits>(operand) * sizeof(std::remove_pointer_t<T>);
            return from_bits(__atomic_fetch_add(at<bits>(scope), bytes, number(order)));
        } else if constexpr (std::is_integral_v<T> ||
                             (std::is_floating_point_v<T> && detail::has_more_atomics)) {
            return __atomic_fetch_add(at<T>(scope), operand, number(order));
        } else {
            T old = load(memory_order::relaxed, scope);
            while (!compare_exchange_weak(old, static_cast<T>(old + operand), order, scope)) {
            }
            return old;
        }
    }
    /* GPUs have only an instruction that adds. */
    T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
                memory_scope scope = DefaultScope) const noexcept
    {
        return fetch_add(negated(operand), order, scope);
    }
    T fetch_and(T operand, memory_order order = DefaultOrder,
                memory_scope scope = DefaultScope) const noexcept
    {
        return __atomic_fetch_and(at<T>(scope), operand, number(order));
    }
    T fetch_or(T operand, memory_order order = DefaultOrder,
               memory_scope scope = DefaultScope) const noexcept
    {
        return __atomic_fetch_or(at<T>(scope), operand, number(order));
    }
    T fetch_xor(T operand, memory_order order = DefaultOrder,
                memory_scope scope = DefaultScope) const noexcept
    {
        return __atomic_fetch_xor(at<T>(scope), operand, number(order));
    }
    T fetch_min(T operand, memory_order order = DefaultOrder,
                memory_scope scope = DefaultScope) const noexcept
    {
        return fetch_extreme<false>(operand, order, scope);
    }
    T fetch_max(T operand, memory_order order = DefaultOrder,
                memory_scope scope = DefaultScope) const noexcept
    {
        return fetch_extreme<true>(operand, order, scope);
    }

    operator T() const noexcept { return load(); }
    // NOLINTNEXTLINE(misc-unconventional-assign-operator): SYCL's form.
    T operator=(T value) const noexcept
    {
        store(value);
        return value;
    }
    T operator+=(difference_type operand) const noexcept
    {
        return sum(fetch_add(operand), operand);
    }
    T operator-=(difference_type operand) const noexcept { return *this += negated(operand); }
    T operator&=(T operand) const noexcept { return fetch_and(operand) & operand; }
    T operator|=(T operand) const noexcept { return fetch_or(operand) | operand; }
    T operator^=(T operand) const noexcept { return fetch_xor(operand) ^ operand; }
    T operator++() const noexcept { return *this += 1; }
    T operator--() const noexcept { return *this -= 1; }
    T operator++(int) const noexcept { return fetch_add(1); }
    T operator--(int) const noexcept { return fetch_sub(1); }

private:
    using bits =
        std::conditional_t<sizeof(T) == 2, std::uint16_t,
                           std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

    static bits to_bits(T value) { return __builtin_bit_cast(bits, value); }
    static T from_bits(bits value) { return __builtin_bit_cast(T, value); }
    static constexpr int number(memory_order order) { return static_cast<int>(order); }

    /* Signed integers wrap round here, as they do in memory. */
    static difference_type negated(difference_type operand)
    {
        if constexpr (std::is_integral_v<T>)
            return static_cast<T>(0U - to_bits(operand));
        else
            return -operand;
    }
    static T sum(T value, difference_type operand)
    {
        if constexpr (std::is_integral_v<T>)
            return static_cast<T>(to_bits(value) + to_bits(operand));
        else
            return static_cast<T>(value + operand);
    }

    template <typename As>
    As *at(memory_scope scope) const
    {
        return static_cast<As *>(detail::builtin::scoped(address_, static_cast<int>(scope)));
    }

    template <bool Larger>
    T fetch_extreme(T operand, memory_order order, memory_scope scope) const
    {
#ifdef __clang__
        if constexpr (std::is_integral_v<T>)
            return Larger ? __atomic_fetch_max(at<T>(scope), operand, number(order))
                          : __atomic_fetch_min(at<T>(scope), operand, number(order));
#endif
        /* Most operands change nothing, and then only an order needs the store. */
        for (T old = load(memory_order::relaxed, scope);;) {
            const bool wins = Larger ? old < operand : operand < old;
            if ((!wins && order == memory_order::relaxed) ||
                compare_exchange_weak(old, wins ? operand : old, order, scope))
                return old;
        }
    }

    T *address_;
};

namespace ext::oneapi
{
using sycl::atomic_fence;
using sycl::atomic_ref;
using sycl::memory_order;
using sycl::memory_order_acq_rel;
using sycl::memory_order_acquire;
using sycl::memory_order_relaxed;
using sycl::memory_order_release;
using sycl::memory_order_seq_cst;
using sycl::memory_scope;
using sycl::memory_scope_device;
using sycl::memory_scope_sub_group;
using sycl::memory_scope_system;
using sycl::memory_scope_work_group;
using sycl::memory_scope_work_item;
} // namespace ext::oneapi

} // namespace sycl
