/* Work-items' ids, barriers, local memory and the pointers to it. */
#include "../check.hpp"

#include <array>
#include <numeric>

namespace
{

namespace oneapi = sycl::ext::oneapi;
using space = sycl::access::address_space;
using decorated = sycl::access::decorated;

/* Runs one work-group, whose work-items each give a number. `make` gets the handler. */
template <typename Make>
std::vector<int> run_group(size_t size, const Make &make)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> results(queue, size);
    queue.submit([&](sycl::handler &commands) {
        commands.parallel_for(sycl::nd_range<1>(size, size),
                              [body = make(commands), out = results.data()](sycl::nd_item<1> item) {
                                  out[item.get_local_id(0)] = body(item);
                              });
    });
    return results.read();
}

int own(sycl::nd_item<1> item)
{
    return static_cast<int>(item.get_local_id(0));
}

template <int D>
struct place {
    sycl::id<D> global, local, group;
    std::array<size_t, 3> linear; /* of the same three */
    unsigned lane, lanes, width, sub_group, sub_groups;
    bool agrees;
};

template <int D>
bool agrees_with_itself(sycl::nd_item<D> item, sycl::nd_range<D> extent)
{
    const sycl::group<D> group = item.get_group();
    bool agrees = item.get_global_range() == extent.get_global_range() &&
                  item.get_nd_range().get_local_range() == extent.get_local_range() &&
                  group.get_group_range() == extent.get_group_range() &&
                  group.get_local_linear_range() == extent.get_local_range().size() &&
                  group.leader() == (item.get_local_id() == sycl::id<D>()) &&
                  oneapi::this_work_item::get_nd_item<D>().get_global_id() == item.get_global_id();
    for (int d = 0; d < D; d++)
        agrees = agrees && item.get_global_id(d) == item.get_global_id()[d] &&
                 item.get_local_id(d) == group.get_local_id()[d] &&
                 item.get_group(d) == group.get_group_id()[d] &&
                 item.get_local_range(d) == extent.get_local_range()[d] &&
                 item.get_group_range(d) == extent.get_group_range()[d];
    return agrees;
}

template <int D>
void check_ids(sycl::range<D> groups, sycl::range<D> local)
{
    sycl::queue queue(the_device(), in_order);
    const sycl::range<D> global = groups * local;
    const sycl::nd_range<D> extent(global, local);
    device_array<place<D>> places(queue, global.size());
    queue.parallel_for(extent, [extent, out = places.data()](sycl::nd_item<D> item) {
        const sycl::sub_group lanes = item.get_sub_group();
        out[item.get_global_linear_id()] = {
            item.get_global_id(),
            item.get_local_id(),
            item.get_group().get_group_id(),
            {item.get_global_linear_id(), item.get_local_linear_id(), item.get_group_linear_id()},
            lanes.get_local_linear_id(),
            lanes.get_local_linear_range(),
            static_cast<unsigned>(lanes.get_max_local_range()[0]),
            lanes.get_group_linear_id(),
            lanes.get_group_linear_range(),
            agrees_with_itself(item, extent)};
    });
    size_t index = 0;
    for (const place<D> &at : places.read()) {
        std::array<size_t, 3> linear{};
        for (int d = 0; d < D; d++) {
            CHECK(at.local[d] == at.global[d] % local[d] && at.group[d] == at.global[d] / local[d]);
            linear = {linear[0] * global[d] + at.global[d], linear[1] * local[d] + at.local[d],
                      linear[2] * groups[d] + at.group[d]};
        }
        CHECK(at.agrees && at.linear == linear && linear[0] == index++);
        /* Intel's driver for CPUs starts a sub-group with each row. */
        if (D > 1 && the_device().get_backend() == sycl::backend::opencl)
            continue;
        CHECK(at.lane == linear[1] % at.width && at.sub_group == linear[1] / at.width);
        CHECK(at.sub_groups == (local.size() + at.width - 1) / at.width);
        CHECK(at.lanes == std::min<size_t>(at.width, local.size() - (linear[1] - at.lane)));
    }
}

struct counter {
    int value = 7;
};

} // namespace

TEST(work_items_know_their_places)
{
    check_ids<1>(3, 70);
    check_ids<2>({2, 3}, {5, 9});
    check_ids<3>({2, 3, 4}, {3, 2, 7});
}

TEST(a_kernel_with_many_live_values_runs_in_the_largest_groups)
{
    const auto stir = [](unsigned seed, int rounds) {
        unsigned values[96];
        for (unsigned i = 0; i < 96; i++)
            values[i] = seed * i;
        for (int round = 0; round < rounds; round++)
#pragma unroll
            for (unsigned i = 0; i < 96; i++)
                values[i] = values[i] * 33 + (values[(i + 7) % 96] >> 3);
        return static_cast<int>(values[0] >> 1);
    };
    const size_t largest = the_device().get_info<sycl::info::device::max_work_group_size>();
    for (const size_t size : {size_t{32}, std::min<size_t>(largest, 1024), size_t{32}}) {
        const int rounds = static_cast<int>(size % 100);
        const std::vector<int> results = run_group(size, [=](sycl::handler &) {
            return [=](sycl::nd_item<1> item) { return stir(own(item), rounds); };
        });
        for (unsigned i = 0; i < size; i++)
            CHECK(results[i] == stir(i, rounds));
    }
}

