/* SYCL 1.2.1's atomics. */
#pragma once

#include "atomic_ref.hpp"
#include "multi_ptr.hpp"

#define FALX_SYCL_ATOMIC_UPDATES(X)                                                                \
    X(exchange)                                                                                    \
    X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)

namespace sycl
{

template <typename T, access::address_space Space = access::address_space::global_space>
class atomic
{
public:
    template <typename U, access::decorated Decorated>
    atomic(multi_ptr<U, Space, Decorated> address) : address_(reinterpret_cast<T *>(address.get()))
    {
        static_assert(sizeof(U) == sizeof(T), "the pointer's type must have the atomic's size");
    }

    T load(memory_order order = memory_order::relaxed) const { return object().load(order); }
    void store(T value, memory_order order = memory_order::relaxed) const
    {
        object().store(value, order);
    }
    bool compare_exchange_strong(T &expected, T desired,
                                 memory_order success = memory_order::relaxed,
                                 memory_order failure = memory_order::relaxed) const
    {
        return object().compare_exchange_strong(expected, desired, success, failure);
    }

#define FALX_SYCL_MEMBER(name)                                                                     \
    T name(T operand, memory_order order = memory_order::relaxed) const                            \
    {                                                                                              \
        return object().name(operand, order);                                                      \
    }
    FALX_SYCL_ATOMIC_UPDATES(FALX_SYCL_MEMBER)
#undef FALX_SYCL_MEMBER

private:
    static constexpr memory_scope scope = Space == access::address_space::local_space
                                              ? memory_scope::work_group
                                              : memory_scope::device;

    auto object() const { return atomic_ref<T, memory_order::relaxed, scope, Space>(*address_); }

    T *address_;
};

/* In these, the atomic alone decides T. */

template <typename T, access::address_space Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed)
{
    return object.load(order);
}

template <typename T, access::address_space Space>
void atomic_store(atomic<T, Space> object, std::remove_cv_t<T> value,
                  memory_order order = memory_order::relaxed)
{
    object.store(value, order);
}

template <typename T, access::address_space Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T &expected,
                                    std::remove_cv_t<T> desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed)
{
    return object.compare_exchange_strong(expected, desired, success, failure);
}

#define FALX_SYCL_FUNCTION(name)                                                                   \
    template <typename T, access::address_space Space>                                             \
    T atomic_##name(atomic<T, Space> object, std::remove_cv_t<T> operand,                          \
                    memory_order order = memory_order::relaxed)                                    \
    {                                                                                              \
        return object.name(operand, order);                                                        \
    }
FALX_SYCL_ATOMIC_UPDATES(FALX_SYCL_FUNCTION)
#undef FALX_SYCL_FUNCTION

} // namespace sycl

#undef FALX_SYCL_ATOMIC_UPDATES
