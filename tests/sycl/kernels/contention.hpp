/* Atomic operations from many work-groups on one object. */
#ifndef CONTENTION_HPP
#define CONTENTION_HPP

#include "../check.hpp"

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

#endif
