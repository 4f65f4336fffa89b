/* Scalar maths for lambda kernels. They run on the host, so these are the host's functions. */
#ifndef FALX_SYCL_MATHS_HPP
#define FALX_SYCL_MATHS_HPP

#include "common.hpp"

#include <algorithm>
#include <cmath>

namespace sycl
{

using std::abs, std::clamp, std::max, std::min;
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::pow, std::sqrt;
using std::ceil, std::floor, std::rint, std::round, std::trunc;
using std::copysign, std::fabs, std::fdim, std::fma, std::fmax, std::fmin, std::fmod;
using std::erf, std::erfc, std::lgamma, std::tgamma;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;
using std::ilogb, std::ldexp, std::logb, std::nextafter, std::remainder;
using std::isfinite, std::isinf, std::isnan, std::isnormal, std::signbit;

template <typename T, detail::when<std::is_floating_point_v<T>> = 0>
T rsqrt(T x)
{
    return 1 / std::sqrt(x);
}

template <typename T, detail::when<std::is_floating_point_v<T>> = 0>
T mad(T a, T b, T c)
{
    return a * b + c;
}

} // namespace sycl

#endif
