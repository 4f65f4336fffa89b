/* A work-group's local memory. */
#pragma once

#include "../../kernel/index/range.hpp"
#include "../platform/property_list.hpp"

namespace sycl
{

class handler; /* SYCL has the constructor take one, which it does not use */

/* Only as the argument for an OpenCL C `local` pointer, so it has a size and no elements. */
template <typename T, int Dimensions = 1>
class local_accessor
{
public:
    using value_type = T;

    local_accessor(range<Dimensions> extent, handler &, const property_list & = {})
        : extent_(extent)
    {
    }

    range<Dimensions> get_range() const { return extent_; }
    size_t size() const noexcept { return extent_.size(); }
    size_t byte_size() const noexcept { return size() * sizeof(T); }

private:
    range<Dimensions> extent_;
};

} // namespace sycl
