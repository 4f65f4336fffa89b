/* DPC++ on the CPU, for the operations alone. run.py builds it, as it needs that compiler. */
#include "contestant.h"

#include <string>
#include <sycl/sycl.hpp>

namespace
{

struct rig {
    using in_order = sycl::property::queue::in_order;
    sycl::queue first{sycl::cpu_selector_v, in_order{}};
    sycl::queue second{first.get_context(), first.get_device(), in_order{}};
    sycl::queue profiled{first.get_context(),
                         first.get_device(),
                         {in_order{}, sycl::property::queue::enable_profiling{}}};
    sycl::event latest;
};

rig *the;

struct nothing {
    void operator()() const {}
};

/* The form that makes no event. */
void launch_on(sycl::queue &queue)
{
    sycl::ext::oneapi::experimental::single_task(queue, nothing{});
}

void launch_many_groups()
{
    sycl::ext::oneapi::experimental::nd_launch(the->first, sycl::nd_range<1>(MANY_GROUPS, 1),
                                               [](sycl::nd_item<1>) {});
}

sycl::event tag()
{
    return sycl::ext::oneapi::experimental::submit_profiling_tag(the->profiled);
}

void timed_kernel()
{
    sycl::event start = tag();
    launch_on(the->profiled);
    sycl::event end = tag();
    end.wait();
    for (const sycl::event &event : {start, end})
        (void)event.get_profiling_info<sycl::info::event_profiling::command_end>();
}

void ping_pong()
{
    for (sycl::queue *queue : {&the->first, &the->second})
        the->latest = queue->single_task(the->latest, nothing{});
}

void host_task()
{
    the->first.submit([](sycl::handler &handler) { handler.host_task([] {}); });
    /* After a host task, the form without an event is far slower. */
    the->first.single_task(nothing{});
}

void drain()
{
    for (sycl::queue *queue : {&the->first, &the->second, &the->profiled})
        queue->wait();
}

[[noreturn]] void refuse()
{
    die("DPC++ takes no kernels from OpenCL C here", 0);
}

} // namespace

const char *runtime_open(const char *)
{
    the = new rig;
    static std::string version = std::to_string(__INTEL_LLVM_COMPILER);
    return version.c_str();
}

double runtime_operation(const char *name, size_t count)
{
    static const peer_operation operations[] = {
        {"launch", [] { launch_on(the->first); }},
        {"launch_64_groups", launch_many_groups},
        {"launch_event", [] { the->latest = the->first.single_task(nothing{}); }},
        {"signal", [] { the->latest = the->first.ext_oneapi_submit_barrier(); }},
        {"tag", [] { tag(); }},
        {"round_trip", [] { launch_on(the->first), the->first.wait(); }},
        {"timed_kernel", timed_kernel},
        {"ping_pong", ping_pong},
        {"host_task", host_task},
        {}};
    return time_peer(operations, drain, name, count);
}

/* Its empty kernel is compiled in. */
void runtime_build(const char *)
{
}

void *runtime_upload(const void *, size_t)
{
    refuse();
}

void runtime_download(void *, void *, size_t)
{
    refuse();
}

void runtime_free(void *)
{
    refuse();
}

void runtime_launch(const launch_plan *, size_t)
{
    refuse();
}
