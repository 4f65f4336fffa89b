/* Large structs that are copied and filled whole, and indices that are cut to an int. */
#include "../check.hpp"

#include <array>
#include <cstring>
#include <numeric>

template <typename T>
static void check_copies_and_fills()
{
    using block = std::array<T, 131>;
    sycl::queue queue(the_device(), in_order);
    device_array<block> blocks(queue, 12);
    block given;
    std::iota(given.begin(), given.end(), T(1));
    queue.parallel_for(4, [given, at = blocks.data()](size_t i) {
        const auto changed = [i](block own) { return own[i] = 0, own; };
        at[i] = given;
        at[4 + i] = changed(given);
        std::memset(&at[8 + i], static_cast<int>(0xa0 + i), sizeof(block));
    });
    const std::vector<block> got = blocks.read();
    for (size_t i = 0; i < 4; i++) {
        block changed = given, filled;
        changed[i] = 0;
        std::memset(&filled, static_cast<int>(0xa0 + i), sizeof filled);
        CHECK(got[i] == given && got[4 + i] == changed && got[8 + i] == filled);
    }
}

TEST(large_structs_are_copied_and_filled_at_every_alignment)
{
    check_copies_and_fills<std::uint8_t>();
    check_copies_and_fills<std::uint16_t>();
    check_copies_and_fills<std::uint32_t>();
    check_copies_and_fills<std::uint64_t>();
}

TEST(an_index_that_is_cut_to_an_int_wraps)
{
    sycl::queue queue(the_device(), in_order);
    device_array<long> out(queue, 64);
    const auto cut = [](size_t i, size_t step) { return static_cast<int>(i * step + 5 - step); };
    const size_t step = 0x1'2345'6789;
    queue.parallel_for(64, [=, at = out.data()](size_t i) { at[i] = cut(i, step); });
    const std::vector<long> got = out.read();
    for (size_t i = 0; i < got.size(); i++)
        CHECK(got[i] == cut(i, step));
}
