/* Error codes and exceptions, and how a falx_status becomes one. */
#ifndef FALX_SYCL_EXCEPTION_HPP
#define FALX_SYCL_EXCEPTION_HPP

#include "common.hpp"

#include <exception>
#include <string>
#include <system_error>
#include <vector>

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
        switch (static_cast<errc>(code)) {
        case errc::success: return "success";
        case errc::runtime: return "runtime";
        case errc::kernel: return "kernel";
        case errc::accessor: return "accessor";
        case errc::nd_range: return "nd_range";
        case errc::event: return "event";
        case errc::kernel_argument: return "kernel_argument";
        case errc::build: return "build";
        case errc::invalid: return "invalid";
        case errc::memory_allocation: return "memory_allocation";
        case errc::platform: return "platform";
        case errc::profiling: return "profiling";
        case errc::feature_not_supported: return "feature_not_supported";
        case errc::kernel_not_supported: return "kernel_not_supported";
        case errc::backend_mismatch: return "backend_mismatch";
        }
        return "unknown";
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

/* context.hpp defines the members that need a whole context. */
class FALX_SYCL_ONE_PER_PROCESS exception : public virtual std::exception
{
public:
    exception(std::error_code code, const std::string &message)
        : code_(code), message_(std::make_shared<const std::string>(message))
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
    exception(const context &where, std::error_code code, const std::string &message);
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
    const char *what() const noexcept override { return message_->c_str(); }
    bool has_context() const noexcept { return context_ != nullptr; }
    context get_context() const;

private:
    std::error_code code_;
    std::shared_ptr<const std::string> message_;
    std::shared_ptr<const context> context_;
};

class exception_list
{
public:
    using value_type = std::exception_ptr;
    using reference = value_type &;
    using const_reference = const value_type &;
    using size_type = size_t;
    using iterator = std::vector<value_type>::const_iterator;
    using const_iterator = iterator;

    exception_list() = default;

    size_type size() const { return errors_.size(); }
    iterator begin() const { return errors_.begin(); }
    iterator end() const { return errors_.end(); }

private:
    friend detail::access;
    explicit exception_list(std::vector<value_type> errors) : errors_(std::move(errors)) {}

    std::vector<value_type> errors_;
};

using async_handler = std::function<void(exception_list)>;

namespace detail
{

[[noreturn, gnu::cold]] inline void fail(errc code, const std::string &message)
{
    throw exception(code, message);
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
    default: return errc::runtime;
    }
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(falx_status status)
{
    fail(errc_of(status), falx_last_error());
}

inline void check(falx_status status)
{
    if (status != FALX_OK)
        fail(status);
}

} // namespace detail
} // namespace sycl

#endif
