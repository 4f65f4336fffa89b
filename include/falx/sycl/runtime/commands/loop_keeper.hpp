/* Keeps a queue's lambda kernels alive until their commands have ended.
 *
 * A loop cannot free itself: its body may not call the library, as a capture's destructor might,
 * and a loop behind a lost device never runs. Nor does it need an event to tell that it is over. */
#pragma once

#include "loop.hpp"

namespace sycl::detail
{

/* Owns its loops. Linking cannot fail, as it must not once the library has accepted a loop. */
class loop_list
{
public:
    loop_list() = default;
    loop_list(const loop_list &) = delete;
    loop_list &operator=(const loop_list &) = delete;
    ~loop_list()
    {
        while (first_)
            delete unlink(&first_);
    }

    size_t size() const { return size_; }

    void push(loop *added) noexcept
    {
        added->next_ = first_;
        first_ = added;
        size_++;
    }

    [[gnu::noinline]] void move_to(loop_list &other, bool only_ended) noexcept
    {
        for (loop **link = &first_; *link;) {
            if (only_ended && !(*link)->has_ended())
                link = &(*link)->next_;
            else
                other.push(unlink(link));
        }
    }

private:
    loop *unlink(loop **link) noexcept
    {
        loop *const removed = *link;
        *link = removed->next_;
        size_--;
        return removed;
    }

    loop *first_ = nullptr;
    size_t size_ = 0;
};

/* Loops are destroyed with the lock released, as that runs the program's code. */
class loop_keeper
{
public:
    explicit loop_keeper(shared<async_errors> errors) : errors_(std::move(errors)) {}

    [[gnu::noinline]] void enqueue(falx_queue *queue, owned<loop> added, const falx_order *order)
    {
        check(added->enqueue(queue, *errors_.get(), order));
        loop_list ended;
        const lock_guard guard(lock_);
        kept_.push(added.release());
        if (kept_.size() >= next_sweep_) {
            kept_.move_to(ended, true);
            next_sweep_ = 2 * kept_.size() + least_sweep;
        }
    }

    /* Whatever came before a wait is over after it, run or stopped, unless the wait was refused. */
    void wait(falx_queue *queue)
    {
        loop_list earlier;
        {
            const lock_guard guard(lock_);
            kept_.move_to(earlier, false);
            next_sweep_ = least_sweep;
        }
        const falx_status status = falx_queue_wait(queue);
        if (status == FALX_ERROR_INVALID) {
            const lock_guard guard(lock_);
            earlier.move_to(kept_, false);
        }
        check(status);
    }

    /* A queue's destructor does not wait, so it leaves unfinished loops to a last host task. If
     * even that is refused, they may still run, and stay allocated. */
    FALX_SYCL_SELDOM static void retire(owned<loop_keeper> keeper, falx_queue *queue,
                                        falx_event *barrier) noexcept
    {
        loop_list ended;
        keeper->kept_.move_to(ended, true);
        if (keeper->kept_.size() == 0)
            return;
        loop_keeper *left = keeper.release();
        falx_queue_state unused{};
        falx_graph *graph = nullptr;
        if (falx_queue_get_state(queue, nullptr, &unused, &graph) == FALX_OK && graph)
            falx_graph_end_recording(graph, queue);
        falx_graph_release(graph);
        if (falx_enqueue_signal_event(queue, barrier) == FALX_OK)
            falx_enqueue_host_task(queue, destroy, left, nullptr);
    }

private:
    /* Few enough for malloc's per-thread cache to serve the next launches. */
    static constexpr size_t least_sweep = 8;

    static int destroy(void *keeper, falx_status) noexcept
    {
        delete static_cast<loop_keeper *>(keeper);
        return 0;
    }

    const shared<async_errors> errors_;
    /* Guards kept_ and next_sweep_. It is never held across a call into the library. */
    pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
    loop_list kept_;
    size_t next_sweep_ = least_sweep;
};

} // namespace sycl::detail
