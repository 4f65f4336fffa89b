/* Pools, and copies and fills in two dimensions. */
#include "../check.hpp"

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>
#include <sycl/ext/oneapi/memcpy2d.hpp>

#include <array>

constexpr auto on_device = sycl::usm::alloc::device;

TEST(memory_is_allocated_and_freed_in_order)
{
    sycl::queue queue(device_with(sycl::aspect::ext_oneapi_async_memory_alloc), in_order);
    syclex::memory_pool pool =
        queue.get_context().ext_oneapi_get_default_memory_pool(queue.get_device(), on_device);
    const gate closed(queue);
    void *first = syclex::async_malloc(queue, on_device, 400);
    CHECK(pool.get_used_size_current() == 400 && pool.get_reserved_size_current() >= 400);
    syclex::async_free(queue, first);
    void *second = nullptr;
    const sycl::event ready = queue.submit(
        [&](sycl::handler &group) { second = syclex::async_malloc_from_pool(group, 400, pool); });
    CHECK(second == first && stays_pending(ready));
    queue.submit([&](sycl::handler &group) { syclex::async_free(group, second); });
    closed.open();
    queue.wait();
    CHECK(pool.get_used_size_current() == 0 && pool.get_device() == queue.get_device());
}

TEST(a_pool_has_its_properties)
{
    std::vector<std::string> errors;
    sycl::queue queue(the_device(), note_errors(errors));
    syclex::memory_pool pool(queue, on_device,
                             syclex::properties{syclex::initial_threshold(1024),
                                                syclex::property::memory_pool::maximum_size(4096),
                                                syclex::zero_init{}});
    pool.increase_threshold_to(1);
    CHECK(pool.get_threshold() == 1024 && pool.get_alloc_kind() == on_device);
    int *memory = static_cast<int *>(syclex::async_malloc_from_pool(queue, 4096, pool)), seen = 1;
    queue.copy(memory + 1000, &seen, 1).wait();
    CHECK(seen == 0 && !syclex::async_malloc_from_pool(queue, 1, pool));
    queue.wait_and_throw();
    CHECK(errors.size() == 1 && errors[0].find("at most 4096") != std::string::npos);
    sycl::free(memory, queue);

    THROWS(invalid, "without a device", syclex::memory_pool(queue, sycl::usm::alloc::host));
    THROWS(invalid, "without a device", syclex::memory_pool(queue.get_context(), on_device));
    THROWS(invalid, "unknown", syclex::async_malloc(queue, sycl::usm::alloc::unknown, 1));
    THROWS(invalid, "context",
           syclex::async_malloc_from_pool(sycl::queue(sycl::context(the_device()), the_device()), 1,
                                          pool));
}

TEST(rectangles_are_copied)
{
    sycl::queue queue(the_device());
    device_array<short> array(queue, 8);
    const short from[] = {1, 2, 3, 4, 5, 6};
    sycl::event done = queue.ext_oneapi_copy2d(from, 3, array.data(), 4, 2, 2);
    done = queue.submit([&](sycl::handler &group) {
        group.depends_on(done);
        group.ext_oneapi_memcpy2d(array.data() + 3, 8, array.data(), 8, 2, 2);
    });
    done = queue.ext_oneapi_memset2d(array.data() + 2, 8, 0xff, 2, 2, done);
    CHECK(array.read(done) == std::vector<short>{1, 2, -1, 1, 4, 5, -1, 4});
    THROWS(invalid, "pitch", queue.ext_oneapi_copy2d(from, 1, array.data(), 4, 2, 0));
    THROWS(invalid, "pitch", queue.ext_oneapi_fill2d(array.data(), 1, short{}, 2, 1));
    queue.ext_oneapi_memcpy2d(nullptr, 4, nullptr, 4, 4, 0).wait();
}

template <typename T>
static void check_fill(const T &pattern)
{
    sycl::queue queue(the_device());
    device_array<T> array(queue, 28);
    std::vector<T> expected(28);
    for (size_t i = 0; i < 15; i++)
        expected[5 + i / 3 * 4 + i % 3] = pattern;
    CHECK(array.read(queue.ext_oneapi_fill2d(array.data() + 5, 4, pattern, 3, 5)) == expected);
}

TEST(rectangles_are_filled_with_any_pattern)
{
    check_fill(1.5);
    check_fill(std::array<char, 3>{1, 2, 3});
}

/* Each has a `property`. */
TEST(both_namespaces_can_be_used_at_once)
{
    using namespace sycl;
    using namespace sycl::ext::oneapi::experimental;
    CHECK(queue(the_device(), property::queue::in_order()).is_in_order());
    static_assert(!is_property_of_v<property::graph::updatable, queue>);
}
