/* For each number of nanoseconds that it is given, prints the median that profiling reports for a
 * kernel which spins so long on an NVIDIA GPU. */
#include <sycl/sycl.hpp>

#include <algorithm>
#include <iostream>

namespace syclex = sycl::ext::oneapi::experimental;
namespace stamp = sycl::info::event_profiling;

int main(int argc, char **argv)
{
    sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::enable_profiling());
    for (int i = 1; i < argc; i++) {
        const uint64_t ns = std::stoull(argv[i]);
        std::vector<uint64_t> read(101);
        for (uint64_t &each : read) {
            const sycl::event spun = queue.single_task([=] {
                const uint64_t began = syclex::clock<syclex::clock_scope::device>();
                while (syclex::clock<syclex::clock_scope::device>() - began < ns)
                    continue;
            });
            each = spun.get_profiling_info<stamp::command_end>() -
                   spun.get_profiling_info<stamp::command_start>();
        }
        std::sort(read.begin(), read.end());
        std::cout << read[read.size() / 2] << '\n';
    }
}
