/* Reductions, scans, votes and broadcasts, in groups of awkward sizes. */
#include "../check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace
{

/* Maps x to scale * x + shift. Their composition does not commute, and has no known identity. */
struct affine {
    unsigned scale, shift;
    bool operator==(const affine &other) const
    {
        return scale == other.scale && shift == other.shift;
    }
};

struct compose {
    affine operator()(affine a, affine b) const
    {
        return {a.scale * b.scale, a.shift * b.scale + b.shift};
    }
};

int number(size_t index)
{
    return static_cast<int>(index * 7919 % 1009) - 500;
}

affine map(size_t index)
{
    return {2 * static_cast<unsigned>(index) + 3, static_cast<unsigned>(number(index))};
}

struct work_group_of {
    sycl::group<3> operator()(sycl::nd_item<3> item) const { return item.get_group(); }
};

struct sub_group_of {
    sycl::sub_group operator()(sycl::nd_item<3> item) const { return item.get_sub_group(); }
};

/* A work-item's group has the indices from `first` to before `last`. */
template <typename T>
struct outcome {
    size_t first, last;
    T value;
};

template <typename GroupOf, typename Body, typename T>
struct kernel {
    Body body;
    outcome<T> *out;

    void operator()(sycl::nd_item<3> item) const
    {
        const auto g = GroupOf()(item);
        const size_t index =
            item.get_group_linear_id() * item.get_local_range().size() + item.get_local_linear_id();
        const size_t first = index - g.get_local_linear_id();
        out[index] = {first, first + g.get_local_linear_range(), body(g, index)};
    }
};

/* Runs body(group, index) in two work-groups of each shape, and has `verify` look at each result.
 */
template <typename GroupOf, typename Body, typename Verify>
void check_with(const Body &body, const Verify &verify)
{
    using T = decltype(body(std::declval<sycl::sub_group>(), 0));
    sycl::queue queue(the_device(), in_order);
    const sycl::range<3> shapes[] = {{1, 1, 1},  {1, 1, 5}, {1, 1, 32}, {1, 1, 33},  {1, 9, 11},
                                     {2, 3, 16}, {3, 5, 7}, {4, 8, 8},  {1, 1, 255}, {1, 4, 128}};
    for (const sycl::range<3> &shape : shapes) {
        if (shape.size() > the_device().get_info<sycl::info::device::max_work_group_size>())
            continue;
        device_array<outcome<T>> outcomes(queue, 2 * shape.size());
        queue.parallel_for(sycl::nd_range<3>(shape * sycl::range<3>(2, 1, 1), shape),
                           kernel<GroupOf, Body, T>{body, outcomes.data()});
        const std::vector<outcome<T>> results = outcomes.read();
        for (size_t i = 0; i < results.size(); i++)
            verify(results[i].value, results[i].first, i, results[i].last,
                   results[results[i].first].value);
    }
}

template <typename Body, typename Verify>
void check_groups(const Body &body, const Verify &verify)
{
    check_with<sub_group_of>(body, verify);
    check_with<work_group_of>(body, verify);
}

template <typename T, typename Op, typename Value>
T fold(size_t first, size_t last, T start, Op op, Value value)
{
    for (size_t i = first; i < last; i++)
        start = op(start, value(i));
    return start;
}

int smaller(int a, int b)
{
    return std::min(a, b);
}

int larger(int a, int b)
{
    return std::max(a, b);
}

int sum(size_t first, size_t last)
{
    return fold(first, last, 0, std::plus<>(), number);
}

affine composed(size_t first, size_t last, affine start = {1, 0})
{
    return fold(first, last, start, compose(), map);
}

/* Narrow sub-groups outnumber both their lanes and the slots in local memory. */
template <int Width>
void check_width()
{
    sycl::queue queue(the_device(), in_order);
    if (queue.get_backend() != sycl::backend::ext_oneapi_native_cpu)
        skip("only the CPU has these widths");
    for (const size_t size : {3, 16, 64, 130, 1021, 1024}) {
        device_array<affine> results(queue, size);
        queue.parallel_for(
            sycl::nd_range<1>(size, size),
            [out = results.data()](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(Width)]] {
                const size_t i = item.get_local_id(0);
                const affine total = sycl::reduce_over_group(item.get_group(), map(i), compose());
                if (item.get_sub_group().get_max_local_range()[0] == Width)
                    out[i] =
                        sycl::exclusive_scan_over_group(item.get_group(), map(i), total, compose());
            });
        affine expected = composed(0, size);
        size_t i = 0;
        for (const affine &got : results.read()) {
            CHECK(got == expected);
            expected = compose()(expected, map(i++));
        }
    }
}

