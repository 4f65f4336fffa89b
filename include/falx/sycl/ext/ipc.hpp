/* sycl_ext_oneapi_inter_process_communication: events and device memory between processes. */
#pragma once

#include "../runtime/queue.hpp"

#include <cstring>

#if __cplusplus >= 202002L
#include <span>
#endif

namespace sycl
{

namespace ext::oneapi::experimental::ipc
{

using handle_data_t = std::vector<std::byte>;
#if __cplusplus >= 202002L
using handle_data_view_t = std::span<const std::byte>;
#endif

class handle
{
public:
    template <typename Data = handle_data_t>
    Data data() const
    {
        return Data(first(), first() + sizeof bytes_);
    }
#if __cplusplus >= 202002L
    handle_data_view_t data_view() const { return {first(), sizeof bytes_}; }
#endif

private:
    friend detail::internals;
    handle(const falx_ipc_handle &bytes, detail::shared<detail::event_state> kept)
        : bytes_(bytes), kept_(std::move(kept))
    {
    }
    const std::byte *first() const { return reinterpret_cast<const std::byte *>(&bytes_); }
    void let_go() { kept_ = detail::shared<detail::event_state>(); }

    falx_ipc_handle bytes_;
    detail::shared<detail::event_state> kept_; /* so that an event can be opened until `put` */
};

} // namespace ext::oneapi::experimental::ipc

namespace detail
{

/* A parameter that takes a handle's data, or a view of it. */
struct handle_bytes {
    template <typename Data, typename = decltype(std::declval<const Data &>().size())>
    handle_bytes(const Data &data)
    {
        if (data.size() * sizeof *data.data() != sizeof value)
            fail(errc::invalid, "a handle has %zu bytes, not %zu; pass on all that data() gave",
                 sizeof value, data.size() * sizeof *data.data());
        std::memcpy(&value, data.data(), sizeof value);
    }

    falx_ipc_handle value;
};

} // namespace detail

namespace ext::oneapi::experimental
{

namespace ipc::event
{

inline handle get(const sycl::event &shared)
{
    falx_ipc_handle bytes;
    detail::check(falx_event_export(detail::internals::state(shared).handle(), &bytes));
    return detail::internals::make<handle>(bytes, detail::internals::shared_state(shared));
}

inline void put(handle &returned)
{
    detail::internals::let_go(returned);
}

inline void put(handle &returned, const context &)
{
    put(returned);
}

inline sycl::event open(const detail::handle_bytes &data,
                        const context &where = platform().khr_get_default_context())
{
    falx_event *opened = nullptr;
    detail::check(falx_event_open(detail::internals::handle(where), &data.value, &opened));
    return detail::internals::make<sycl::event>(detail::owned_event(opened), uint32_t{0});
}

} // namespace ipc::event

namespace ipc::memory
{

inline handle get(void *memory, const context &where = platform().khr_get_default_context())
{
    falx_ipc_handle bytes;
    detail::check(falx_memory_export(detail::internals::handle(where), memory, &bytes));
    return detail::internals::make<handle>(bytes, detail::shared<detail::event_state>());
}

/* Memory can be opened until it is freed, so its handle holds nothing. */
using event::put;

inline void *open(const detail::handle_bytes &data, const context &where, const device &which)
{
    void *opened = nullptr;
    detail::check(falx_memory_open(detail::internals::handle(where),
                                   detail::internals::handle(which), &data.value, &opened));
    return opened;
}

inline void *open(const detail::handle_bytes &data, const device &which = device())
{
    return open(data, which.get_platform().khr_get_default_context(), which);
}

inline void close(void *opened)
{
    detail::check(falx_memory_close(opened));
}

inline void close(void *opened, const context &)
{
    close(opened);
}

} // namespace ipc::memory

/* The earlier name. */
namespace ipc_memory
{
using ipc::handle;
using ipc::handle_data_t;
#if __cplusplus >= 202002L
using ipc::handle_data_view_t;
#endif
using namespace ipc::memory;
} // namespace ipc_memory

} // namespace ext::oneapi::experimental

} // namespace sycl
