/* Commands as values. Each is called once, with its queue and its order: at once by a queue's
 * shortcuts and the free functions, and by a handler when its command group has returned. */
#pragma once

#include "../../kernel/index/nd_range.hpp"
#include "queue_state.hpp"

#include <cstring>

namespace sycl::detail
{

/* The default copies nothing, and so only orders and signals. */
struct copy_command {
    void *to = nullptr;
    const void *from = nullptr;
    size_t bytes = 0;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_copy(queue.handle(), to, from, bytes, &order));
    }
};
using empty_command = copy_command;

template <typename T>
size_t bytes_of(size_t count)
{
    if (count > PTRDIFF_MAX / sizeof(T))
        fail(errc::invalid,
             "%zu elements of %zu bytes are more than any memory holds; is the count negative?",
             count, sizeof(T));
    return count * sizeof(T);
}

struct prefetch_command {
    const void *memory;
    size_t bytes;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_prefetch(queue.handle(), memory, bytes, &order));
    }
};

struct barrier_command {
    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_wait_events(queue.handle(), order.after, order.after_count));
        if (order.reserved)
            empty_command()(queue, {nullptr, 0, nullptr, order.reserved});
        queue.barrier(order.signal);
    }
};

/* Later commands wait for this one's dependencies. */
struct partial_barrier_command {
    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_wait_events(queue.handle(), order.after, order.after_count));
        if (order.signal || order.reserved)
            empty_command()(queue, {nullptr, 0, order.signal, order.reserved});
    }
};

class loop_command
{
public:
    template <typename Kernel>
    explicit loop_command(const Kernel &kernel) : loop_(new single_loop<Kernel>(kernel))
    {
    }
    template <int D, typename Kernel>
    loop_command(const range<D> &extent, const Kernel &kernel)
        : loop_(new range_loop<Kernel, D>(extent, kernel))
    {
    }
    template <int D, typename Kernel>
    loop_command(const nd_range<D> &, const Kernel &)
    {
        static_assert(
            never<Kernel>,
            "a lambda over an nd_range needs device code; compile this file with falx-c++");
    }

    void operator()(queue_state &queue, const falx_order &order)
    {
        queue.run(std::move(loop_), &order);
    }

private:
    owned<loop> loop_;
};

class host_task_command
{
public:
    template <typename Function>
    host_task_command(std::in_place_t, Function &&function)
        : task_(new task_of<std::decay_t<Function>>(std::forward<Function>(function)))
    {
    }

    void operator()(queue_state &queue, const falx_order &order)
    {
        task_->errors = queue.errors();
        const owned_graph graph = queue.recorder(&order);
        if (graph.get())
            return check(falx_enqueue_host_task(queue.handle(), run,
                                                &hand_over(graph, std::move(task_)), &order));
        check(falx_enqueue_host_task(queue.handle(), run_and_destroy, task_.get(), &order));
        task_.release();
    }

private:
    struct task {
        virtual ~task() = default;
        virtual void run() = 0;
        shared<async_errors> errors;
    };

    template <typename Function>
    struct task_of final : task {
        static_assert(std::is_invocable_v<Function &>,
                      "a host task takes no arguments, or an interop_handle");
        explicit task_of(const Function &given) : function(given) {}
        explicit task_of(Function &&given) : function(std::move(given)) {}
        void run() override { function(); }
        Function function;
    };

    /* Behind a lost device the task's inputs cannot be trusted, and the wait reports why. */
    static int run(void *data, falx_status before) noexcept
    {
        task *const own = static_cast<task *>(data);
        try {
            if (before == FALX_OK)
                own->run();
        } catch (...) {
            return own->errors->keep_current() ? 0 : 1;
        }
        return 0;
    }

    static int run_and_destroy(void *data, falx_status before) noexcept
    {
        const owned<task> own(static_cast<task *>(data));
        return run(data, before);
    }

    owned<task> task_;
};

/* For what no driver does at once. It is one command, a host task, in which `enqueue` gives
 * copies to a queue of its own. */
