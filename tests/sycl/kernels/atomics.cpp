/* Atomics under contention, in global and in local memory. */
#include "contention.hpp"

#include <algorithm>
#include <numeric>

TEST(atomics_lose_no_update)
{
    check_numbers<int>();
    check_numbers<unsigned long>();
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
