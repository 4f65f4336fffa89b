/* Error codes and exceptions, and how a falx_status becomes one. */
#pragma once

#include "../../../falx.h"
#include "../../detail/internals.hpp"
#include "../../detail/storage.hpp"

#include <cstdarg>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <system_error>

namespace sycl
{

enum class errc {
    success = 0,
    runtime,
    kernel,
    accessor,
    nd_range,
    event,
    kernel_argument,
    build,
    invalid,
    memory_allocation,
    platform,
    profiling,
    feature_not_supported,
    kernel_not_supported,
    backend_mismatch
};

} // namespace sycl

template <>
struct std::is_error_code_enum<sycl::errc> : std::true_type {
};

namespace sycl
{
namespace detail
{

class FALX_SYCL_ONE_PER_PROCESS error_category final : public std::error_category
{
public:
    const char *name() const noexcept override { return "sycl"; }

    std::string message(int code) const override
    {
        static constexpr const char *names[] = {"success",
                                                "runtime",
                                                "kernel",
                                                "accessor",
                                                "nd_range",
                                                "event",
                                                "kernel_argument",
                                                "build",
                                                "invalid",
                                                "memory_allocation",
                                                "platform",
                                                "profiling",
                                                "feature_not_supported",
                                                "kernel_not_supported",
                                                "backend_mismatch"};
        return static_cast<size_t>(code) < std::size(names) ? names[code] : "unknown";
    }
};

} // namespace detail

FALX_SYCL_ONE_PER_PROCESS inline const std::error_category &sycl_category() noexcept
{
    /* Never destroyed, as the destructors of static objects may still meet errors. */
    alignas(detail::error_category) static std::byte room[sizeof(detail::error_category)];
    static const auto *const category = new (room) detail::error_category;
    return *category;
}

inline std::error_code make_error_code(errc code) noexcept
{
    return {static_cast<int>(code), sycl_category()};
}

class context;

namespace detail
{
struct context_state;

struct exception_state final : counted {
    explicit exception_state(const char *text)
    {
        const size_t bytes = __builtin_strlen(text) + 1;
        __builtin_memcpy(message = new char[bytes], text, bytes);
    }
    ~exception_state() override { delete[] message; }

    char *message;
    shared<context_state> where;
};
} // namespace detail

/* context.hpp defines the members that need a whole context. */
class FALX_SYCL_ONE_PER_PROCESS exception : public virtual std::exception
{
public:
    exception(std::error_code code, const char *message)
        : code_(code), state_(new detail::exception_state(message))
    {
    }
    exception(std::error_code code, const std::string &message) : exception(code, message.c_str())
    {
    }
    exception(std::error_code code) : exception(code, code.message()) {}
    exception(int code, const std::error_category &category, const std::string &message)
        : exception(std::error_code(code, category), message)
    {
    }
    exception(int code, const std::error_category &category)
        : exception(std::error_code(code, category))
    {
    }
    exception(const context &where, std::error_code code, const char *message);
    exception(const context &where, std::error_code code, const std::string &message)
        : exception(where, code, message.c_str())
    {
    }
    exception(const context &where, std::error_code code) : exception(where, code, code.message())
    {
    }
    exception(const context &where, int code, const std::error_category &category,
              const std::string &message)
        : exception(where, std::error_code(code, category), message)
    {
    }
    exception(const context &where, int code, const std::error_category &category)
        : exception(where, std::error_code(code, category))
    {
    }
    /* No moves, so that what() is always valid. */
    exception(const exception &) = default;
    exception &operator=(const exception &) = default;

    const std::error_code &code() const noexcept { return code_; }
    const std::error_category &category() const noexcept { return code_.category(); }
    const char *what() const noexcept override { return state_->message; }
    bool has_context() const noexcept { return static_cast<bool>(state_->where); }
    context get_context() const;

private:
    std::error_code code_;
    detail::shared<detail::exception_state> state_;
};

namespace detail
{

/* For the layer's own messages, which are short. */
[[noreturn, gnu::format(printf, 2, 3)]] FALX_SYCL_SELDOM inline void fail(errc code,
                                                                          const char *format, ...)
{
    char message[1024];
    std::va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    throw exception(code, message);
}

/* With the library's message, which may be a compiler's whole log. */
[[noreturn]] FALX_SYCL_SELDOM inline void fail_as(errc code)
{
    throw exception(code, falx_last_error());
}

inline errc errc_of(falx_status status)
{
    switch (status) {
    case FALX_ERROR_INVALID: return errc::invalid;
    case FALX_ERROR_FEATURE_NOT_SUPPORTED: return errc::feature_not_supported;
    case FALX_ERROR_OUT_OF_MEMORY: return errc::memory_allocation;
    case FALX_ERROR_BUILD: return errc::build;
    case FALX_ERROR_KERNEL_ARGUMENT: return errc::kernel_argument;
    case FALX_ERROR_ND_RANGE: return errc::nd_range;
    case FALX_ERROR_KERNEL_NOT_SUPPORTED: return errc::kernel_not_supported;
    default: return errc::runtime;
    }
}

[[noreturn]] FALX_SYCL_SELDOM inline void fail(falx_status status)
{
    fail_as(errc_of(status));
}

/* An object, or a template's call would also find a program's own check(falx_status). */
inline constexpr struct status_check {
    void operator()(falx_status status) const
    {
        if (status != FALX_OK)
            fail(status);
    }
} check;

} // namespace detail
} // namespace sycl
