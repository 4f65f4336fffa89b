/* Turns a lambda kernel into the body of falx_enqueue_parallel_for. */
#pragma once

#include "../../kernel/index/item.hpp"
#include "../event/async_errors.hpp"

#include <climits>

/* The kernel is inlined into the loop. At -O2, GCC vectorises only loops that need no remainder and
 * no test for overlap, so this one gets the rule of -O3. Nothing promises the compiler that
 * iterations are independent: that is untrue of the stack slots of a kernel's private arrays. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define FALX_SYCL_LOOP                                                                             \
    __attribute__((flatten, optimize("tree-vectorize", "vect-cost-model=dynamic")))
#else
#define FALX_SYCL_LOOP __attribute__((flatten))
#endif

namespace sycl::detail
{

/* A copy on the stack cannot alias what the kernel writes, so its captures stay in registers. */
template <typename Kernel>
using kernel_on_stack =
    std::conditional_t<std::is_trivially_destructible_v<Kernel> && sizeof(Kernel) <= 1024,
                       const Kernel, const Kernel &>;

/* SYCL lets a kernel take its index as any integer. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/* Runs the items with the linear ids [begin, end), row by row. `Index` counts along a row. */
template <typename Index, typename Kernel, int D>
FALX_SYCL_LOOP void run_items(const Kernel &stored, const range<D> extent, size_t begin, size_t end)
{
    using argument = item<D, std::is_invocable_v<const Kernel &, item<D, true>>>;
    kernel_on_stack<Kernel> kernel = stored; // NOLINT(performance-unnecessary-copy-initialization)
    const size_t width = extent[D - 1];
    size_t row = D == 1 ? 0 : begin / width, first = begin - row * width;
    id<D> at;
    if constexpr (D == 2)
        at = {row, 0};
    if constexpr (D == 3)
        at = {row / extent[1], row % extent[1], 0};

    for (size_t left = end - begin; left > 0; first = 0) {
        const size_t count = left < width - first ? left : width - first;
        const auto last = static_cast<Index>(first + count);
        for (auto i = static_cast<Index>(first); i < last; i++) {
            at[D - 1] = static_cast<size_t>(i);
            kernel(internals::make<argument>(at, extent));
        }
        left -= count;
        if constexpr (D > 1)
            at[D - 2]++;
        if constexpr (D > 2)
            if (at[1] == extent[1])
                at = {at[0] + 1, 0, 0};
    }
}

#pragma GCC diagnostic pop
#undef FALX_SYCL_LOOP

/* One launch of a lambda kernel. */
class loop
{
public:
    explicit loop(size_t items) : items_left_(items) {}
    virtual ~loop() = default;

    /* `errors` gets what the kernel throws. Both it and this must last until the loop has ended. */
    falx_status enqueue(falx_queue *queue, async_errors &errors, const falx_order *order)
    {
        errors_ = &errors;
        const size_t items = items_left_.load(std::memory_order_relaxed);
        return falx_enqueue_parallel_for(queue, items, run_piece, this, order);
    }

    /* Never true of a loop that a failed dependency has stopped. */
    bool has_ended() const { return items_left_.load(std::memory_order_acquire) == 0; }

private:
    friend class loop_list;
    virtual void run(size_t begin, size_t end) const = 0;

    static void run_piece(void *data, size_t begin, size_t end) noexcept
    {
        loop &self = *static_cast<loop *>(data);
        try {
            self.run(begin, end);
        } catch (...) {
            self.errors_->keep_current();
        }
        self.items_left_.fetch_sub(end - begin, std::memory_order_release);
    }

    std::atomic<size_t> items_left_;
    async_errors *errors_ = nullptr;
    loop *next_ = nullptr;
};

template <int D>
size_t count_items(const range<D> &extent)
{
    size_t items = 1;
    bool overflows = false;
    for (int d = 0; d < D; d++) {
        if (extent[d] == 0)
            return 0;
        overflows |= __builtin_mul_overflow(items, extent[d], &items);
    }
    if (overflows || items > PTRDIFF_MAX)
        fail(errc::nd_range, "the range has more than 2^63 - 1 items; is a size negative?");
    return items;
}

template <typename Kernel, int D>
class range_loop final : public loop
{
    static_assert(std::disjunction_v<std::is_invocable<const Kernel &, item<D, true>>,
                                     std::is_invocable<const Kernel &, item<D, false>>>,
                  "a kernel over a range is not mutable, and takes an item or id with the range's "
                  "dimensions, auto, or in one dimension an integer");

public:
    range_loop(const range<D> &extent, const Kernel &kernel)
        : loop(count_items(extent)), extent_(extent), kernel_(kernel)
    {
    }

private:
    /* Many kernels put their index into an int. Those vectorise only if the loop counts in one. */
    void run(size_t begin, size_t end) const override
    {
        if (extent_[D - 1] <= INT_MAX)
            run_items<int>(kernel_, extent_, begin, end);
        else
            run_items<size_t>(kernel_, extent_, begin, end);
    }

    const range<D> extent_;
    const Kernel kernel_;
};

template <typename Kernel>
class single_loop final : public loop
{
    static_assert(std::is_invocable_v<const Kernel &>,
                  "the kernel of a single_task is not mutable, and takes no arguments");

public:
    explicit single_loop(const Kernel &kernel) : loop(1), kernel_(kernel) {}

private:
    void run(size_t, size_t) const override { kernel_(); }

    const Kernel kernel_;
};

} // namespace sycl::detail
