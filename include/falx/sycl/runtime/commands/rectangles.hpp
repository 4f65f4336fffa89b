/* The commands of sycl_ext_oneapi_memcpy2d. */
#pragma once

#include "commands.hpp"

namespace sycl::detail
{

/* The library checks pitches only where there is something to move. */
inline size_t pitch_for(size_t width, size_t pitch)
{
    if (width > pitch)
        fail(errc::invalid, "a width of %zu bytes is above its pitch of %zu", width, pitch);
    return pitch;
}

class copy2d_command
{
public:
    copy2d_command(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                   size_t height)
        : row_{to, from, width},
          rows_{height, pitch_for(width, to_pitch), pitch_for(width, from_pitch)}
    {
    }

    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_copy_strided(queue.handle(), row_.to, row_.from, row_.bytes, &rows_, 1,
                                        &order));
    }

private:
    copy_command row_;
    falx_stride rows_;
};

template <typename T>
class fill2d_command
{
public:
    fill2d_command(void *to, size_t pitch, const T &pattern, size_t width, size_t height)
        : row_(to, pattern, width),
          rows_{height, pitch_for(bytes_of<T>(width), bytes_of<T>(pitch)), 0}
    {
    }

    void operator()(queue_state &queue, const falx_order &order) const
    {
        row_(queue, order, rows_);
    }

private:
    fill_command<T> row_;
    falx_stride rows_;
};

} // namespace sycl::detail
