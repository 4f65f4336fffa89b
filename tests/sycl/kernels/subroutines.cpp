/* Kernels that would be too long with every call inlined, against the host. */
#include "../check.hpp"

#include <cmath>
#include <cstdlib>

namespace
{

constexpr std::uint32_t steps[] = {3, 0x9e3779b9, 77, 0x85ebca6b, 5, 0xc2b2ae35, 11, 0x27d4eb2f};

struct state {
    sycl::uint4 words;
    std::uint8_t turn;
    float sum;
};

/* Pointers into global, local and private memory. */
struct sources {
    const std::uint32_t *global, *local, *own;
};

/* Inlined, it is 4^Depth copies of the first. */
template <int Depth>
state mix(state it, const sources &from)
{
    if constexpr (Depth == 0) {
        const std::uint32_t x = it.words.x(), y = it.words.y();
        it.words = {y + from.global[x % 4], sycl::rotate(x ^ it.words.z(), 7U) + from.local[y % 4],
                    it.words.w() * steps[it.turn++ % 8], x - from.own[y >> 30]};
        return it;
    } else {
        it = mix<Depth - 1>(mix<Depth - 1>(it, from), from);
        if constexpr (Depth == 3) {
            const float x = static_cast<float>(it.words.x() % 256) / 256;
            it.sum += std::sin(x) + sycl::native::exp(x);
        }
        return mix<Depth - 1>(mix<Depth - 1>(it, from), from);
    }
}

constexpr int depth = 6;

bool agree(const state &got, const state &expected)
{
    return sycl::all(got.words == expected.words) && got.turn == expected.turn &&
           std::abs(got.sum - expected.sum) < 1e-4F * expected.sum;
}

} // namespace

TEST(long_functions_that_stay_calls_compute_as_the_host_does)
{
    if (std::getenv("FALX_CHECK"))
        skip("the checked mode inlines every call, which takes many minutes here");
    constexpr std::uint32_t count = 64, group_size = 32;
    sycl::queue queue(the_device(), in_order);
    device_array<std::uint32_t> table(queue, 4);
    device_array<state> out(queue, count);
    queue.copy(steps, table.data(), 4);
    queue.submit([&](sycl::handler &handler) {
        const sycl::local_accessor<std::uint32_t> shared(group_size, handler);
        handler.parallel_for(sycl::nd_range<1>(count, group_size),
                             [=, global = table.data(), at = out.data()](sycl::nd_item<1> item) {
                                 const auto i = static_cast<std::uint32_t>(item.get_global_id(0));
                                 const std::uint32_t own[] = {i, 2 * i, 3 * i, 4 * i};
                                 shared[i % group_size] = i;
                                 sycl::group_barrier(item.get_group());
                                 const std::uint32_t other =
                                     sycl::permute_group_by_xor(item.get_sub_group(), i, 1);
                                 const state half = mix<depth - 1>({{i, other, 2, 3}, 0, 0},
                                                                   {global, &shared[0], own});
                                 sycl::group_barrier(item.get_group());
                                 at[i] = mix<depth>(half, {global, &shared[4], own});
                             });
    });
    const std::vector<state> got = out.read();
    for (std::uint32_t i = 0; i < count; i++) {
        const std::uint32_t own[] = {i, 2 * i, 3 * i, 4 * i}, first = i / group_size * group_size;
        std::uint32_t shared[8];
        for (std::uint32_t k = 0; k < 8; k++)
            shared[k] = first + k;
        const state half = mix<depth - 1>({{i, i ^ 1, 2, 3}, 0, 0}, {steps, shared, own});
        CHECK(agree(got[i], mix<depth>(half, {steps, shared + 4, own})));
    }
}
