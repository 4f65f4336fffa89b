/* How a command group meets the accessors in a kernel or host task: by copying it. */
#pragma once

#include "../../detail/common.hpp"

namespace sycl::detail
{

class requirements;

/* While there is one, accessors that this thread copies get their addresses for its command. */
class capture_scope
{
public:
    enum command_kind {
        kernel_without_groups,
        kernel_with_groups,
        host_task,
        interop_task
    };

    static inline thread_local capture_scope *current = nullptr;

    capture_scope(const requirements *given, command_kind of) noexcept
        : required(given), kind(of), outer_(current)
    {
        current = this;
    }
    capture_scope(const capture_scope &) = delete;
    capture_scope &operator=(const capture_scope &) = delete;
    ~capture_scope() { current = outer_; }

    const requirements *const required; /* null for a queue's shortcut */
    const command_kind kind;

private:
    capture_scope *const outer_;
};

} // namespace sycl::detail
