/* The SYCL names for sharing between processes. conformance/processes.c has two processes. */
#include "../check.hpp"

namespace ipc = syclex::ipc;
using syclex::enable_ipc, syclex::make_event;

static_assert(SYCL_EXT_ONEAPI_INTER_PROCESS_COMMUNICATION == 1 &&
              std::is_same_v<syclex::ipc_memory::handle, ipc::handle>);

TEST(an_opened_event_follows_its_owner_and_a_handle_keeps_that)
{
    const sycl::queue queue(device_with(sycl::aspect::ext_oneapi_ipc_event), in_order);
    const sycl::context where = queue.get_context();
    sycl::event owner = make_event(where, enable_ipc{});
    ipc::handle handle = ipc::event::get(owner);
    const gate closed(queue);
    syclex::enqueue_signal_event(queue, owner);
    CHECK(owner.ext_oneapi_ipc_enabled());
    owner = sycl::event();
    const sycl::event opened = ipc::event::open(handle.data(), where);
    ipc::event::put(handle, where);
    CHECK(!opened.ext_oneapi_ipc_enabled() && stays_pending(opened));
    closed.open();
    opened.wait();

    THROWS(invalid, "was opened", ipc::event::get(opened));
    THROWS(invalid, "enable_ipc", ipc::event::get(make_event(where, enable_ipc{false})));
    THROWS(invalid, "not 3", ipc::event::open(ipc::handle_data_t(3), where));
    THROWS(invalid, "timestamps",
           make_event(where, syclex::properties{enable_ipc{}, syclex::enable_profiling{}}));
}

TEST(opened_memory_is_the_owners)
{
    sycl::queue queue(device_with(sycl::aspect::ext_oneapi_ipc_memory), in_order);
    const sycl::context where = queue.get_context();
    device_array<int> owned(queue, 5, 1);
    ipc::handle handle = ipc::memory::get(owned.data(), where);
    void *const opened = ipc::memory::open(handle.data(), where, queue.get_device());
    ipc::memory::put(handle, where);
    queue.fill(opened, 2, 5);
    CHECK(owned.is_all(2));
    ipc::memory::close(opened, where);
    THROWS(invalid, "already closed", ipc::memory::close(opened, where));
}
