/* falx's own additions for timing: named ranges, and how an event was timed. */
#pragma once

#include "../runtime/queue.hpp"

namespace sycl::ext::falx
{

/* For as long as it lives, the queue's commands are a named range in a trace and in NVTX. */
class annotation
{
public:
    annotation(const queue &where, const std::string &name)
    {
        detail::check(falx_annotation_begin(detail::internals::handle(where), name.c_str(), &own_));
    }
    annotation(const annotation &) = delete;
    annotation &operator=(const annotation &) = delete;
    /* A queue that refuses the range's end also refuses its next command, and says why then. */
    ~annotation() { falx_annotation_end(own_); }

private:
    falx_annotation *own_ = nullptr;
};

[[nodiscard]] inline annotation annotate(const queue &where, const std::string &name)
{
    return {where, name};
}

/* It waits and throws as get_profiling_info does. */
inline falx_timing get_timing(const event &timed)
{
    timed.get_profiling_info<info::event_profiling::command_end>();
    falx_timing timing{};
    detail::check(falx_event_get_timing(detail::internals::handle(timed), &timing));
    return timing;
}

} // namespace sycl::ext::falx
