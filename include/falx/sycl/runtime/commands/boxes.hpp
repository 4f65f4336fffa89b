/* Copies and fills of accessors' elements. */
#pragma once

#include "../buffer/elements.hpp"
#include "commands.hpp"

namespace sycl::detail
{

/* Planes of rows of bytes. Counts and pitches are of rows, and then of planes. */
struct byte_box {
    char *first;
    size_t row_bytes, counts[2], pitches[2];

    size_t bytes() const { return row_bytes * counts[0] * counts[1]; }
    bool is_one_row() const { return counts[0] * counts[1] == 1; }

    /* Where its byte of that number lies. */
    char *at(size_t index) const
    {
        const size_t row = index / row_bytes;
        return first + row / counts[0] * pitches[1] + row % counts[0] * pitches[0] +
               index % row_bytes;
    }

    /* The same shape without gaps. */
    byte_box packed_at(char *start) const
    {
        return {start, row_bytes, {counts[0], counts[1]}, {row_bytes, row_bytes * counts[0]}};
    }
};

inline byte_box row_at(const void *first, size_t bytes)
{
    return {static_cast<char *>(const_cast<void *>(first)), bytes, {1, 1}, {bytes, bytes}};
}

template <typename T, int D, access_mode Mode>
byte_box box_of(requirements &required, const elements<T, D, Mode> &part, bool is_overwritten)
{
    const requirement facts = accessor_parts::describe(part, 0);
    if (!facts.buffer)
        return row_at(nullptr, 0);
    char *const first =
        static_cast<char *>(required.use_range(facts.serial, is_overwritten)) + facts.first;
    if constexpr (D > 1) {
        const range<D> size = part.get_range(), whole = accessor_parts::whole(part);
        const size_t pitch = whole[D - 1] * sizeof(T);
        if (!facts.is_contiguous)
            return {first,
                    size[D - 1] * sizeof(T),
                    {size[D - 2], D == 3 ? size[0] : 1},
                    {pitch, pitch * whole[D - 2]}};
    }
    return row_at(first, facts.bytes);
}

/* Of all of `from`, in order, to the start of `to`. */
struct box_copy_command {
    byte_box to, from;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        byte_box target = to.is_one_row() ? from.packed_at(to.first) : to, source = from;
        if (from.is_one_row() && from.bytes() == target.bytes())
            source = target.packed_at(from.first);
        if (source.row_bytes != target.row_bytes || source.counts[0] != target.counts[0])
            return copy_run_by_run(queue, order);
        const falx_stride strides[] = {{source.counts[0], target.pitches[0], source.pitches[0]},
                                       {source.counts[1], target.pitches[1], source.pitches[1]}};
        check(falx_enqueue_copy_strided(queue.handle(), to.first, from.first, source.row_bytes,
                                        strides, source.is_one_row() ? 0 : 2, &order));
    }

    FALX_SYCL_SELDOM void copy_run_by_run(queue_state &queue, const falx_order &order) const
    {
        run_on_own_queue(queue, order, [to = to, from = from](falx_queue *own) {
            falx_status status = FALX_OK;
            for (size_t done = 0, run = 0; status == FALX_OK && done < from.bytes(); done += run) {
                const size_t room = to.row_bytes - done % to.row_bytes;
                run = from.row_bytes - done % from.row_bytes;
                run = room < run ? room : run;
                status = falx_enqueue_copy(own, to.at(done), from.at(done), run, nullptr);
            }
            return status;
        });
    }
};

template <typename T>
struct box_fill_command {
    byte_box to;
    T pattern;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        fill_bytes(queue, order, to.first,
                   reinterpret_cast<const char *>(__builtin_addressof(pattern)), sizeof(T),
                   to.row_bytes, {to.counts[0], to.pitches[0], 0},
                   {to.counts[1], to.pitches[1], 0});
    }
};

template <typename Pointer>
inline constexpr bool is_host_pointer =
    std::is_pointer_v<Pointer> || is_smart_pointer_to<Pointer, const void>;

template <typename Pointer>
const void *address_in(const Pointer &memory)
{
    if constexpr (std::is_pointer_v<Pointer>)
        return memory;
    else
        return memory.get();
}

/* Keeps a std::shared_ptr until the copy has ended. */
template <typename Pointer>
struct keeping_copy_command {
    box_copy_command copy;
    Pointer kept;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        const owned_event own = create_event(internals::handle(queue.get_context()));
        falx_event *const done = order.signal ? order.signal : own.get();
        copy(queue, {order.after, order.after_count, done, order.reserved});
        host_task_command(std::in_place, [alive = kept] {})(queue, {&done, 1, nullptr, nullptr});
    }
};

} // namespace sycl::detail
