/* What C++ gives the CPU's vectoriser. Each function runs in a kernel and on the host. */
#include <sycl/sycl.hpp>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <utility>

namespace
{

constexpr unsigned group = 72, items = 3 * group;

struct record {
    unsigned words[5];
    unsigned char bytes[3];
};

struct inputs {
    record records[items];
    sycl::float4 points[items];
    unsigned numbers[items];
};

int failures;

template <typename Expected, typename Submit>
void compare(sycl::queue &queue, const char *name, const Expected &expected, const Submit &submit)
{
    auto *out = sycl::malloc_shared<uint64_t>(items, queue);
    queue.submit([&](sycl::handler &handler) { submit(handler, out); }).wait();
    for (unsigned i = 0; i < items; i++)
        if (out[i] != expected(i) && failures++ < 9)
            std::printf("%s: work-item %u is wrong\n", name, i);
    sycl::free(out, queue);
}

/* The function gets a word of local memory. */
template <typename Function>
void check(sycl::queue &queue, const char *name, const inputs *in, Function function)
{
    const auto on_host = [&](unsigned i) {
        unsigned word = 0;
        return function(*in, i, word);
    };
    compare(queue, name, on_host, [&](sycl::handler &handler, uint64_t *out) {
        const sycl::local_accessor<unsigned> words(group, handler);
        handler.parallel_for(sycl::nd_range<1>(items, group), [=](sycl::nd_item<1> item) {
            const auto i = static_cast<unsigned>(item.get_global_id(0));
            out[i] = function(*in, i, words[item.get_local_id(0)]);
        });
    });
}

uint64_t generic_pointers(const inputs &in, unsigned i, unsigned &near)
{
    const unsigned number = in.numbers[i];
    unsigned own[3] = {number, i, 7};
    near = number / 3;
    const unsigned *places[] = {&near, &in.numbers[items - 1 - i], &own[number % 3]};
    *(number & 8 ? &near : &own[1]) += 1000;
    const unsigned *at = &own[2];
    uint64_t sum = 0;
    for (unsigned k = 0; k <= number % 5; k++, at = places[(number / 16 + k) % 3])
        sum = 3 * sum + *at;
    return sum;
}

uint64_t structs(const inputs &in, unsigned i, unsigned &)
{
    const unsigned number = in.numbers[i];
    record records[3] = {in.records[i], {}, in.records[number % items]};
    records[number % 3] = records[number / 4 % 3];
    std::memset(&records[number / 16 % 3].words[1], 0x5a, 8);
    sycl::float4 points[2] = {in.points[i], in.points[number % items]};
    points[number & 1] += points[number / 2 & 1];
    const record &one = records[number / 64 % 3];
    return one.words[number % 5] + one.bytes[i % 3] +
           static_cast<uint64_t>(points[0].w() + points[1].x());
}

uint64_t long_numbers(const inputs &in, unsigned i, unsigned &)
{
    const unsigned number = in.numbers[i];
    const uint64_t large = uint64_t{number} << (i < group ? 0 : 30) >> 1;
    const __uint128_t product = __uint128_t{large} * ~large;
    unsigned sum = 0;
    int64_t square = 0;
    const bool carries = __builtin_add_overflow(number, in.numbers[0], &sum);
    const bool overflows = __builtin_mul_overflow(large, number, &square);
    return static_cast<uint64_t>(product >> 61 ^ product / (number | 1)) + sum + carries +
           2 * overflows + square + large / (i + 1) + -static_cast<int64_t>(large) % (i + 2) * 5;
}

uint64_t halves(const inputs &in, unsigned i, unsigned &)
{
    const sycl::half a = in.points[i].x() / 7, b = static_cast<double>(in.numbers[i]) * 1e-9;
    const sycl::half product = a * b, quotient = a / (b + sycl::half(1));
    return sycl::bit_cast<uint16_t>(product) +
           (uint64_t{sycl::bit_cast<uint16_t>(quotient)} << 16) +
           (static_cast<uint64_t>(static_cast<int>(a - b) + (a < b)) << 32);
}

uint64_t bytes_and_bools(const inputs &in, unsigned i, unsigned &)
{
    const auto bytes = sycl::bit_cast<sycl::uchar4>(in.numbers[i]);
    const sycl::uchar4 mixed = bytes * bytes.swizzle<3, 2, 1, 0>() + sycl::uchar4(3);
    bool flags[4];
    for (int k = 0; k < 4; k++)
        flags[k] = mixed[k] > bytes[k];
    assert(in.numbers[i] != 12345);
    return sycl::bit_cast<unsigned>(mixed) + flags[i % 4] + 2 * sycl::any(mixed < bytes);
}

/* Short branches become selects, and neighbouring fields one access. */
uint64_t fields_and_choices(const inputs &in, unsigned i, unsigned &)
{
    const sycl::float4 own = in.points[i];
    unsigned counts[3] = {}, sum = 0;
    for (unsigned k = 0; k < in.numbers[i] % 7; k++) {
        const record &other = in.records[(in.numbers[i] + k) % items];
        if (other.words[0] % 5 == 1)
            counts[0] += other.words[1];
        else if (other.words[0] % 5 == 2)
            counts[1] = counts[1] * 3 + (other.words[2] ^ k) / 4 + (sum << 2);
        else if (other.words[3] & 1)
            counts[2] -= sum * sum + 7 * k + (sum >> 3);
        sum += other.words[1] + other.words[2] + other.words[3];
    }
    return sum + counts[0] + 3 * counts[1] + 5 * counts[2] +
           static_cast<uint64_t>(own.x() + 2 * own.y() + 3 * own.z() + 4 * own.w());
}

void check_volatile_reduction(sycl::queue &queue, const inputs *in)
{
    const auto expected = [&](unsigned i) {
        unsigned sum = 0;
        for (unsigned k = 0; k < 64; k++)
            sum += in->numbers[i / group * group + k];
        return sum;
    };
    compare(queue, "volatile", expected, [&](sycl::handler &handler, uint64_t *out) {
        const sycl::local_accessor<unsigned> words(group, handler);
        handler.parallel_for(sycl::nd_range<1>(items, group), [=](sycl::nd_item<1> item) {
            const size_t own = item.get_local_id(0), i = item.get_global_id(0);
            volatile unsigned *sums = &words[0];
            words[own] = in->numbers[i];
            sycl::group_barrier(item.get_group());
            for (size_t distance = 32; distance > 0 && own < 32; distance /= 2)
                sums[own] = sums[own] + sums[own + distance];
            sycl::group_barrier(item.get_group());
            out[i] = words[0];
        });
    });
}

/* In two dimensions, where sub-groups span rows and the last is short. */
void check_group_reduction(sycl::queue &queue, const inputs *in)
{
    const auto expected = [&](unsigned i) {
        unsigned sum = 0;
        for (unsigned k = 0; k < group; k++)
            sum += in->numbers[i / group * group + k];
        return sum;
    };
    compare(queue, "reduction", expected, [&](sycl::handler &handler, uint64_t *out) {
        const sycl::nd_range<2> range({items / 12, 12}, {group / 12, 12});
        handler.parallel_for(range, [=](sycl::nd_item<2> item) {
            const size_t i = item.get_global_linear_id();
            out[i] = sycl::reduce_over_group(item.get_group(), in->numbers[i], sycl::plus<>());
        });
    });
}

template <unsigned Term>
struct filler {
    unsigned *number;

