/* Every place and spelling of a kernel's attributes. A requirement shows when a launch breaks it.
 */
#include "../check.hpp"

namespace
{

/* The kernel must run in groups of `local`, and be refused in others. */
template <int D, typename Kernel>
void check_requires(sycl::range<D> local, sycl::range<D> other, const Kernel &kernel)
{
    sycl::queue queue(the_device(), in_order);
    queue.parallel_for(sycl::nd_range<D>(local * other, local), kernel).wait_and_throw();
    THROWS(nd_range, "", queue.parallel_for(sycl::nd_range<D>(local * other, other), kernel));
}

template <size_t Size>
struct leading {
    [[sycl::reqd_work_group_size(Size > 4 ? Size : 4)]] void operator()(sycl::nd_item<1>) const {}
};

struct trailing {
    void operator()(sycl::nd_item<2>) const noexcept [[sycl::reqd_work_group_size(2, 8)]] {}
};

template <size_t... Sizes>
struct declared {
    [[sycl::reqd_work_group_size(Sizes...)]] void operator()(sycl::nd_item<2>) const;
};

template <size_t... Sizes>
void declared<Sizes...>::operator()(sycl::nd_item<2>) const
{
}

struct of_gnu {
    __attribute__((reqd_work_group_size(1, 2, 4), vec_type_hint(float))) void
    operator()(sycl::nd_item<3>) const
    {
    }
};

} // namespace

TEST(a_functor_has_its_attribute_anywhere)
{
    check_requires<1>(8, 4, leading<8>());
    check_requires<1>(4, 2, leading<2>());
    check_requires<2>({2, 8}, {8, 2}, trailing());
    check_requires<2>({4, 2}, {2, 4}, declared<4, 2>());
    check_requires<3>({1, 2, 4}, {4, 2, 1}, of_gnu());
}

// clang-format off
TEST(a_lambda_has_its_attribute_in_any_list)
{
    check_requires<1>(16, 8, [](auto) [[using sycl: work_group_size_hint(2),
                                                    reqd_work_group_size(1'6)]] -> void {});
    check_requires<1>(4, 2, [](sycl::nd_item<1>) [[intel::kernel_args_restrict]]
                                                 [[cl::reqd_work_group_size(1, 1, 4)]] {});
    constexpr int used_only_there = 4;
    check_requires<1>(8, 16, [](sycl::nd_item<1>) [[intel::max_work_group_size(1, 2,
                                                                              used_only_there)]] {});
}
// clang-format on

TEST(text_that_only_looks_like_an_attribute_stays)
{
    sycl::queue queue(the_device(), in_order);
    device_array<char> letters(queue, 2);
    queue.single_task([out = letters.data()] {
        out[0] = R"x(")[[sycl::reqd_work_group_size(3)]])x"[10];
        out[1] = '"' == 0 ? 0 : "\"[[sycl::reqd_work_group_size(3)]]"[3];
    });
    CHECK(letters.read() == std::vector<char>{'r', 's'});
}
