/* Memory orders, memory scopes and fences. */
#pragma once

#include "../device/builtins.hpp"

namespace sycl
{

/* Both have the numbers that the built-ins take. */
enum class memory_order {
    relaxed = __ATOMIC_RELAXED,
    acquire = __ATOMIC_ACQUIRE,
    release = __ATOMIC_RELEASE,
    acq_rel = __ATOMIC_ACQ_REL,
    seq_cst = __ATOMIC_SEQ_CST
};

enum class memory_scope {
    work_item,
    sub_group,
    work_group,
    device,
    system
};

inline constexpr auto memory_order_relaxed = memory_order::relaxed;
inline constexpr auto memory_order_acquire = memory_order::acquire;
inline constexpr auto memory_order_release = memory_order::release;
inline constexpr auto memory_order_acq_rel = memory_order::acq_rel;
inline constexpr auto memory_order_seq_cst = memory_order::seq_cst;

inline constexpr auto memory_scope_work_item = memory_scope::work_item;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group;
inline constexpr auto memory_scope_work_group = memory_scope::work_group;
inline constexpr auto memory_scope_device = memory_scope::device;
inline constexpr auto memory_scope_system = memory_scope::system;

inline void atomic_fence(memory_order order, [[maybe_unused]] memory_scope scope)
{
    if (order == memory_order::relaxed)
        return;
#ifdef __SYCL_DEVICE_ONLY__
    detail::builtin::fence(static_cast<int>(order), static_cast<int>(scope));
#else
    __atomic_thread_fence(static_cast<int>(order));
#endif
}

} // namespace sycl
