/* Asynchronous errors as a program gets them. */
#pragma once

#include "../../detail/internals.hpp"
#include "../../detail/storage.hpp"

#include <exception>

/* The rest of libstdc++'s <functional> would add a sixth to the time to compile a small file. */
#if defined(__GLIBCXX__) && __has_include(<bits/std_function.h>)
#include <bits/std_function.h>
#else
#include <functional>
#endif

namespace sycl
{

namespace detail
{

/* A std::vector here would be a sixth of the code that a small file compiles to. */
struct error_array final : counted {
    ~error_array() override { delete[] errors; }

    void add_current()
    {
        if ((count & (count - 1)) == 0) {
            auto *const larger = new std::exception_ptr[2 * count + 1];
            for (size_t i = 0; i < count; i++)
                larger[i].swap(errors[i]);
            delete[] errors;
            errors = larger;
        }
        std::current_exception().swap(errors[count++]);
    }

    std::exception_ptr *errors = nullptr; /* grows whenever `count` is a power of two */
    size_t count = 0;
};

} // namespace detail

class exception_list
{
public:
    using value_type = std::exception_ptr;
    using reference = value_type &;
    using const_reference = const value_type &;
    using size_type = size_t;
    using iterator = const value_type *;
    using const_iterator = iterator;

    exception_list() = default;

    size_type size() const { return state_ ? state_->count : 0; }
    iterator begin() const { return state_ ? state_->errors : nullptr; }
    iterator end() const { return begin() + size(); }

private:
    friend detail::internals;
    explicit exception_list(detail::error_array *errors) : state_(errors) {}

    detail::shared<detail::error_array> state_;
};

using async_handler = std::function<void(exception_list)>;

} // namespace sycl
