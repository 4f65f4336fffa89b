/* What range and id share. As everywhere in SYCL, the last dimension varies fastest. */
#pragma once

#include "../../detail/common.hpp"

#include <utility>

namespace sycl::detail
{

template <int Dimensions>
class coordinates
{
    static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has 1, 2 or 3 dimensions");

public:
    static constexpr int dimensions = Dimensions;

    constexpr coordinates()
        : coordinates(std::make_index_sequence<static_cast<size_t>(Dimensions)>())
    {
    }
    template <int D = Dimensions, when<D == 1> = 0>
    constexpr coordinates(size_t first) : values_{first}
    {
    }
    template <int D = Dimensions, when<D == 2> = 0>
    constexpr coordinates(size_t first, size_t second) : values_{first, second}
    {
    }
    template <int D = Dimensions, when<D == 3> = 0>
    constexpr coordinates(size_t first, size_t second, size_t third) : values_{first, second, third}
    {
    }

    constexpr size_t get(int dimension) const { return values_[dimension]; }
    constexpr size_t &operator[](int dimension) { return values_[dimension]; }
    constexpr size_t operator[](int dimension) const { return values_[dimension]; }

private:
    /* Of `= {}` clang makes a loop, which keeps every item in memory until late. */
    template <size_t... Each>
    constexpr explicit coordinates(std::index_sequence<Each...>) : values_{(0 * Each)...}
    {
    }

    size_t values_[static_cast<size_t>(Dimensions)];
};

/* Only one dimension converts to a number. A conversion template would not serve as a subscript. */
struct no_number {
    constexpr explicit no_number(size_t) {}
};
template <int Dimensions>
using number_if_flat = std::conditional_t<Dimensions == 1, size_t, no_number>;

} // namespace sycl::detail
