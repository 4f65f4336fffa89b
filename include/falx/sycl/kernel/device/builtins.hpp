/* What kernels ask of the compiler. Each target of falx-cc supplies these once, for SYCL and for
 * OpenCL C; its ir/placeholders.h has their contracts. */
#pragma once

#include "../../detail/common.hpp"

#include <stdexcept>

#ifdef __SYCL_DEVICE_ONLY__
#define FALX_SYCL_BUILTIN(symbol, ...) __VA_ARGS__ __asm__(symbol);
#else
#define FALX_SYCL_BUILTIN(symbol, ...)                                                             \
    inline __VA_ARGS__                                                                             \
    {                                                                                              \
        ::sycl::detail::refuse_on_host();                                                          \
    }
#endif

namespace sycl::detail
{

[[noreturn]] FALX_SYCL_SELDOM inline void refuse_on_host()
{
    throw std::logic_error(
        "work-groups, clocks and device_globals exist only in kernels that falx-c++ has built");
}

/* A function of numbers that is declared here for the device is OpenCL C's of that name. */
namespace opencl
{
}

namespace builtin
{

enum shuffle_mode : int {
    shuffle_index,
    shuffle_down,
    shuffle_up,
    shuffle_xor
};

enum sub_group_query_kind : int {
    sub_group_width,
    sub_group_size,
    sub_group_local_id,
    sub_group_id,
    sub_group_count
};

enum requirement : int {
    required_work_group,
    required_sub_group,
    largest_work_group,
    required_dimensions,
    required_aspects
};

/* Dimension 0 varies fastest here, and need not be constant. */
FALX_SYCL_BUILTIN("_Z12get_local_idj", size_t local_id(unsigned))
FALX_SYCL_BUILTIN("_Z12get_group_idj", size_t group_id(unsigned))
FALX_SYCL_BUILTIN("_Z13get_global_idj", size_t global_id(unsigned))
FALX_SYCL_BUILTIN("_Z14get_local_sizej", size_t local_size(unsigned))
FALX_SYCL_BUILTIN("_Z14get_num_groupsj", size_t group_count(unsigned))
FALX_SYCL_BUILTIN("_Z15get_global_sizej", size_t global_size(unsigned))

/* What the launch was given. `global_id` includes the offset, and `global_size` may exceed the
 * range of a kernel without work-groups. */
FALX_SYCL_BUILTIN("falx.given_offset", size_t given_offset(unsigned))
FALX_SYCL_BUILTIN("falx.given_range", size_t given_range(unsigned))
/* The device's memory for the device_global at that address. */
FALX_SYCL_BUILTIN("falx.variable", void *variable(const void *))

/* Orders local and global memory within the work-group. */
FALX_SYCL_BUILTIN("falx.barrier", void barrier())
/* The same, but only in a loop. */
FALX_SYCL_BUILTIN("falx.barrier_if_repeated", void barrier_if_repeated())

FALX_SYCL_BUILTIN("falx.sub_group_query", unsigned sub_group_query(sub_group_query_kind))
FALX_SYCL_BUILTIN("falx.sub_group_barrier", void sub_group_barrier())
FALX_SYCL_BUILTIN("falx.shuffle", unsigned shuffle(unsigned, unsigned, shuffle_mode))
FALX_SYCL_BUILTIN("falx.ballot", std::uint64_t ballot(int))
/* Tells the checked mode that some of a sub-group may rightly stay out of these calls. */
FALX_SYCL_BUILTIN("falx.has_parts", void has_parts())

/* The block that a launch's local accessors share. It is aligned to 128 bytes. */
FALX_SYCL_BUILTIN("falx.local_memory", char *local_memory())
/* Local memory of a constant size and alignment. Each call has its own, once all are inlined. */
FALX_SYCL_BUILTIN("falx.local_variable", void *local_variable(size_t, size_t))

/* A hierarchical kernel starts with the first, whose argument the second returns. Its work-items'
 * code, which that one's argument holds, lies between it and the third. The last marks a variable
 * that each of them has for itself. */
FALX_SYCL_BUILTIN("falx.begin_group_code", void begin_group_code(bool))
FALX_SYCL_BUILTIN("falx.enter_work_items", bool enter_work_items(const void *))
FALX_SYCL_BUILTIN("falx.leave_work_items", void leave_work_items())
FALX_SYCL_BUILTIN("falx.keep_private", void keep_private(const void *))

/* Names the kernel for people, by a __PRETTY_FUNCTION__ that ends in [T = name]. */
FALX_SYCL_BUILTIN("falx.name", void name(const char *))
/* A kernel's attribute, with constant sizes of which the fastest comes first. */
FALX_SYCL_BUILTIN("falx.require", void require(requirement, size_t, size_t, size_t))

/* Orders are __ATOMIC_RELAXED and so on. Scopes go from 0, a work-item, to 4, the system. */
#ifdef __SYCL_DEVICE_ONLY__
void *scoped(const volatile void *address, int scope) __asm__("falx.scoped");
void fence(int order, int scope) __asm__("falx.ordered_fence");
int print(const char *format, ...) __asm__("printf");
/* The pointer, which the checked mode is to take as lying at `offset` in an array of `bytes`. */
[[gnu::const]] void *bounded(const volatile void *, size_t offset,
                             size_t bytes) __asm__("falx.bounded");
#else
inline void *bounded(const volatile void *pointer, size_t, size_t)
{
    return const_cast<void *>(pointer);
}
inline void *scoped(const volatile void *address, int)
{
    return const_cast<void *>(address);
}
#endif

} // namespace builtin
} // namespace sycl::detail

/* One device pass serves all targets, so inline PTX stands behind `if (__falx_is_ptx())`. */
// NOLINTBEGIN(bugprone-reserved-identifier): the name that OpenCL C has for it.
#ifdef __SYCL_DEVICE_ONLY__
int __falx_is_ptx() __asm__("falx.is_ptx");
#else
constexpr int __falx_is_ptx()
{
    return 0;
}
#endif
// NOLINTEND(bugprone-reserved-identifier)

#undef FALX_SYCL_BUILTIN
