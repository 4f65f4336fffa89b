/* Programs define macros with names like these before they include <sycl/sycl.hpp>, as DPC++'s
 * headers do not use them. FALX_SYCL_SHOW_MACROS brings them back. */
#pragma once

// clang-format off
#define FALX_SYCL_LIKELY_MACROS(X) \
    X(Char) X(Code) X(Coordinate) X(Distance) X(Element) X(Field) X(High) X(Integer) \
    X(Iterator) X(Low) X(Operator) X(Pointer) X(Real) X(Step) X(Word) X(elements) \
    X(fence) X(lane) X(lanes) X(ldg) X(limit) X(local_size) X(number) X(power) \
    X(scalar) X(scale) X(sum) X(total) X(variables) X(warp)
// clang-format on

#define FALX_SYCL_PRAGMA(text) _Pragma(#text)
#define FALX_SYCL_PUSH(name) FALX_SYCL_PRAGMA(push_macro(#name))
#define FALX_SYCL_POP(name) FALX_SYCL_PRAGMA(pop_macro(#name))
#define FALX_SYCL_SHOW_MACROS FALX_SYCL_LIKELY_MACROS(FALX_SYCL_POP)

FALX_SYCL_LIKELY_MACROS(FALX_SYCL_PUSH)
#undef Char
#undef Code
#undef Coordinate
#undef Distance
#undef Element
#undef Field
#undef High
#undef Integer
#undef Iterator
#undef Low
#undef Operator
#undef Pointer
#undef Real
#undef Step
#undef Word
#undef elements
#undef fence
#undef lane
#undef lanes
#undef ldg
#undef limit
#undef local_size
#undef number
#undef power
#undef scalar
#undef scale
#undef sum
#undef total
#undef variables
#undef warp
