/* What a kernel writes to a stream, and how the host prints it. */
#pragma once

#include "../../kernel/memory/atomic_ref.hpp"
#include "../../kernel/numbers/bit_cast.hpp"
#include "command_group.hpp"

#include <cstdlib>

namespace sycl
{

enum class stream_manipulator {
    flush,
    dec,
    hex,
    oct,
    noshowbase,
    showbase,
    noshowpos,
    showpos,
    endl,
    fixed,
    scientific,
    hexfloat,
    defaultfloat
};

namespace detail
{

struct stream_entry {
    enum kind_type : uint16_t {
        text, /* up to 8 characters */
        more_text,
        signed_integer,
        unsigned_integer,
        real,
        address,
        manipulator,
        precision,
        width
    };

    uint64_t writer, value;
    uint32_t number; /* in the log */
    kind_type kind;
    uint16_t bytes; /* of a number */
};

/* Its entries follow it. Those beyond the capacity are lost. */
struct alignas(stream_entry) stream_log {
    uint32_t count, capacity;

    stream_entry *entries() { return reinterpret_cast<stream_entry *>(this + 1); }

    template <typename = void>
    void add(stream_entry::kind_type kind, uint64_t value, size_t bytes)
    {
        const atomic_ref<uint32_t, memory_order::relaxed, memory_scope::device> taken(count);
        const uint32_t number = taken.load() < capacity ? taken.fetch_add(1) : capacity;
        if (number < capacity)
            entries()[number] = {writer(), value, number, kind, static_cast<uint16_t>(bytes)};
    }

    template <typename = void>
    void add_text(const char *text)
    {
        for (auto kind = stream_entry::text; *text; kind = stream_entry::more_text) {
            uint64_t packed = 0;
            for (unsigned shift = 0; shift < 64 && *text; shift += 8)
                packed |= uint64_t{static_cast<unsigned char>(*text++)} << shift;
            add(kind, packed, 0);
        }
    }

    static uint64_t writer()
    {
#ifdef __SYCL_DEVICE_ONLY__
        return (builtin::global_id(2) * builtin::global_size(1) + builtin::global_id(1)) *
                   builtin::global_size(0) +
               builtin::global_id(0);
#else
        static thread_local char this_thread;
        return reinterpret_cast<std::uintptr_t>(&this_thread);
#endif
    }
};

/* One work-item's settings. It prints as an std::ostream would. */
class stream_printer
{
public:
    void print(const stream_entry *at, const stream_entry *end)
    {
        const auto setting = static_cast<int>(at->value);
        switch (at->kind) {
        case stream_entry::text: print_text(at, end); break;
        case stream_entry::more_text: return;
        case stream_entry::signed_integer:
        case stream_entry::unsigned_integer: print_integer(*at); break;
        case stream_entry::real: print_real(*at); break;
        case stream_entry::address:
            std::printf("%#*llx", width_, static_cast<unsigned long long>(at->value));
            break;
        case stream_entry::manipulator: return obey(static_cast<stream_manipulator>(setting));
        case stream_entry::precision: precision_ = setting; return;
        case stream_entry::width: width_ = setting > 0 ? setting : 0; return;
        }
        width_ = 0;
    }

private:
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    void print_integer(const stream_entry &one) const
    {
        const bool is_signed = one.kind == stream_entry::signed_integer && base_ == 'u';
        const unsigned long long bits = one.value & ~0ULL >> (64 - 8 * one.bytes);
        if (is_signed)
            std::printf(has_plus_ ? "%+*lld" : "%*lld", width_, static_cast<long long>(one.value));
        else if (has_base_ && base_ != 'u')
            std::printf(base_ == 'x' ? "%#*llx" : "%#*llo", width_, bits);
        else
            std::printf(base_ == 'u' ? "%*llu" : base_ == 'x' ? "%*llx" : "%*llo", width_, bits);
    }

    void print_real(const stream_entry &one) const
    {
        const double value = one.bytes == sizeof(float)
                                 ? double{sycl::bit_cast<float>(static_cast<uint32_t>(one.value))}
                                 : sycl::bit_cast<double>(one.value);
        const char with_plus[] = {'%', '+', '*', '.', '*', notation_, '\0'};
        const char without[] = {'%', '*', '.', '*', notation_, '\0'};
        std::printf(has_plus_ ? with_plus : without, width_, notation_ == 'a' ? -1 : precision_,
                    value);
    }
#pragma GCC diagnostic pop

