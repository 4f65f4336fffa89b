/* Kernels in OpenCL C. */
#include "../check.hpp"

#include <cstdlib>
#include <numeric>

namespace
{

const char *const source = R"(
kernel void position(global uint *out)
{
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    out[(z * get_global_size(1) + y) * get_global_size(0) + x] = BASE + 100 * z + 10 * y + x;
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void measure(global uint *out)
{
    if (get_global_id(0) + get_global_id(1) == 0)
        *out = 10 * get_num_groups(1) + get_num_groups(0);
}

typedef struct { char tag; long wide; } pair;

kernel void echo(global long *out, uchar small, uint medium, ulong large, float real, pair both)
{
    out[0] = small;
    out[1] = medium;
    out[2] = large >> 60;
    out[3] = real * 4;
    out[4] = both.tag + both.wide;
}

kernel void mirror(global int *values, local int *shared)
{
    shared[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
}
)";

struct pair {
    char tag;
    int64_t wide;
};

sycl::device opencl_c_device()
{
    need_compiler();
    if (!the_device().ext_oneapi_can_build(syclex::source_language::opencl))
        skip("this implementation cannot build OpenCL C here");
    return the_device();
}

sycl::kernel_bundle<sycl::bundle_state::executable> build_for(const sycl::queue &queue)
{
    auto text = syclex::create_kernel_bundle_from_source(queue.get_context(),
                                                         syclex::source_language::opencl, source);
    return syclex::build(text, syclex::properties{syclex::build_options{"-DBASE=1000"}});
}

} // namespace

TEST(a_bundle_has_its_kernels_by_name)
{
    const sycl::queue queue(opencl_c_device());
    auto bundle = build_for(queue);
    CHECK(bundle.get_context() == queue.get_context());
    CHECK(bundle.get_devices() == queue.get_context().get_devices());
    CHECK(bundle.ext_oneapi_has_kernel("echo") && !bundle.ext_oneapi_has_kernel("ecko"));

    namespace specific = sycl::info::kernel_device_specific;
    const sycl::kernel echo = bundle.ext_oneapi_get_kernel("echo");
    CHECK(echo.get_info<sycl::info::kernel::num_args>() == 6);
    CHECK(echo.get_info<specific::work_group_size>(queue.get_device()) >= 1);
    CHECK(echo != bundle.ext_oneapi_get_kernel("position"));
}

TEST(the_last_dimension_is_opencls_first)
{
    sycl::queue queue(opencl_c_device(), in_order);
    auto bundle = build_for(queue);
    device_array<uint32_t> out(queue, 24), groups(queue, 1);
    syclex::parallel_for(queue, sycl::range(2, 3, 4), bundle.ext_oneapi_get_kernel("position"),
                         out.data());
    const std::vector<uint32_t> positions = out.read();
    for (uint32_t i = 0; i < 24; i++)
        CHECK(positions[i] == 1000 + i / 12 * 100 + i / 4 % 3 * 10 + i % 4);

    const sycl::kernel measure = bundle.ext_oneapi_get_kernel("measure");
    syclex::nd_launch(queue, sycl::nd_range<2>({6, 20}, {2, 4}), measure, groups.data());
    CHECK(groups.is_all(35));
    THROWS(nd_range, "measure",
           syclex::nd_launch(queue, sycl::nd_range<2>({4, 4}, {4, 2}), measure, groups.data()));
}

TEST(arguments_arrive_bit_for_bit)
{
    sycl::queue queue(opencl_c_device(), in_order);
    device_array<int64_t> out(queue, 5);
    const gate closed(queue);
    /* The bundle, the kernel and the values are all gone before the launch starts. */
    queue.submit([&](sycl::handler &group) {
        group.set_args(out.data(), static_cast<signed char>(-1), -2, uint64_t{15} << 60, 0.0F,
                       pair{1, 40});
        group.set_arg(4, 2.25F);
        group.single_task(build_for(queue).ext_oneapi_get_kernel("echo"));
    });
    closed.open();
    CHECK(out.read() == std::vector<int64_t>{255, 4294967294, 15, 9, 41});
}

TEST(a_local_accessor_sizes_local_memory)
{
    sycl::queue queue(opencl_c_device());
    const sycl::kernel mirror = build_for(queue).ext_oneapi_get_kernel("mirror");
    device_array<int> values(queue, 64);
    std::vector<int> counted(64);
    std::iota(counted.begin(), counted.end(), 0);
    const sycl::event copied = queue.copy(counted.data(), values.data(), 64);
    const std::vector<int> result = values.read(queue.submit([&](sycl::handler &group) {
        group.depends_on(copied);
        group.set_args(values.data(), sycl::local_accessor<int>(16, group));
        group.parallel_for(sycl::nd_range<1>(64, 16), mirror);
    }));
    for (int i = 0; i < 64; i++)
        CHECK(result[i] == (i ^ 15));
}

TEST(a_build_error_carries_the_log)
{
    const sycl::context context(opencl_c_device());
    auto broken = syclex::create_kernel_bundle_from_source(context, syclex::source_language::opencl,
                                                           "kernel void f() { undeclared; }");
    THROWS(build, "undeclared", syclex::build(broken));
}
