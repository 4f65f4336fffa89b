/* A range that is divided into work-groups. */
#pragma once

#include "../../detail/internals.hpp"
#include "id.hpp"

namespace sycl
{

#ifdef __SYCL_DEVICE_ONLY__
namespace detail
{

/* falx-cc has a file's kernels add an offset only if it finds this there. */
template <int>
[[gnu::used, clang::sycl_external]] void file_has_offsets()
{
}

} // namespace detail
#endif

template <int Dimensions = 1>
class nd_range
{
public:
    static constexpr int dimensions = Dimensions;

    constexpr nd_range(range<Dimensions> global, range<Dimensions> local)
        : global_(global), local_(local)
    {
    }

    nd_range(range<Dimensions> global, range<Dimensions> local, id<Dimensions> offset)
        : global_(global), local_(local), offset_(offset)
    {
#ifdef __SYCL_DEVICE_ONLY__
        detail::file_has_offsets<Dimensions>();
#endif
    }

    constexpr id<Dimensions> get_offset() const { return offset_; }
    constexpr range<Dimensions> get_global_range() const { return global_; }
    constexpr range<Dimensions> get_local_range() const { return local_; }

    constexpr range<Dimensions> get_group_range() const
    {
        range<Dimensions> groups;
        for (int d = 0; d < Dimensions; d++)
            groups[d] = local_[d] ? global_[d] / local_[d] : 0;
        return groups;
    }

private:
    friend detail::internals;
    /* For a kernel's own range, which says nothing about the file. */
    constexpr nd_range(const nd_range &other, id<Dimensions> offset)
        : global_(other.global_), local_(other.local_), offset_(offset)
    {
    }

    range<Dimensions> global_, local_;
    id<Dimensions> offset_;
};

} // namespace sycl