    void print_text(const stream_entry *at, const stream_entry *end) const
    {
        std::string whole;
        do {
            for (uint64_t rest = at->value; rest != 0; rest >>= 8)
                whole += static_cast<char>(rest & 0xff);
            at++;
        } while (at < end && at->kind == stream_entry::more_text);
        std::printf("%*s", width_, whole.c_str());
    }

    void obey(stream_manipulator which)
    {
        using is = stream_manipulator;
        switch (which) {
        case is::flush: break;
        case is::endl: std::putchar('\n'); break;
        case is::dec: base_ = 'u'; break;
        case is::hex: base_ = 'x'; break;
        case is::oct: base_ = 'o'; break;
        case is::noshowbase:
        case is::showbase: has_base_ = which == is::showbase; break;
        case is::noshowpos:
        case is::showpos: has_plus_ = which == is::showpos; break;
        case is::fixed: notation_ = 'f'; break;
        case is::scientific: notation_ = 'e'; break;
        case is::hexfloat: notation_ = 'a'; break;
        case is::defaultfloat: notation_ = 'g'; break;
        }
    }

    int width_ = 0, precision_ = 6;
    char base_ = 'u', notation_ = 'g';
    bool has_base_ = false, has_plus_ = false;
};

/* Only the entries that were written come to the host. */
FALX_SYCL_SELDOM inline void print_log(const buffer_state &memory)
{
    constexpr uint32_t mode = FALX_ACCESS_READ | FALX_ACCESS_WRITE;
    const owned_mapping head = memory.map(0, sizeof(stream_log), mode);
    stream_log &log = *static_cast<stream_log *>(memory.address(nullptr, mode));
    const size_t count = log.count < log.capacity ? log.count : log.capacity;
    const owned_mapping rest = memory.map(sizeof log, count * sizeof(stream_entry), mode);
    std::qsort(log.entries(), count, sizeof(stream_entry), [](const void *x, const void *y) {
        const auto &a = *static_cast<const stream_entry *>(x);
        const auto &b = *static_cast<const stream_entry *>(y);
        return (a.writer != b.writer ? a.writer < b.writer : a.number < b.number) ? -1 : 1;
    });
    stream_printer printer;
    flockfile(stdout);
    for (const stream_entry *at = log.entries(), *end = at + count; at < end; at++) {
        if (at > log.entries() && at->writer != at[-1].writer)
            printer = stream_printer();
        printer.print(at, end);
    }
    funlockfile(stdout);
    std::fflush(stdout);
}

/* A task for each log, in the order in which the streams were made. */
FALX_SYCL_SELDOM inline void print_logs(command_group &group, queue_state &queue)
{
    group.printed = create_event(internals::handle(queue.get_context()));
    falx_event *const printed = group.printed.get();
    queue.wait_at_end();
    for (buffer_state *each : group.logs) {
        const shared<buffer_state> kept(static_cast<buffer_state *>(counted::retain(each)));
        host_task_command task(std::in_place, [kept] { print_log(*kept.get()); });
        with_access({&printed, 1, printed, nullptr},
                    {each->handle, 0, each->bytes, FALX_ACCESS_READ | FALX_ACCESS_ORDER_ONLY},
                    [&](const falx_order &order) { task(queue, order); });
    }
}

/* Has room for `bytes` characters even if each comes alone, and with a manipulator. */
FALX_SYCL_SELDOM inline stream_log *open_stream_log(command_group &group, queue_state &queue,
                                                    size_t bytes)
{
    constexpr size_t least = 4096, most = size_t{1} << 24;
    const size_t capacity = bytes < most / 2 ? 2 * bytes + least : most;
    const size_t size = sizeof(stream_log) + capacity * sizeof(stream_entry);
    const shared<buffer_state> memory(new buffer_state(nullptr, size, 0, {}, {}));
    const owned_mapping head = memory->map(0, sizeof(stream_log), FALX_ACCESS_WRITE);
    new (memory->address(nullptr, FALX_ACCESS_WRITE))
        stream_log{0, static_cast<uint32_t>(capacity)};
    void *const log = group.require({memory.get(), next_accessor_serial(),
                                     FALX_ACCESS_READ | FALX_ACCESS_WRITE, 0, size, true, false},
                                    queue);
    group.logs.push(memory.get());
    group.print = print_logs;
    return static_cast<stream_log *>(log);
}

} // namespace detail
} // namespace sycl
