/* A queue's errors that no call could throw, until the program asks for them. */
#pragma once

#include "../platform/exception.hpp"
#include "../platform/exception_list.hpp"

namespace sycl::detail
{

/* What SYCL demands where neither the queue nor its context has a handler. */
[[noreturn]] FALX_SYCL_SELDOM inline void report_and_terminate(const exception_list &errors)
{
    for (const std::exception_ptr &error : errors) {
        try {
            std::rethrow_exception(error);
        } catch (const std::exception &known) {
            std::fprintf(stderr, "falx: asynchronous error: %s\n", known.what());
        } catch (...) {
            std::fputs("falx: asynchronous error that is no std::exception\n", stderr);
        }
    }
    std::fputs("falx: to go on after such errors, give the queue an async_handler\n", stderr);
    std::terminate();
}

/* Shared by a queue, its events and its host tasks, any of which may outlive the others. */
class async_errors final : public counted
{
public:
    explicit async_errors(async_handler on_error) : on_error_(std::move(on_error)) {}
    ~async_errors() override { counted::release(errors_); }

    /* Keeps the exception that is being handled. False if there is no memory for it. */
    FALX_SYCL_SELDOM bool keep_current() noexcept
    {
        try {
            const lock_guard guard(lock_);
            if (!errors_)
                errors_ = new error_array;
            errors_->add_current();
            return true;
        } catch (...) {
            return false;
        }
    }

    FALX_SYCL_SELDOM void deliver()
    {
        error_array *taken = nullptr;
        {
            const lock_guard guard(lock_);
            taken = errors_;
            errors_ = nullptr;
        }
        auto list = internals::make<exception_list>(taken);
        if (list.size() == 0)
            return;
        if (!on_error_)
            report_and_terminate(list);
        on_error_(std::move(list));
    }

    /* A device's failure goes to the program's handler. Without one it is thrown, which the program
     * can survive; so is a wait that was refused. */
    template <typename Wait>
    void wait_and_deliver(const Wait &wait)
    {
        try {
            wait();
        } catch (const exception &failure) {
            if (failure.code() != errc::runtime || !on_error_ || !keep_current())
                throw;
        }
        deliver();
    }

private:
    const async_handler on_error_;
    /* Guards errors_. The handler is called with it released. */
    pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
    error_array *errors_ = nullptr;
};

} // namespace sycl::detail