TEST(local_accessors_are_apart_and_aligned)
{
    const std::vector<int> results = run_group(60, [](sycl::handler &commands) {
        const sycl::local_accessor<char> bytes(61, commands);
        const sycl::local_accessor<double, 3> cube({3, 4, 5}, commands);
        const sycl::local_accessor<int, 0> single(commands);
        const sycl::local_accessor<short, 2> square({6, 10}, commands);
        CHECK(cube.size() == 60 && cube.byte_size() == 480 && single.size() == 1);
        return [=](sycl::nd_item<1> item) {
            const size_t i = item.get_local_id(0), j = 59 - i;
            bytes[item.get_local_id()] = static_cast<char>(i);
            cube[i / 20][i / 5 % 4][i % 5] = 100.0 * static_cast<double>(i);
            square[{i / 10, i % 10}] = static_cast<short>(i);
            if (i == 3)
                single = 1000000;
            sycl::group_barrier(item.get_group());
            const sycl::local_accessor<const double, 3> read_only = cube;
            if (reinterpret_cast<std::uintptr_t>(cube.get_pointer().get()) % 16 != 0 ||
                square[j / 10][j % 10] != square.rbegin()[own(item)] ||
                read_only[{j / 20, j / 5 % 4, j % 5}] !=
                    cube.get_multi_ptr<decorated::no>().get()[j])
                return -1;
            return single + bytes[j] + static_cast<int>(read_only.begin()[j]) + square.begin()[j];
        };
    });
    for (int i = 0; i < 60; i++)
        CHECK(results[i] == 1000000 + 102 * (59 - i));
    CHECK(sycl::local_accessor<int>().empty());
    static_assert(sycl::is_device_copyable_v<sycl::local_accessor<int, 0>>);
}

TEST(local_variables_are_apart_and_initialised)
{
    const std::vector<int> results = run_group(40, [](sycl::handler &) {
        return [](sycl::nd_item<1> item) {
            const sycl::group<1> group = item.get_group();
            auto &a = *oneapi::group_local_memory_for_overwrite<int[40]>(group);
            auto &b = *oneapi::group_local_memory_for_overwrite<int[40]>(group);
            auto &zeros = *oneapi::group_local_memory<int[3][40]>(group);
            auto &listed = *oneapi::group_local_memory<int[3]>(group, 10, 20);
            auto &counters = *oneapi::group_local_memory_for_overwrite<counter[40]>(group);
            const auto given = oneapi::group_local_memory<counter>(group, 300);
            const int i = own(item);
            a[i] = 1000 * i;
            b[i] = 100000 * i;
            item.barrier(sycl::access::fence_space::local_space);
            return a[39 - i] + b[(i + 1) % 40] + zeros[i % 3][i] + listed[i % 3] +
                   counters[39 - i].value + given->value;
        };
    });
    for (int i = 0; i < 40; i++)
        CHECK(results[i] == 1000 * (39 - i) + 100000 * ((i + 1) % 40) + (i + 1) % 3 * 10 + 307);
}

TEST(a_work_group_copies_together)
{
    sycl::queue queue(the_device(), in_order);
    std::vector<int> values(300);
    std::iota(values.begin(), values.end(), 0);
    device_array<int> array(queue, values.size());
    queue.copy(values.data(), array.data(), values.size()).wait();
    queue.submit([&](sycl::handler &commands) {
        const sycl::local_accessor<int> tile(100, commands);
        commands.parallel_for(sycl::nd_range<2>({3, 5}, {3, 5}), [tile, data = array.data()](
                                                                     sycl::nd_item<2> item) {
            const sycl::global_ptr<int> global(data);
            item.async_work_group_copy(tile.get_pointer(), global + 1, 100, 3).wait();
            item.wait_for(item.get_group().async_work_group_copy(global, tile.get_pointer(), 100));
        });
    });
    for (int i = 0; i < 100; i++)
        values[i] = 3 * i + 1;
    CHECK(array.read() == values);
}