/* Each group of one work-group scans a copy of the sequence in place, and reduces the original. */
template <typename GroupOf>
void check_sequences()
{
    constexpr size_t size = 70, room = 203;
    sycl::queue queue(the_device(), in_order);
    std::vector<int> values(room);
    for (size_t i = 0; i < room; i++)
        values[i] = number(i + 1);
    device_array<int> input(queue, room);
    queue.copy(values.data(), input.data(), room).wait();
    for (const int length : {0, 1, 9, 70, 200}) {
        device_array<int> output(queue, size * room);
        queue.parallel_for(
            sycl::nd_range<3>({1, 7, 10}, {1, 7, 10}),
            [=, in = input.data(), out = output.data()](sycl::nd_item<3> item) {
                const auto g = GroupOf()(item);
                int *own = out + g.get_group_linear_id() * room;
                int *end = sycl::joint_inclusive_scan(g, in, in + length, own, sycl::plus<>());
                sycl::joint_exclusive_scan(g, own, end, own, 5, sycl::bit_xor<int>());
                own[200] = sycl::joint_reduce(g, in, in + length, sycl::minimum<>());
                own[201] = sycl::joint_all_of(g, in, in + length, [](int x) { return x < 490; });
                own[202] = static_cast<int>(end - own);
            });
        std::vector<int> expected(room);
        const auto end = values.begin() + length;
        std::partial_sum(values.begin(), end, expected.begin());
        std::exclusive_scan(expected.begin(), expected.begin() + length, expected.begin(), 5,
                            std::bit_xor<>());
        expected[200] = length == 0 ? INT_MAX : *std::min_element(values.begin(), end);
        expected[201] = std::all_of(values.begin(), end, [](int x) { return x < 490; });
        expected[202] = length;
        const std::vector<int> results = output.read();
        CHECK(std::equal(expected.begin(), expected.end(), results.begin()));
        for (auto row = results.begin(); row != results.end(); row += room)
            CHECK(row[202] == 0 || std::equal(expected.begin(), expected.end(), row));
    }
}

} // namespace

TEST(groups_reduce_and_scan_integers)
{
    struct results {
        int total, inclusive, exclusive;
    };
    check_groups(
        [](auto g, size_t i) {
            return results{sycl::reduce_over_group(g, number(i), 11, sycl::plus<>()),
                           sycl::inclusive_scan_over_group(g, number(i), sycl::plus<int>()),
                           sycl::exclusive_scan_over_group(g, number(i), sycl::maximum<>())};
        },
        [](results got, size_t first, size_t i, size_t last, results) {
            CHECK(got.total == 11 + sum(first, last) && got.inclusive == sum(first, i + 1));
            CHECK(got.exclusive == fold(first, i, INT_MIN, larger, number));
        });
}

TEST(groups_keep_an_operator_s_operands_in_order)
{
    struct results {
        affine total, inclusive, exclusive;
    };
    check_groups(
        [](auto g, size_t i) {
            return results{sycl::reduce_over_group(g, map(i), compose()),
                           sycl::inclusive_scan_over_group(g, map(i), compose(), affine{5, 6}),
                           sycl::exclusive_scan_over_group(g, map(i), affine{7, 8}, compose())};
        },
        [](results got, size_t first, size_t i, size_t last, results) {
            CHECK(got.total == composed(first, last));
            CHECK(got.inclusive == composed(first, i + 1, {5, 6}));
            CHECK(got.exclusive == composed(first, i, {7, 8}));
        });
}

