/* For a few instructions. A mutex would double what the layer adds to a signal. */
#pragma once

#include <sched.h>

namespace sycl::detail
{

class spin_lock
{
public:
    bool try_lock() noexcept { return !__atomic_test_and_set(&is_held_, __ATOMIC_ACQUIRE); }
    void lock() noexcept
    {
        while (!try_lock())
            sched_yield();
    }
    void unlock() noexcept { __atomic_clear(&is_held_, __ATOMIC_RELEASE); }

private:
    bool is_held_ = false;
};

} // namespace sycl::detail
