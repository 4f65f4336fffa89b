/* What the copies of a buffer share. The library decides where its data is. */
#pragma once

#include "../event/async_errors.hpp"
#include "properties.hpp"

namespace sycl::detail
{

using owned_buffer = owned<falx_buffer, falx_buffer_release>;
using owned_mapping = owned<falx_mapping, falx_buffer_unmap>;

/* Where a buffer's contents go at its end. */
struct final_data : counted {
    virtual bool is_wanted() const { return true; }
    virtual void write(const void *from, size_t bytes) = 0;
};

class buffer_state final : public counted
{
public:
    /* `keeper` keeps `host` alive, if the program does not. */
    buffer_state(void *host, size_t size, uint32_t flags, shared<counted> keeper,
                 const property_list &given)
        : bytes(size), properties(given), host_(host), keeper_(std::move(keeper))
    {
        falx_buffer *made = nullptr;
        check(falx_buffer_create(host, size, flags, &made));
        own_ = owned_buffer(handle = made);
    }

    /* A sub-buffer. */
    buffer_state(shared<buffer_state> whole, size_t first, size_t size)
        : handle(whole->handle), origin(first), bytes(size), properties(whole->properties),
          parent_(std::move(whole))
    {
    }

    FALX_SYCL_SELDOM ~buffer_state() override
    {
        try {
            finish();
        } catch (...) {
            report_current();
        }
    }

    bool is_part() const { return static_cast<bool>(parent_); }

    /* Of its own first byte. A null queue is the host. */
    void *address(falx_queue *queue, uint32_t mode) const
    {
        void *start = nullptr;
        check(falx_buffer_address(handle, queue, mode, &start));
        return start ? static_cast<char *>(start) + origin : nullptr;
    }

    /* Ordered like an access of all, but only so many bytes from `first` on are used. */
    owned_mapping map(size_t first, size_t count, uint32_t mode) const
    {
        const falx_access accesses[] = {{handle, origin, bytes, mode | FALX_ACCESS_ORDER_ONLY},
                                        {handle, origin + first, count, mode}};
        falx_mapping *mapping = nullptr;
        check(falx_buffer_map(accesses, 2, &mapping));
        return owned_mapping(mapping);
    }

    void set_final_data(shared<final_data> target)
    {
        final_ = std::move(target);
        spare_host();
    }

    void set_write_back(bool is_wanted)
    {
        writes_back_ = is_wanted;
        if (!is_wanted)
            spare_host();
    }

    /* For the data that the buffer was made from, which is used in place until this is changed. */
    void write_back_to(shared<final_data> target) { final_ = std::move(target); }

    /* The program's memory may suit its own elements, but not wider ones. */
    void align_host(size_t alignment) const
    {
        if (reinterpret_cast<std::uintptr_t>(parent_ ? parent_->host_ : host_) % alignment == 0)
            return;
        if (!falx_buffer_protect_host(handle))
            fail(errc::invalid,
                 "the buffer's host memory is in use, and is not aligned to %zu bytes; align it, "
                 "or reinterpret the buffer before writing to it",
                 alignment);
        address(nullptr, FALX_ACCESS_WRITE);
    }

    /* Notes who learns of a failure at its end: the last queue that used it. */
    void report_to(const shared<async_errors> &errors)
    {
        if (parent_)
            parent_->keep(errors);
        keep(errors);
    }

    falx_buffer *handle = nullptr;
    const size_t origin = 0, bytes;
    const property_list properties;

private:
    void keep(const shared<async_errors> &errors)
    {
        if (__atomic_load_n(&errors_seen_, __ATOMIC_RELAXED) == errors.get())
            return;
        shared<async_errors> other = errors;
        const lock_guard guard(lock_);
        std::swap(errors_, other);
        __atomic_store_n(&errors_seen_, errors.get(), __ATOMIC_RELAXED);
    }

    void spare_host()
    {
        if (!parent_ && !properties.has_property<property::buffer::use_host_ptr>())
            falx_buffer_protect_host(handle);
    }

    /* Without the program's memory or a place to write to, nothing has to wait. */
    void finish()
    {
        const bool writes = writes_back_ && final_ && final_->is_wanted();
        if (host_)
            map(0, 0, FALX_ACCESS_WRITE);
        if (!writes || bytes == 0)
            return;
        const owned_mapping mapping = map(0, bytes, FALX_ACCESS_READ);
        const void *const contents = address(nullptr, FALX_ACCESS_READ);
        if (!properties.has_property<property::buffer::use_mutex>())
            return final_->write(contents, bytes);
        const std::lock_guard<std::mutex> guard(
            *properties.get_property<property::buffer::use_mutex>().get_mutex_ptr());
        final_->write(contents, bytes);
    }

    void report_current() noexcept
    {
        try {
            if (errors_ && errors_->keep_current())
                errors_->deliver();
        } catch (...) { // NOLINT(bugprone-empty-catch): a destructor cannot throw.
        }
    }

    void *const host_ = nullptr;
    const shared<counted> keeper_;
    const shared<buffer_state> parent_;
    owned_buffer own_;
    shared<final_data> final_;
    bool writes_back_ = true;
    /* Guards errors_, and writes to errors_seen_. */
    pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
    shared<async_errors> errors_;
    const async_errors *errors_seen_ = nullptr;
};

} // namespace sycl::detail