template <typename Enqueue>
void run_on_own_queue(queue_state &queue, const falx_order &order, Enqueue enqueue)
{
    auto task = [where = queue.get_context(), which = queue.get_device(),
                 enqueue = std::move(enqueue)] {
        const owned_queue own = create_queue(where, which, property::queue::in_order());
        const falx_status status = enqueue(own.get());
        check(falx_queue_wait(own.get()));
        check(status);
    };
    host_task_command(std::in_place, std::move(task))(queue, order);
}

/* Doubles the filled part again and again: within the row, and then along each stride. */
FALX_SYCL_SELDOM inline void fill_by_copies(queue_state &queue, const falx_order &order, char *to,
                                            const std::string &seed, size_t bytes, falx_stride rows,
                                            falx_stride planes)
{
    run_on_own_queue(queue, order, [=](falx_queue *own) {
        falx_status status = falx_enqueue_copy(own, to, seed.data(), seed.size(), nullptr);
        for (size_t done = seed.size(); status == FALX_OK && done < bytes; done *= 2)
            status = falx_enqueue_copy(own, to + done, to,
                                       done < bytes - done ? done : bytes - done, nullptr);
        const falx_stride all[] = {rows, planes};
        falx_stride more[2];
        for (size_t d = 0; d < 2; d++) {
            const size_t count = all[d].count, pitch = all[d].to_pitch;
            for (size_t done = 1; status == FALX_OK && done < count; done *= 2) {
                more[d] = {done < count - done ? done : count - done, pitch, pitch};
                status = falx_enqueue_copy_strided(own, to + done * pitch, to, bytes, more, d + 1,
                                                   nullptr);
            }
            more[d] = {count, pitch, pitch};
        }
        return status;
    });
}

inline void fill_bytes(queue_state &queue, const falx_order &order, void *to, const char *pattern,
                       size_t size, size_t bytes, const falx_stride &rows,
                       const falx_stride &planes = {1, 0, 0})
{
    constexpr size_t longest_period = 16;
    const auto address = reinterpret_cast<std::uintptr_t>(to);
    const falx_stride strides[] = {rows, planes};
    const size_t count = planes.count != 1 ? 2 : rows.count != 1;
    for (size_t period = 1; period <= longest_period && (size | address) % period == 0; period *= 2)
        if (std::memcmp(pattern, pattern + period, size - period) == 0)
            return check(falx_enqueue_fill_strided(queue.handle(), to, pattern, period,
                                                   bytes / period, strides, count, &order));
    /* The library refuses a null target, and only orders an empty fill. */
    if (!to || bytes == 0 || rows.count == 0)
        return check(falx_enqueue_fill_strided(queue.handle(), to, pattern, 1, bytes, strides,
                                               count, &order));
    fill_by_copies(queue, order, static_cast<char *>(to), {pattern, size}, bytes, rows, planes);
}

template <typename T>
class fill_command
{
    static_assert(std::is_trivially_copy_constructible_v<T> || std::is_trivially_copyable_v<T>,
                  "a fill copies its pattern as bytes");

public:
    fill_command(void *to, const T &pattern, size_t count) : to_(to), bytes_(bytes_of<T>(count))
    {
        std::memcpy(pattern_, static_cast<const void *>(__builtin_addressof(pattern)), sizeof(T));
    }

    void operator()(queue_state &queue, const falx_order &order,
                    const falx_stride &rows = {1, 0, 0}) const
    {
        fill_bytes(queue, order, to_, pattern_, sizeof(T), bytes_, rows);
    }

private:
    void *to_;
    size_t bytes_;
    char pattern_[sizeof(T)];
};

/* Not a fill_command, which takes longer to compile. */
class memset_command
{
public:
    memset_command(void *to, int value, size_t bytes)
        : to_(to), bytes_(bytes_of<char>(bytes)), value_(static_cast<unsigned char>(value))
    {
    }

    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_fill(queue.handle(), to_, &value_, 1, bytes_, &order));
    }

private:
    void *to_;
    size_t bytes_;
    unsigned char value_;
};

} // namespace sycl::detail
