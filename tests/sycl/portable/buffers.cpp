/* Buffers and accessors. */
#include "../check.hpp"

#include <list>
#include <numeric>

using sycl::accessor, sycl::host_accessor, sycl::handler, sycl::range, sycl::id;
using ints = std::vector<int>;

/* A plain C++ compiler's kernels run only on the host. */
static sycl::device kernel_device()
{
#ifdef SYCL_LANGUAGE_VERSION
    return the_device();
#else
    return lambda_device();
#endif
}

static ints counting(size_t count)
{
    ints values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

static void add(sycl::queue &queue, sycl::buffer<int> &values, int amount)
{
    queue.submit([&](handler &group) {
        const accessor all(values, group);
        group.parallel_for(values.size(), [=](id<1> i) { all[i] += amount; });
    });
}

static ints contents(sycl::buffer<int> &values)
{
    const host_accessor all(values, sycl::read_only);
    return {all.begin(), all.end()};
}

TEST(accessors_order_commands_and_the_buffer_writes_back)
{
    sycl::queue first(kernel_device()), second(sycl::context(kernel_device()), kernel_device());
    ints in = counting(4), out(4);
    {
        sycl::buffer from(in), to(out);
        add(first, from, 10);
        second.submit([&](handler &group) {
            const accessor source(from, group, sycl::read_only);
            const accessor target(to, group, sycl::write_only, sycl::no_init);
            group.parallel_for(4, [=](id<1> i) { target[i] = 2 * source[i]; });
        });
        add(first, from, 100);
    }
    CHECK(in == ints{110, 111, 112, 113} && out == ints{20, 22, 24, 26});
}

TEST(a_buffer_is_made_of_ranges_and_of_a_size_that_is_an_lvalue)
{
    range<1> size(3);
    const std::list<int> listed = {4, 5, 6};
    sycl::buffer<int> empty(size), copied(listed.begin(), listed.end());
    CHECK(empty.size() == 3 && contents(copied) == ints{4, 5, 6});
}

TEST(final_data_goes_where_it_is_told)
{
    sycl::queue queue(kernel_device());
    const ints constant = {1, 2};
    ints appended;
    const std::shared_ptr<int> shared(new int[2]{5, 6}, std::default_delete<int[]>());
    {
        sycl::buffer<int> of_constant(constant.data(), 2), of_shared(shared, 2);
        of_constant.set_final_data(std::back_inserter(appended));
        add(queue, of_constant, 10);
        add(queue, of_shared, 10);
    }
    CHECK(constant == ints{1, 2} && appended == ints{11, 12} && shared.get()[1] == 16);
}

TEST(a_ranged_accessor_counts_from_its_offset)
{
    sycl::queue queue(kernel_device());
    ints values(12), box(4);
    {
        sycl::buffer<int, 2> grid(values.data(), range<2>(3, 4));
        queue.submit([&](handler &group) {
            const accessor part(grid, group, range<2>(2, 2), id<2>(1, 1));
            group.parallel_for(part.get_range(), [=](sycl::item<2> at) {
                part[at[0]][at[1]] = 1 + static_cast<int>(at.get_linear_id());
            });
        });
        queue.submit([&](handler &group) {
            group.fill(accessor(grid, group, range<2>(3, 1), id<2>(0, 3), sycl::write_only), 9);
        });
        queue
            .submit([&](handler &group) {
                group.copy(accessor(grid, group, range<2>(2, 2), id<2>(1, 2), sycl::read_only),
                           box.data());
            })
            .wait();
        const host_accessor column(grid, range<2>(3, 1), id<2>(0, 1), sycl::read_only);
        CHECK(ints(column.begin(), column.end()) == ints{0, 1, 3});
    }
    CHECK(values == ints{0, 0, 0, 9, 0, 1, 2, 9, 0, 3, 4, 9} && box == ints{2, 9, 4, 9});
}

TEST(sub_buffers_and_reinterpreted_buffers_share_their_data)
{
    sycl::queue queue(kernel_device());
    ints values(512);
    sycl::buffer whole(values);
    sycl::buffer<int> low(whole, 0, 256), high(whole, 256, 256);
    add(queue, low, 1);
    add(queue, high, 2);
    add(queue, whole, 0x100);
    auto bytes = high.reinterpret<unsigned char>();
    CHECK(high.is_sub_buffer() && bytes.size() == 1024 && host_accessor(bytes)[1] == 1);
    const ints all = contents(whole);
    CHECK(all[255] == 0x101 && all[256] == 0x102);
    THROWS(invalid, "but its buffer has 512", (sycl::buffer<int>(whole, 256, 512)));
    THROWS(invalid, "not 3 elements", whole.reinterpret<double>(range<1>(3)));
}

TEST(a_placeholder_serves_each_group_that_requires_it)
{
    sycl::queue queue(kernel_device());
    ints values = {1};
    sycl::buffer one(values);
    const accessor<int> later(one);
    for (int round = 0; round < 2; round++)
        queue.submit([&](handler &group) {
            group.require(later);
            group.single_task([=] { later[0] *= 3; });
        });
    CHECK(later.is_placeholder() && contents(one) == ints{9});
}

TEST(a_host_accessor_holds_later_commands_back)
{
    sycl::queue queue(kernel_device());
    sycl::buffer<int> one(1);
    sycl::event done;
    {
        const host_accessor held(one, sycl::write_only, sycl::no_init);
        done = queue.submit([&](handler &group) {
            const accessor all(one, group);
            group.single_task([=] { all[0] += 1; });
        });
        CHECK(stays_pending(done));
        held[0] = 41;
    }
    CHECK(contents(one) == ints{42});
}

TEST(a_host_task_gets_the_data_on_the_host)
{
    sycl::queue queue(kernel_device());
    ints values = {1, 2};
    sycl::buffer two(values);
    add(queue, two, 10);
    queue.submit([&](handler &group) {
        const accessor all(two, group, sycl::read_write_host_task);
        group.host_task([=] { std::swap(all[0], all[1]); });
    });
    add(queue, two, 100);
    CHECK(contents(two) == ints{112, 111});
}

TEST(the_spellings_of_sycl_1_2_1_still_work)
{
    using mode = sycl::access::mode;
    sycl::queue queue(kernel_device());
    sycl::buffer<int> three(3);
    queue.submit([&](handler &group) {
        const auto all = three.get_access<mode::discard_write>(group);
        group.parallel_for<class old_spelling>(
            range<1>(3), [=](id<1> i) { all[i] = static_cast<int>(i[0] + all.get_count()); });
    });
    CHECK(three.get_access<mode::read>()[2] == 5);
}
