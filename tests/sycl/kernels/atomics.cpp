/* Atomics under contention, in global and in local memory. */
#include "../check.hpp"

#include <algorithm>
#include <numeric>

namespace
{

using sycl::memory_order;
using sycl::memory_scope;
using space = sycl::access::address_space;

template <typename T>
using relaxed = sycl::atomic_ref<T, memory_order::relaxed, memory_scope::device>;

constexpr int group_size = 50, item_count = 40 * group_size;

/* Gives what body(object, index) in all work-items makes of `start`. */
template <typename T, typename Body>
T contend(const T &start, const Body &body)
{
    sycl::queue queue(the_device(), in_order);
    device_array<T> object(queue, 1, start);
    queue.parallel_for(sycl::nd_range<1>(item_count, group_size),
                       [body, at = object.data()](sycl::nd_item<1> item) {
                           body(*at, static_cast<int>(item.get_global_id(0)));
                       });
    return object.read()[0];
}

template <typename T>
struct numbers {
    T sum, difference, least, most, doubled, last, displaced;
};

template <typename T>
void update(numbers<T> &at, int index)
{
    const auto value = static_cast<T>(index % 13 + 1);
    relaxed<T>(at.sum) += value;
    relaxed<T>(at.difference).fetch_sub(2, memory_order::acq_rel);
    relaxed<T>(at.least).fetch_min(static_cast<T>(value + 3));
    relaxed<T>(at.most).fetch_max(static_cast<T>(index), memory_order::seq_cst);
    const relaxed<T> doubled(at.doubled);
    for (T old = doubled; !doubled.compare_exchange_weak(old, static_cast<T>(old + 2));) {
    }
    relaxed<T>(at.displaced).fetch_add(relaxed<T>(at.last).exchange(value));
}

template <typename T>
void check_numbers()
{
    const numbers<T> start = {0, 5000, 100, 0, 0, 0, 0};
    numbers<T> on_host = start;
    int sum = 0;
    for (int i = 0; i < item_count; i++) {
        update(on_host, i);
        sum += i % 13 + 1;
    }
    for (const numbers<T> &got :
         {on_host, contend(start, [](auto &at, int i) { update(at, i); })}) {
        CHECK(got.sum == static_cast<T>(sum) && got.difference == 5000 - 2 * item_count);
        CHECK(got.least == 4 && got.most == item_count - 1 && got.doubled == 2 * item_count);
        CHECK(got.last + got.displaced == static_cast<T>(sum));
    }
}

} // namespace

TEST(atomics_lose_no_update)
{
    check_numbers<int>();
    check_numbers<unsigned long>();
    check_numbers<short>();
    check_numbers<float>();
    check_numbers<double>();
}

TEST(atomics_know_signs_bits_and_pointers)
{
    struct fields {
        long least;
        unsigned most, set, cleared, flipped;
        const double *cursor;
    };
    static const double array[2 * item_count] = {};
    const fields got = contend(fields{1, 1, 0, ~0U, 0, array}, [](fields &at, int i) {
        relaxed<long>(at.least).fetch_min(-i);
        relaxed<unsigned>(at.most).fetch_max(i == 9 ? 0x80000000 : 2);
        relaxed<unsigned>(at.set) |= 1U << i % 20;
        relaxed<unsigned>(at.cleared) &= ~(1U << i % 8);
        relaxed<unsigned>(at.flipped) ^= i < 3 ? 6 : 0;
        const relaxed<const double *> cursor(at.cursor);
        cursor += 2;
        cursor--;
    });
    CHECK(got.least == 1 - item_count && got.most == 0x80000000 && got.set == 0xfffff);
    CHECK(got.cleared == ~0xffU && got.flipped == 6 && got.cursor == array + item_count);
}

TEST(an_atomic_half_leaves_its_neighbour_alone)
{
    const sycl::half2 got = contend(sycl::half2(0, 2000), [](sycl::half2 &at, int i) {
        relaxed<sycl::half>(at[0]) += sycl::half(1);
        relaxed<sycl::half>(at[1]).fetch_min(sycl::half(i + 5));
    });
    CHECK(got[0] == item_count && got[1] == 5);
}

TEST(the_older_atomics_work)
{
    CHECK(contend(0U, [](unsigned &at, int) {
              const sycl::atomic<unsigned> count{sycl::global_ptr<unsigned>(&at)};
              count.fetch_add(3);
              sycl::atomic_fetch_sub(count, 1);
          }) == 2 * item_count);
}

/* Each work-group counts in local memory and publishes. The last to do so adds all up. */
TEST(fences_order_work_groups)
{
    constexpr int group_count = item_count / group_size;
    struct shared {
        int parts[group_count], finished, total;
    };
    const shared got = contend(shared{}, [](shared &at, int i) {
        const auto group = sycl::khr::this_group<1>();
        int &part = *sycl::ext::oneapi::group_local_memory<int>(group);
        sycl::atomic_ref<int, memory_order::relaxed, memory_scope::work_group, space::local_space>(
            part) += i;
        sycl::group_barrier(group);
        if (!group.leader())
            return;
        at.parts[group[0]] = part;
        sycl::atomic_fence(memory_order::release, memory_scope::device);
        if (++relaxed<int>(at.finished) != group_count)
            return;
        sycl::atomic_fence(memory_order::acquire, memory_scope::device);
        at.total = std::accumulate(at.parts, at.parts + group_count, 0);
    });
    CHECK(got.total == item_count * (item_count - 1) / 2);
}
