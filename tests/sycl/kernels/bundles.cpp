/* Kernel bundles of lambdas, specialisation constants, and what a kernel tells of itself. */
#include "../check.hpp"

#include <functional>
#include <memory>

using state = sycl::bundle_state;

struct pair {
    char tag;
    double weight;
};

static constexpr sycl::specialization_id<int> factor(3);
static constexpr sycl::specialization_id<pair> both(pair{'a', 0.5});

static_assert(!std::is_move_constructible_v<sycl::specialization_id<int>>);

class with_constants;
class impossible;
class odd;

static int read_constants(sycl::queue &queue, const std::function<void(sycl::handler &)> &prepare)
{
    device_array<int> out(queue, 1);
    return out.read(queue.submit([&](sycl::handler &group) {
        prepare(group);
        group.single_task<with_constants>([at = out.data()](sycl::kernel_handler constants) {
            *at = 1000 * constants.get_specialization_constant<factor>() +
                  constants.get_specialization_constant<both>().tag;
        });
    }))[0];
}

TEST(a_constant_has_its_default_or_the_value_of_its_command_group)
{
    sycl::queue queue(the_device());
    CHECK(read_constants(queue, [](sycl::handler &group) {
              group.set_specialization_constant<both>({'z', 1});
              CHECK(group.get_specialization_constant<factor>() == 3);
          }) == 3000 + 'z');
    CHECK(read_constants(queue, [](sycl::handler &) {}) == 3000 + 'a');
}

TEST(a_kernel_with_an_offset_takes_a_kernel_handler_too)
{
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 3);
    queue.submit([&](sycl::handler &group) {
        group.set_specialization_constant<factor>(4);
        group.parallel_for(sycl::range<1>(2), sycl::id<1>(1),
                           [at = out.data()](sycl::item<1> item, sycl::kernel_handler constants) {
                               at[item[0]] = constants.get_specialization_constant<factor>();
                           });
    });
    CHECK(out.read() == std::vector<int>{0, 4, 4});
}

TEST(a_constant_of_an_input_bundle_reaches_the_kernel)
{
    sycl::queue queue(the_device());
    auto input = sycl::get_kernel_bundle<with_constants, state::input>(queue.get_context());
    input.set_specialization_constant<factor>(7);
    const auto built = sycl::link(sycl::compile(input));
    CHECK(built.has_kernel<with_constants>() && built.get_specialization_constant<factor>() == 7);
    CHECK(read_constants(queue, [&](sycl::handler &group) { group.use_kernel_bundle(built); }) ==
          7000 + 'a');
    THROWS(kernel_not_supported, "not in the bundle", queue.submit([&](sycl::handler &group) {
        group.use_kernel_bundle(built);
        group.single_task([] {});
    }));
}

TEST(a_kernel_tells_its_attributes_and_has_no_arguments_to_count)
{
    sycl::queue queue(the_device());
    queue.parallel_for<class sized>(sycl::nd_range<1>(8, 8),
                                    [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(8)]] {});
    const sycl::kernel kernel =
        sycl::get_kernel_bundle<sized, state::executable>(queue.get_context(), {the_device()})
            .get_kernel<sized>();
    CHECK(kernel.get_info<sycl::info::kernel::attributes>() == "reqd_work_group_size(8,1,1)");
    THROWS(invalid, "captures", kernel.get_info<sycl::info::kernel::num_args>());
}

TEST(a_size_that_no_device_runs_spoils_only_its_own_kernel)
{
    constexpr size_t huge = size_t{1} << 32;
    sycl::queue queue(the_device());
    THROWS(kernel_not_supported, "too large",
           queue.parallel_for(sycl::nd_range<1>(huge, huge),
                              [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(huge)]] {}));
}

TEST(a_kernel_is_compatible_only_with_devices_that_meet_its_attributes)
{
    using sycl::aspect;
    sycl::queue queue(the_device());
    queue.single_task<class modest>([]() [[sycl::device_has(aspect::online_compiler)]] {});
    THROWS(kernel_not_supported, "device_has",
           queue.single_task<impossible>([]() [[sycl::device_has(aspect::cpu, aspect::gpu)]] {}));
    THROWS(kernel_not_supported, "sub-groups of 3",
           queue.parallel_for<odd>(sycl::nd_range<1>(3, 3),
                                   [](sycl::nd_item<1>) [[sycl::reqd_sub_group_size(3)]] {}));
    CHECK(sycl::is_compatible<modest>(the_device()) && !sycl::is_compatible<odd>(the_device()) &&
          !sycl::is_compatible({sycl::get_kernel_id<impossible>()}, the_device()));
    CHECK(sycl::join<state::input>({}).empty());
}

template <typename T>
struct made_by_host {
    static inline std::unique_ptr<T> one;
};

/* clang then compiles the whole function for the device. */
TEST(a_kernel_takes_the_address_of_a_static_constant_of_its_function)
{
    static const int table[] = {5, 6, 7};
    sycl::queue queue(the_device(), in_order);
    device_array<int> out(queue, 1, made_by_host<int>::one ? 0 : 2);
    queue.single_task([at = out.data()] { *at = table[*at]; });
    CHECK(out.is_all(7));
}
