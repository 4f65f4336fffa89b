/* The host's side of a device_global, and copies to and from it. */
#pragma once

#include "../memory/allocation.hpp"
#include "../program/known_variable.hpp"
#include "commands.hpp"

namespace sycl::detail
{

/* Has memory for each device of each context that has used it. That stays until the process ends,
 * as a kernel may still run when static objects are destroyed. */
class variable
{
public:
    /* Without `initial` it is zero. */
    variable(size_t size, size_t alignment, const void *initial) noexcept
        : size_(size), alignment_(alignment), initial_(initial)
    {
    }
    variable(const variable &) = delete;
    variable &operator=(const variable &) = delete;

    size_t size() const { return size_; }

    char *on(const queue_state &queue) const { return (this->*find_)(queue); }

private:
    struct instance {
        context where;
        device which;
        char *memory;
        const instance *next;
    };

    char *find(const queue_state &queue) const
    {
        const lock_guard guard(lock_);
        for (const instance *each = instances_; each; each = each->next)
            if (each->which == queue.get_device() && each->where == queue.get_context())
                return each->memory;
        instances_ = new instance{queue.get_context(), queue.get_device(), make(queue), instances_};
        return instances_->memory;
    }

    /* On a queue of its own, as the user's may be held up. */
    char *make(const queue_state &queue) const
    {
        const context &where = queue.get_context();
        const owned_queue own = create_queue(where, queue.get_device(), {});
        void *memory =
            allocate(alignment_, size_, 1, queue.get_device(), where, usm::alloc::device);
        if (!memory)
            fail(errc::memory_allocation, "no memory for a device_global of %zu bytes", size_);
        const char zero = 0;
        check(initial_ ? falx_enqueue_copy(own.get(), memory, initial_, size_, nullptr)
                       : falx_enqueue_fill(own.get(), memory, &zero, 1, size_, nullptr));
        check(falx_queue_wait(own.get()));
        return static_cast<char *>(memory);
    }

    /* Through a pointer, so that only a file that has a variable compiles it. */
    char *(variable::*find_)(const queue_state &) const = &variable::find;
    size_t size_, alignment_;
    const void *initial_;
    mutable const instance *instances_ = nullptr;
    mutable pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
};

inline const variable &find_variable(const known_variable *list, const char *key)
{
    while (list && std::strcmp(list->key, key) != 0)
        list = list->next;
    if (!list)
        fail(errc::kernel_argument,
             "a kernel uses the device_global '%s' of another shared library; pass it a pointer",
             key);
    return *static_cast<const variable *>(list->object);
}

/* `other` is the target if `is_read`, and otherwise the source. */
struct variable_copy_command {
    const variable &global;
    bool is_read;
    const void *other;
    size_t bytes, offset;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        if (offset > global.size() || bytes > global.size() - offset)
            fail(errc::invalid, "%zu bytes at offset %zu are outside a device_global of %zu bytes",
                 bytes, offset, global.size());
        char *own = global.on(queue) + offset;
        const copy_command in = {own, other, bytes}, out = {const_cast<void *>(other), own, bytes};
        (is_read ? out : in)(queue, order);
    }
};

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental
{
template <typename T, typename Properties>
class device_global;
}

namespace sycl::detail
{

template <typename T, typename Properties>
using global_of = ext::oneapi::experimental::device_global<T, Properties>;
template <typename T>
using element_of_array = std::remove_cv_t<std::remove_all_extents_t<T>>;
template <typename T>
inline constexpr size_t elements_in = 1;
template <typename T, size_t N>
inline constexpr size_t elements_in<T[N]> = N * elements_in<T>;

} // namespace sycl::detail
