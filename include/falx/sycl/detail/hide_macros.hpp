/* Programs define macros with names like these before they include <sycl/sycl.hpp>, as DPC++'s
 * headers do not use them. FALX_SYCL_SHOW_MACROS brings them back. */
#pragma once

// clang-format off
#define FALX_SYCL_LIKELY_MACROS(X) \
    X(Char) X(Code) X(Coordinate) X(Distance) X(Element) X(Field) X(High) \
    X(Integer) X(Iterator) X(Low) X(Operator) X(Pointer) X(Real) X(Step) \
    X(Word) X(call_kernel) X(element) X(elements) X(fence) X(format) X(input) \
    X(lane) X(lanes) X(ldg) X(limit) X(local_size) X(number) X(own) \
    X(place) X(power) X(print) X(product) X(scalar) X(scale) X(source) \
    X(sum) X(task) X(total) X(variables) X(view) X(warp)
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
#undef call_kernel
#undef element
#undef elements
#undef fence
#undef format
#undef input
#undef lane
#undef lanes
#undef ldg
#undef limit
#undef local_size
#undef number
#undef own
#undef place
#undef power
#undef print
#undef product
#undef scalar
#undef scale
#undef source
#undef sum
#undef task
#undef total
#undef variables
#undef view
#undef warp
