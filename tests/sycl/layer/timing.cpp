/* falx's own additions for timing, and the compiler's log. */
#include "kernels.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <unistd.h>

TEST(a_range_is_in_the_trace_and_an_event_tells_its_method)
{
    sycl::queue queue(the_device(), profiled);
    const std::string path = "ranges-" + std::to_string(getpid()) + ".json";
    CHECK(falx_trace_start(path.c_str()) == FALX_OK);
    sycl::event task;
    {
        const auto range = sycl::ext::falx::annotate(queue, "one step");
        task = queue.submit([](sycl::handler &group) { group.host_task([] {}); });
    }
    queue.wait();
    CHECK(falx_trace_stop() == FALX_OK);
    std::stringstream trace;
    trace << std::ifstream(path).rdbuf();
    unlink(path.c_str());
    CHECK(trace.str().find(R"("name":"one step")") != std::string::npos);
    CHECK(sycl::ext::falx::get_timing(task).method == FALX_TIMING_HOST_CLOCK);
    THROWS(invalid, "enable_profiling",
           sycl::ext::falx::get_timing(syclex::make_event(queue.get_context())));
}

TEST(save_log_gets_the_warnings)
{
    need_compiler();
    const auto source = syclex::create_kernel_bundle_from_source(
        sycl::context(the_device()), syclex::source_language::opencl,
        "#warning mind the gap\nkernel void store(global int *out, int value) {}");
    std::string alone, listed;
    syclex::build(source, syclex::save_log(&alone));
    syclex::build(source, {the_device()},
                  syclex::properties{syclex::build_options("-DUNUSED"), syclex::save_log(&listed)});
    CHECK(alone.find("mind the gap") != std::string::npos);
    CHECK(listed.find("mind the gap") != std::string::npos);
}