TEST(groups_reduce_floats_halves_and_vectors)
{
    struct results {
        float sum;
        sycl::half least;
        sycl::short2 most;
    };
    check_groups(
        [](auto g, size_t i) {
            const auto value = static_cast<short>(number(i));
            return results{
                sycl::reduce_over_group(g, static_cast<float>(value) * 0.37F, std::plus<>()),
                sycl::reduce_over_group(g, sycl::half(value), sycl::minimum<sycl::half>()),
                sycl::reduce_over_group(g, sycl::short2(value, -value), sycl::maximum<>())};
        },
        [](results got, size_t first, size_t, size_t last, results leader_s) {
            CHECK(got.sum == leader_s.sum && std::abs(got.sum - 0.37 * sum(first, last)) < 0.05);
            const int least = fold(first, last, INT_MAX, smaller, number);
            CHECK(got.least == least && got.most[1] == -least);
            CHECK(got.most[0] == fold(first, last, INT_MIN, larger, number));
        });
}

TEST(work_groups_scan_at_any_width)
{
    check_width<4>();
    check_width<64>();
}

TEST(a_loop_can_repeat_a_group_s_call)
{
    check_groups(
        [](auto g, size_t i) {
            int total = 0;
            for (size_t turn = 0; turn < g.get_local_linear_range() % 7 + 2; turn++)
                total += sycl::reduce_over_group(g, number(i + turn), sycl::plus<>());
            for (size_t turn = 0; turn < g.get_local_linear_range(); turn += 3)
                total += sycl::group_broadcast(g, number(i), turn);
            return total;
        },
        [](int got, size_t first, size_t, size_t last, int) {
            for (size_t turn = 0; turn < (last - first) % 7 + 2; turn++)
                got -= sum(first + turn, last + turn);
            for (size_t i = first; i < last; i += 3)
                got -= number(i);
            CHECK(got == 0);
        });
}

TEST(groups_vote_and_broadcast)
{
    struct results {
        bool any, all, none;
        affine of_last;
    };
    check_groups(
        [](auto g, size_t i) {
            const typename decltype(g)::id_type last = g.get_local_range() - 1;
            return results{sycl::any_of_group(g, i == 98), sycl::all_of_group(g, i != 32),
                           sycl::none_of_group(g, i, [](size_t x) { return x % 200 == 4; }),
                           sycl::group_broadcast(g, map(i), last)};
        },
        [](results got, size_t first, size_t, size_t last, results) {
            const auto has = [=](size_t i) { return first <= i && i < last; };
            CHECK(got.any == has(98) && got.all == !has(32) && got.of_last == map(last - 1));
            CHECK(got.none == ((first + 195) / 200 == (last + 195) / 200));
        });
}

TEST(groups_work_on_sequences)
{
    check_sequences<sub_group_of>();
    check_sequences<work_group_of>();
}

static_assert(sycl::known_identity_v<sycl::multiplies<>, double> == 1);
static_assert(sycl::known_identity_v<sycl::maximum<float>, float> == -INFINITY);
static_assert(sycl::known_identity_v<sycl::minimum<>, unsigned char> == 255);
static_assert(sycl::known_identity_v<sycl::bit_and<>, unsigned short> == 0xffff);
static_assert(sycl::known_identity_v<sycl::logical_and<>, bool>);
static_assert(!sycl::has_known_identity_v<sycl::bit_or<>, float>);
static_assert(!sycl::has_known_identity_v<compose, affine>);
static_assert(sycl::known_identity_v<sycl::minimum<>, sycl::half> == INFINITY);
static_assert(sycl::known_identity_v<sycl::multiplies<>, sycl::float4>[3] == 1);
static_assert(sycl::known_identity_v<sycl::maximum<>, sycl::marray<short, 3>>[2] == SHRT_MIN);