    void operator()() const
    {
        unsigned x = *number;
#pragma unroll
        for (unsigned k = 0; k < 30; k++)
            x = x * x + Term + 1;
        *number = x;
    }
};

/* Short kernels, which use up the file's budget before the others. */
template <unsigned... Terms>
void run_fillers(sycl::queue &queue, [[maybe_unused]] unsigned *number,
                 std::integer_sequence<unsigned, Terms...> /*terms*/)
{
    (queue.single_task(filler<Terms>{number}).wait(), ...);
}

} // namespace

#ifndef FILLERS
#define FILLERS 0
#endif

#define CHECK(function)                                                                            \
    check(queue, #function, in,                                                                    \
          [](const inputs &from, unsigned i, unsigned &word) { return function(from, i, word); })

int main()
{
    sycl::queue queue;
    auto *in = sycl::malloc_shared<inputs>(1, queue);
    for (unsigned i = 0; i < items; i++) {
        const unsigned number = in->numbers[i] = (i + 1) * 2654435761U;
        in->records[i] = {{number, i, ~i, number / 3, 5}, {1, static_cast<unsigned char>(i), 3}};
        in->points[i] = sycl::uint4(i, 1, 2, number % 999).convert<float>();
    }
    CHECK(generic_pointers);
    CHECK(structs);
    CHECK(long_numbers);
    CHECK(halves);
    CHECK(bytes_and_bools);
    CHECK(fields_and_choices);
    check_volatile_reduction(queue, in);
    check_group_reduction(queue, in);
    run_fillers(queue, in->numbers, std::make_integer_sequence<unsigned, FILLERS>());
    return failures;
}
