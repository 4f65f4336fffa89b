/* Usage: PROGRAM [BACKEND [TEST]]
 *
 * Runs on the back end's first device. The default is FALX_TEST_BACKEND, or else the default
 * device. */
#include "check.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace
{

#ifdef SYCL_IMPLEMENTATION_FALX
constexpr bool is_falx = true;
#else
constexpr bool is_falx = false;
#endif

struct test {
    void (*run)();
    bool only_if_named;
};

struct skipped {
    const char *reason;
};

std::map<std::string, test> &all_tests()
{
    static std::map<std::string, test> tests;
    return tests;
}

const char *wanted_backend;

int score_by_backend(const sycl::device &device)
{
    std::ostringstream name;
    name << device.get_backend();
    return name.str().find(wanted_backend) == std::string::npos ? -1 : 1;
}

int run_tests(const char *only)
{
    int passed = 0, skips = 0;
    for (const auto &[name, each] : all_tests()) {
        if (only ? name != only : each.only_if_named)
            continue;
        try {
            each.run();
            std::printf("ok: %s\n", name.c_str());
            passed++;
        } catch (const skipped &why) {
            std::printf("skipped: %s: %s\n", name.c_str(), why.reason);
            skips++;
        } catch (const std::exception &error) {
            fail(error.what(), name.c_str(), 0);
        }
        std::fflush(stdout);
    }
    std::printf("%d passed, %d skipped\n", passed, skips);
    return passed > 0 ? 0 : skips > 0 ? 77 : 1;
}

} // namespace

bool add_test(const char *name, void (*run)(), bool only_if_named) noexcept
{
    return all_tests().emplace(name, test{run, only_if_named}).second;
}

void fail(const std::string &what, const char *file, int line)
{
    std::printf("FAILED: %s:%d: %s\n", file, line, what.c_str());
    std::fflush(stdout);
    std::_Exit(1);
}

void check(bool holds, const char *what, const char *file, int line)
{
    if (!holds)
        fail(what, file, line);
}

void check_error(const sycl::exception &error, sycl::errc code, const char *words, const char *file,
                 int line)
{
    if (error.code() != code || (is_falx && !std::strstr(error.what(), words)))
        fail("got error " + std::to_string(error.code().value()) + ": " + error.what(), file, line);
}

void skip(const char *reason)
{
    throw skipped{reason};
}

void need_compiler()
{
    if (std::getenv("FALX_TEST_NO_COMPILER"))
        skip("FALX_TEST_NO_COMPILER says that source cannot be built here");
}

sycl::device the_device()
{
    return wanted_backend && *wanted_backend ? sycl::device(&score_by_backend) : sycl::device();
}

sycl::device lambda_device()
{
    if (is_falx && the_device().get_backend() != sycl::backend::ext_oneapi_native_cpu)
        skip("lambda kernels run only on native_cpu");
    return the_device();
}

sycl::device device_with(sycl::aspect needed)
{
    if (!the_device().has(needed))
        skip("the device lacks an aspect that the test needs");
    return the_device();
}

bool is_complete(const sycl::event &event)
{
    return event.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
}

bool stays_pending(const sycl::event &event)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return !is_complete(event);
}

gate::gate(sycl::queue queue) : is_open_(std::make_shared<std::atomic<bool>>(false))
{
    passed_ = queue.submit([&](sycl::handler &group) {
        group.host_task([is_open = is_open_] {
            while (!*is_open)
                std::this_thread::sleep_for(std::chrono::microseconds(200));
        });
    });
}

sycl::async_handler note_errors(std::vector<std::string> &messages)
{
    return [&messages](const sycl::exception_list &errors) {
        for (const std::exception_ptr &error : errors) {
            try {
                std::rethrow_exception(error);
            } catch (const std::exception &known) {
                messages.emplace_back(known.what());
            }
        }
    };
}

sycl::event throw_in_host_task(sycl::queue queue, const char *message)
{
    return queue.submit([&](sycl::handler &group) {
        group.host_task([message] { throw std::runtime_error(message); });
    });
}

int main(int argc, char **argv)
{
    wanted_backend = argc > 1 ? argv[1] : std::getenv("FALX_TEST_BACKEND");
    try {
        std::fprintf(stderr, "on %s\n", the_device().get_info<sycl::info::device::name>().c_str());
        return run_tests(argc > 2 ? argv[2] : nullptr);
    } catch (const std::exception &error) {
        fail(error.what(), __FILE__, __LINE__);
    }
}
