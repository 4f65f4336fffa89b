/* The properties of buffers that have values. */
#pragma once

#include "../platform/context.hpp"

/* The part of <mutex> that is needed, which is much quicker to parse. */
#if defined(__GLIBCXX__) && __has_include(<bits/std_mutex.h>)
#include <bits/std_mutex.h>
#else
#include <mutex>
#endif

namespace sycl::property::buffer
{

/* It is held while the buffer's contents are written back. */
class use_mutex
{
public:
    use_mutex(std::mutex &guard) : mutex_(&guard) {}
    std::mutex *get_mutex_ptr() const { return mutex_; }

private:
    friend property_list;
    explicit use_mutex(const detail::property_values &values)
        : mutex_(static_cast<std::mutex *>(values.mutex))
    {
    }
    void store(detail::property_values &values) const { values.mutex = mutex_; }

    std::mutex *mutex_;
};

class context_bound
{
public:
    context_bound(context only) : context_(std::move(only)) {}
    context get_context() const { return context_; }

private:
    friend property_list;
    explicit context_bound(const detail::property_values &values)
        : context_(detail::internals::make<context>(values.context))
    {
    }
    void store(detail::property_values &values) const
    {
        values.context = detail::internals::shared_state(context_);
    }

    context context_;
};

} // namespace sycl::property::buffer
