/* What a command group's accessors ask for, and how that becomes the accesses of its command. */
#pragma once

#include "../memory/captures.hpp"
#include "buffer_state.hpp"

namespace sycl::detail
{

/* What an accessor is, apart from its type and its shape. It owns nothing. */
struct accessor_origin {
    buffer_state *buffer = nullptr;
    uint32_t serial = 0; /* the same in its copies */
    bool is_placeholder = false, has_no_init = false;
};

FALX_SYCL_ONE_PER_PROCESS inline uint32_t next_accessor_serial()
{
    static uint32_t last = 0;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

struct requirement {
    buffer_state *buffer;
    uint32_t serial;
    uint32_t mode;       /* FALX_ACCESS_READ or both, and perhaps FALX_ACCESS_ON_HOST */
    size_t first, bytes; /* from its first element to its last */
    bool is_contiguous, discards;
};

using access_array = small_array<falx_access, 16>;

class requirements
{
public:
    ~requirements()
    {
        for (const requirement &each : list_)
            counted::release(each.buffer);
    }

    /* Gives the address of the buffer. Accessors that are required twice count once. */
    void *add(const requirement &wanted, falx_queue *queue, const shared<async_errors> &errors)
    {
        if (!find(wanted.serial)) {
            wanted.buffer->report_to(errors);
            list_.push(wanted);
            counted::retain(wanted.buffer);
            queue_ = queue;
        }
        return wanted.buffer->address(queue, wanted.mode);
    }

    const requirement *find(uint32_t serial) const
    {
        for (const requirement &each : list_)
            if (each.serial == serial)
                return &each;
        return nullptr;
    }

    /* The same for a command that is known now. */
    static void *rebind(const capture_scope &scope, const accessor_origin &origin)
    {
        const requirement *const found =
            scope.required ? scope.required->find(origin.serial) : nullptr;
        if (!found)
            fail(errc::kernel_argument, "the command uses an accessor that is not of its command "
                                        "group; give a placeholder to handler::require first");
        return origin.buffer->address(scope.required->queue_, mode_in(*found, scope.kind));
    }

    void set_kind(capture_scope::command_kind kind) { kind_ = kind; }

    /* For a copy or a fill, which touches only the accessor's range. */
    void *use_range(uint32_t serial, bool is_overwritten,
                    capture_scope::command_kind side = capture_scope::kernel_without_groups)
    {
        auto *const found = const_cast<requirement *>(find(serial));
        if (!found)
            fail(errc::invalid, "the accessor is not of this command group; give a placeholder to "
                                "handler::require first");
        keeps_to_ranges_ = true;
        kind_ = side;
        found->discards |= is_overwritten;
        return found->buffer->address(queue_, mode_in(*found, kind_));
    }

    /* As SYCL demands, a ranged accessor is ordered like one of its whole buffer. A kernel gets all
     * of the data too, since get_pointer shows it. */
    void list_accesses(access_array &accesses) const
    {
        for (const requirement &each : list_) {
            const buffer_state &of = *each.buffer;
            const uint32_t mode = mode_in(each, kind_);
            const auto add = [&](size_t first, size_t end, uint32_t how) {
                if (first < end)
                    accesses.push({of.handle, of.origin + first, end - first, how});
            };
            const bool discards = each.discards && each.is_contiguous;
            if (!discards && !keeps_to_ranges_) {
                add(0, of.bytes, mode);
                continue;
            }
            const size_t end = each.first + each.bytes;
            add(0, each.first, mode | FALX_ACCESS_ORDER_ONLY);
            add(each.first, end, discards ? mode & ~uint32_t{FALX_ACCESS_READ} : mode);
            add(end, of.bytes, mode | FALX_ACCESS_ORDER_ONLY);
        }
    }

private:
    static uint32_t mode_in(const requirement &one, capture_scope::command_kind kind)
    {
        return kind == capture_scope::interop_task ? one.mode
               : kind == capture_scope::host_task  ? one.mode | FALX_ACCESS_ON_HOST
                                                   : one.mode & ~uint32_t{FALX_ACCESS_ON_HOST};
    }

    small_array<requirement> list_;
    falx_queue *queue_ = nullptr;
    capture_scope::command_kind kind_ = capture_scope::interop_task;
    bool keeps_to_ranges_ = false;
};

/* Gives `enqueue` the order with one more access. */
template <typename Enqueue>
void with_access(const falx_order &order, const falx_access &added, const Enqueue &enqueue)
{
    access_array list;
    const auto *const given = static_cast<const falx_accesses *>(order.reserved);
    for (size_t i = 0; given && i < given->count; i++)
        list.push(given->list[i]);
    list.push(added);
    const falx_accesses accesses = {FALX_ORDER_ACCESSES, list.begin(), list.size()};
    enqueue(falx_order{order.after, order.after_count, order.signal, &accesses});
}

} // namespace sycl::detail
