/* Asynchronous errors as a program gets them. */
#pragma once

#include "../../detail/internals.hpp"

#include <exception>
#include <vector>

/* The rest of libstdc++'s <functional> would add a sixth to the time to compile a small file. */
#if defined(__GLIBCXX__) && __has_include(<bits/std_function.h>)
#include <bits/std_function.h>
#else
#include <functional>
#endif

namespace sycl
{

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
    friend detail::internals;
    explicit exception_list(std::vector<value_type> errors) : errors_(std::move(errors)) {}

    std::vector<value_type> errors_;
};

using async_handler = std::function<void(exception_list)>;

} // namespace sycl
