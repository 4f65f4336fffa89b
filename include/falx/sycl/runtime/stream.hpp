/* Streams. A kernel only logs its values; a host task formats them afterwards, work-item by
 * work-item. So kernels stay small, and no line is cut or mixed with another. */
#pragma once

#include "../kernel/groups/h_item.hpp"
#include "../kernel/numbers/aliases.hpp"
#include "commands/stream_log.hpp"
#include "handler.hpp"

namespace sycl
{

inline constexpr stream_manipulator flush = stream_manipulator::flush;
inline constexpr stream_manipulator dec = stream_manipulator::dec;
inline constexpr stream_manipulator hex = stream_manipulator::hex;
inline constexpr stream_manipulator oct = stream_manipulator::oct;
inline constexpr stream_manipulator noshowbase = stream_manipulator::noshowbase;
inline constexpr stream_manipulator showbase = stream_manipulator::showbase;
inline constexpr stream_manipulator noshowpos = stream_manipulator::noshowpos;
inline constexpr stream_manipulator showpos = stream_manipulator::showpos;
inline constexpr stream_manipulator endl = stream_manipulator::endl;
inline constexpr stream_manipulator fixed = stream_manipulator::fixed;
inline constexpr stream_manipulator scientific = stream_manipulator::scientific;
inline constexpr stream_manipulator hexfloat = stream_manipulator::hexfloat;
inline constexpr stream_manipulator defaultfloat = stream_manipulator::defaultfloat;

namespace detail
{
struct stream_setting {
    stream_entry::kind_type kind;
    int value;
};
} // namespace detail

constexpr detail::stream_setting setprecision(int digits)
{
    return {detail::stream_entry::precision, digits};
}

constexpr detail::stream_setting setw(int width)
{
    return {detail::stream_entry::width, width};
}

class stream : public detail::bases::without_properties
{
    using entry = detail::stream_entry;

public:
    template <typename Handler = handler>
    stream(size_t total_bytes, size_t work_item_bytes, detail::given<Handler> &command_group,
           const property_list & = {})
        : log_(detail::internals::open_log(command_group, total_bytes)), size_(total_bytes),
          work_item_size_(work_item_bytes)
    {
    }

    size_t size() const noexcept { return size_; }
    size_t get_work_item_buffer_size() const { return work_item_size_; }
    size_t get_size() const { return size_; }
    size_t get_max_statement_size() const { return work_item_size_; }

    friend bool operator==(const stream &a, const stream &b) { return a.log_ == b.log_; }
    friend bool operator!=(const stream &a, const stream &b) { return !(a == b); }

    /* Members, so that a program's own operators for its types come first. */
    template <typename T, detail::when<std::is_arithmetic_v<T>> = 0>
    const stream &operator<<(T value) const
    {
        if constexpr (std::is_floating_point_v<T>)
            return put(entry::real, sycl::bit_cast<detail::bits_t<T>>(value), sizeof(T));
        else if constexpr (std::is_same_v<T, char>)
            return put(entry::text, static_cast<unsigned char>(value));
        else
            return put(std::is_signed_v<T> ? entry::signed_integer : entry::unsigned_integer,
                       static_cast<uint64_t>(value), sizeof(T));
    }
    const stream &operator<<(half value) const { return *this << static_cast<float>(value); }
    const stream &operator<<(const char *text) const
    {
        log_->add_text(text);
        return *this;
    }
    const stream &operator<<(const volatile void *address) const
    {
        return put(entry::address, reinterpret_cast<std::uintptr_t>(address));
    }
    const stream &operator<<(stream_manipulator which) const
    {
        return put(entry::manipulator, static_cast<uint64_t>(which));
    }
    const stream &operator<<(detail::stream_setting which) const
    {
        return put(which.kind, static_cast<uint64_t>(which.value));
    }

    template <typename T, access::address_space Space, access::decorated Decorated>
    const stream &operator<<(const multi_ptr<T, Space, Decorated> &address) const
    {
        return *this << static_cast<const volatile void *>(address.get());
    }
    template <typename Self, typename T, int N>
    const stream &operator<<(const detail::arrays::components<Self, T, N> &values) const
    {
        for (int i = 0; i < N; i++)
            *this << (i > 0 ? ", " : "") << static_cast<const Self &>(values)[i];
        return *this;
    }
    template <int D>
    const stream &operator<<(const detail::coordinates<D> &at) const
    {
        for (int d = 0; d < D; d++)
            *this << (d > 0 ? ", " : "{") << at[d];
        return *this << '}';
    }
    template <int D, bool WithOffset>
    const stream &operator<<(const item<D, WithOffset> &one) const
    {
        *this << "item(range: " << one.get_range() << ", id: " << one.get_id();
        if constexpr (WithOffset)
            *this << ", offset: " << one.get_offset();
        return *this << ')';
    }
    template <int D>
    const stream &operator<<(const nd_range<D> &all) const
    {
        return *this << "nd_range(global_range: " << all.get_global_range()
                     << ", local_range: " << all.get_local_range()
                     << ", offset: " << all.get_offset() << ')';
    }
    template <int D>
    const stream &operator<<(const nd_item<D> &one) const
    {
        return *this << "nd_item(global_id: " << one.get_global_id()
                     << ", local_id: " << one.get_local_id() << ')';
    }
    template <int D>
    const stream &operator<<(const group<D> &one) const
    {
        return *this << "group(id: " << one.get_group_id()
                     << ", global_range: " << one.get_global_range()
                     << ", local_range: " << one.get_local_range()
                     << ", group_range: " << one.get_group_range() << ')';
    }
    template <int D>
    const stream &operator<<(const h_item<D> &one) const
    {
        return *this << "h_item(global " << one.get_global() << ", logical local "
                     << one.get_logical_local() << ", physical local " << one.get_physical_local()
                     << ')';
    }

private:
    friend std::hash<stream>;

    const stream &put(entry::kind_type kind, uint64_t value, size_t bytes = 0) const
    {
        log_->add(kind, value, bytes);
        return *this;
    }

    detail::stream_log *log_;
    size_t size_, work_item_size_;
};

} // namespace sycl

template <>
struct std::hash<sycl::stream> {
    size_t operator()(const sycl::stream &out) const noexcept
    {
        return reinterpret_cast<std::uintptr_t>(out.log_);
    }
};