TEST(a_multi_ptr_is_a_pointer)
{
    int values[] = {1, 2, 3, 4};
    auto first = sycl::address_space_cast<space::global_space, decorated::no>(values);
    sycl::global_ptr<const int> last = first + 3;
    CHECK(*last-- == 4 && last[-1] == 2 && last - first == 2 && *++first == 2);
    CHECK(first < last && first != nullptr && nullptr < first && !sycl::local_ptr<int>());
    const sycl::raw_global_ptr<void> untyped = first;
    const sycl::raw_generic_ptr<int> anywhere = static_cast<sycl::raw_global_ptr<int>>(untyped);
    CHECK(static_cast<sycl::decorated_global_ptr<int>>(anywhere).get() == values + 1);
    static_assert(!std::is_convertible_v<int *, sycl::raw_global_ptr<int>>);
    static_assert(!std::is_convertible_v<sycl::raw_local_ptr<int>, sycl::raw_global_ptr<int>>);
    static_assert(!std::is_convertible_v<sycl::global_ptr<const int>, sycl::global_ptr<int>>);
}

TEST(sub_groups_shuffle_any_type)
{
    struct odd {
        char bytes[7];
    };
    const std::vector<int> results = run_group(64, [](sycl::handler &) {
        return [](sycl::nd_item<1> item) {
            const sycl::sub_group lanes = sycl::khr::this_sub_group();
            const int i = own(item), lane = static_cast<int>(lanes.get_local_linear_id());
            const int count = static_cast<int>(lanes.get_local_linear_range());
            const auto letter = static_cast<char>(i);
            const double left = sycl::shift_group_left(lanes, i + 0.1, 2);
            const long right = sycl::shift_group_right(lanes, i * 0x100000001L);
            const odd other = sycl::permute_group_by_xor(lanes, odd{{1, 0, 0, 0, 0, 0, letter}}, 3);
            const char mirrored = sycl::select_from_group(lanes, letter, count - 1 - lane);
            const bool third = sycl::group_broadcast(lanes, lane == 2, 2);
            return (lane + 2 >= count || left == i + 2 + 0.1) +
                   2 * (lane == 0 || right == (i - 1) * 0x100000001L) +
                   4 * (other.bytes[0] == 1 && other.bytes[6] == (i ^ 3)) +
                   8 * (mirrored == i + count - 1 - 2 * lane) + 16 * third;
        };
    });
    CHECK(results == std::vector<int>(64, 31));
}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wsometimes-uninitialized"
TEST(only_the_source_of_a_broadcast_needs_a_value)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> tickets(queue, 1);
    queue.fill(tickets.data(), 5, 1).wait();
    const std::vector<int> results = run_group(8, [next = tickets.data()](sycl::handler &) {
        return [next](sycl::nd_item<1> item) {
            const sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>
                counter(*next);
            int first, second;
            bool is_odd;
            if (own(item) == 0)
                first = counter++;
            // NOLINTBEGIN(clang-analyzer-core.CallAndMessage): that is the point.
            first = sycl::select_from_group(item.get_sub_group(), first, 0);
            if (own(item) == 0)
                is_odd = counter++ % 2 != 0;
            is_odd = sycl::group_broadcast(item.get_sub_group(), is_odd);
            if (own(item) == 0)
                second = counter++;
            second = sycl::group_broadcast(item.get_group(), second);
            // NOLINTEND(clang-analyzer-core.CallAndMessage)
            return 100 * first + 10 * second + is_odd;
        };
    });
    CHECK(results[0] == 570 && results[3] == 570 && tickets.read()[0] == 8);
}
#pragma clang diagnostic pop

TEST(sub_groups_load_and_store_blocks)
{
    const std::vector<int> results = run_group(64, [](sycl::handler &commands) {
        return [tile = sycl::local_accessor<int>(128, commands)](sycl::nd_item<1> item) {
            const sycl::sub_group lanes = item.get_sub_group();
            const unsigned width = lanes.get_local_linear_range();
            const auto block = tile.get_pointer() + 2L * width * lanes.get_group_linear_id();
            lanes.store(block, sycl::int2(own(item), 100 * own(item)));
            sycl::group_barrier(lanes);
            return lanes.load<2>(block)[0] + lanes.load(block.get() + width);
        };
    });
    for (int i = 0; i < 64; i++)
        CHECK(results[i] == 101 * i);
}

TEST(a_ballot_has_a_bit_for_each_work_item)
{
    const std::vector<int> results = run_group(64, [](sycl::handler &) {
        return [](sycl::nd_item<1> item) {
            const sycl::sub_group lanes = item.get_sub_group();
            const unsigned width = lanes.get_local_linear_range();
            auto odd = oneapi::group_ballot(lanes, own(item) % 2 == 1);
            unsigned char low = 0;
            odd.extract_bits(low, 1);
            const bool reads = odd.size() == width && odd.count() == width / 2 && (low & 7) == 5 &&
                               odd.find_low() == 1 && odd.find_high() == width - 1 &&
                               odd[lanes.get_local_id()] == (own(item) % 2 == 1);
            const bool combines = (odd >> 1) == ~odd && (odd | ~odd).all() && (odd << 64).none();
            odd.reset_low();
            odd[0] = true;
            odd.insert_bits(0ULL, 3);
            return reads + 2 * combines + 4 * (odd == oneapi::sub_group_mask(1));
        };
    });
    CHECK(results == std::vector<int>(64, 7));
}
