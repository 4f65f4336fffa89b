/* The extent of an index space. */
#pragma once

#include "coordinates.hpp"

namespace sycl
{

template <int Dimensions = 1>
class range : public detail::coordinates<Dimensions>
{
public:
    using detail::coordinates<Dimensions>::coordinates;

    constexpr size_t size() const
    {
        size_t product = 1;
        for (int d = 0; d < Dimensions; d++)
            product *= this->get(d);
        return product;
    }
};

range(size_t) -> range<1>;
range(size_t, size_t) -> range<2>;
range(size_t, size_t, size_t) -> range<3>;

} // namespace sycl
