/* sycl_ext_oneapi_async_memory_alloc: allocating and freeing in a queue's order. */
#pragma once

#include "../runtime/command_target.hpp"
#include "../runtime/memory/allocation.hpp"
#include "properties.hpp"

namespace sycl
{

namespace property::memory_pool
{
struct initial_threshold {
    constexpr initial_threshold(size_t bytes) : value(bytes) {}
    size_t value;
};
struct maximum_size {
    constexpr maximum_size(size_t bytes) : value(bytes) {}
    size_t value;
};
struct zero_init {
    constexpr zero_init(bool is_on = true) : value(is_on) {}
    bool value;
};
/* A hint. */
struct read_only {
};
using initial_threshold_key = initial_threshold;
using maximum_size_key = maximum_size;
using zero_init_key = zero_init;
using read_only_key = read_only;
} // namespace property::memory_pool

namespace detail
{

struct pool_state final : counted {
    pool_state(context owner, const device &user, usm::alloc of)
        : where(std::move(owner)), which(user), kind(of)
    {
    }

    const context where;
    const device which;
    const usm::alloc kind;
    owned<falx_pool, falx_pool_release> handle;
};

inline falx_memory_kind kind_of_pool(usm::alloc kind)
{
    if (kind == usm::alloc::unknown)
        fail(errc::invalid, "usm::alloc::unknown has no pool; use device, shared or host");
    return static_cast<falx_memory_kind>(kind);
}

inline falx_pool *default_pool(const context &where, const device &which, usm::alloc kind)
{
    falx_pool *lent = nullptr;
    check(falx_context_default_pool(internals::handle(where), internals::handle(which),
                                    kind_of_pool(kind), &lent));
    return lent;
}

/* Running out is an asynchronous error. */
inline void *allocate_in_order(const command_target &target, falx_pool *pool, size_t bytes)
{
    void *memory = nullptr;
    target.add_at_once([&](queue_state &queue, const falx_order &order) {
        try {
            check(falx_enqueue_malloc(queue.handle(), pool, bytes, &memory, &order));
        } catch (const exception &refusal) {
            if (refusal.code() != errc::memory_allocation || !queue.errors()->keep_current())
                throw;
        }
    });
    return memory;
}

struct free_command {
    void *memory;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_free(queue.handle(), memory, &order));
    }
};

} // namespace detail

namespace ext::oneapi::experimental
{

/* Where DPC++ has them. */
using property::memory_pool::initial_threshold;
using property::memory_pool::initial_threshold_key;
using property::memory_pool::maximum_size;
using property::memory_pool::maximum_size_key;
using property::memory_pool::zero_init;
using property::memory_pool::zero_init_key;

class memory_pool : public detail::reference<memory_pool>
{
    template <typename Properties>
    using when_fit = detail::when<detail::has_at_most<Properties, initial_threshold, maximum_size,
                                                      zero_init, property::memory_pool::read_only>>;

public:
    template <typename Properties = empty_properties_t, when_fit<Properties> = 0>
    memory_pool(const context &where, const device &which, usm::alloc kind, Properties given = {})
        : memory_pool(where, which, kind, false)
    {
        create(given);
    }
    template <typename Properties = empty_properties_t, when_fit<Properties> = 0>
    memory_pool(const queue &like, usm::alloc kind, Properties given = {})
        : memory_pool(like.get_context(), like.get_device(), kind, given)
    {
    }
    template <typename Properties = empty_properties_t, when_fit<Properties> = 0>
    memory_pool(const context &where, usm::alloc kind, Properties given = {})
        : memory_pool(where, detail::host_allocator(where), kind, true)
    {
        create(given);
    }

    context get_context() const { return state_->where; }
    device get_device() const { return state_->which; }
    usm::alloc get_alloc_kind() const { return state_->kind; }
    size_t get_threshold() const { return query(FALX_POOL_THRESHOLD_BYTES); }
    size_t get_reserved_size_current() const { return query(FALX_POOL_RESERVED_BYTES); }
    size_t get_used_size_current() const { return query(FALX_POOL_USED_BYTES); }

    void increase_threshold_to(size_t bytes)
    {
        if (bytes > get_threshold())
            detail::check(falx_pool_set_threshold(handle(), bytes));
    }

private:
    friend detail::internals;
    friend context;

    memory_pool(const context &where, const device &which, usm::alloc kind, bool is_for_host)
        : state_(new detail::pool_state(where, which, kind))
    {
        if ((detail::kind_of_pool(kind) == FALX_MEMORY_HOST) != is_for_host)
            detail::fail(errc::invalid, "a pool of host memory is made without a device, and any "
                                        "other with one");
    }

    template <typename Properties>
    void create(const Properties &given)
    {
        falx_pool *created = nullptr;
        detail::check(falx_pool_create(
            detail::internals::handle(state_->where), detail::internals::handle(state_->which),
            detail::kind_of_pool(state_->kind),
            detail::property_or(given, zero_init(false)).value ? uint32_t{FALX_POOL_ZEROED} : 0,
            detail::property_or(given, maximum_size(0)).value, &created));
        state_->handle = decltype(state_->handle)(created);
        increase_threshold_to(detail::property_or(given, initial_threshold(0)).value);
    }

    memory_pool &as_default()
    {
        falx_pool *lent = detail::default_pool(state_->where, state_->which, state_->kind);
        falx_pool_retain(lent);
        state_->handle = decltype(state_->handle)(lent);
        return *this;
    }

    size_t query(falx_pool_fact fact) const
    {
        size_t value = 0;
        detail::check(falx_pool_query(handle(), fact, &value));
        return value;
    }

    falx_pool *handle() const { return state_->handle.get(); }
    const void *identity() const noexcept { return state_ ? handle() : nullptr; }

    detail::shared<detail::pool_state> state_;
};

inline void *async_malloc(detail::command_target target, usm::alloc kind, size_t bytes)
{
    const detail::queue_state &own = target.state();
    return detail::allocate_in_order(
        target, detail::default_pool(own.get_context(), own.get_device(), kind), bytes);
}

inline void *async_malloc_from_pool(detail::command_target target, size_t bytes,
                                    const memory_pool &pool)
{
    if (pool.get_context() != target.state().get_context())
        detail::fail(errc::invalid, "the pool is of another context than the queue");
    return detail::allocate_in_order(target, detail::internals::handle(pool), bytes);
}

inline void async_free(detail::command_target target, void *memory)
{
    target.add(detail::free_command{memory});
}

} // namespace ext::oneapi::experimental

inline ext::oneapi::experimental::memory_pool
context::ext_oneapi_get_default_memory_pool(const device &which, usm::alloc kind) const
{
    return ext::oneapi::experimental::memory_pool(*this, which, kind, false).as_default();
}

inline ext::oneapi::experimental::memory_pool
context::ext_oneapi_get_default_memory_pool(usm::alloc kind) const
{
    return ext::oneapi::experimental::memory_pool(*this, detail::host_allocator(*this), kind, true)
        .as_default();
}

} // namespace sycl

template <>
struct std::hash<sycl::ext::oneapi::experimental::memory_pool>
    : sycl::detail::reference_hash<sycl::ext::oneapi::experimental::memory_pool> {
};
