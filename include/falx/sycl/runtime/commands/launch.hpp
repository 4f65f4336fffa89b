/* Launches of kernel objects: their ranges and arguments in the C interface's terms. */
#pragma once

#include "../../kernel/index/nd_range.hpp"
#include "../memory/local_accessor.hpp"
#include "../program/kernel.hpp"
#include "queue_state.hpp"

#include <cstring>

struct _cl_mem; // NOLINT(bugprone-reserved-identifier): OpenCL's name.

namespace sycl::detail
{

using argument_array = small_array<falx_arg, 16>;

/* SYCL's last dimension varies fastest, and OpenCL's first. */
template <int D>
falx_range to_falx(const range<D> &global, const range<D> &local = {})
{
    falx_range reversed{};
    reversed.dims = D;
    for (int d = 0; d < D; d++) {
        reversed.global[D - 1 - d] = global[d];
        reversed.local[D - 1 - d] = local[d];
    }
    return reversed;
}

template <int D>
falx_range to_falx(const nd_range<D> &extent)
{
    for (int d = 0; d < D; d++)
        if (extent.get_offset()[d] != 0)
            fail(errc::feature_not_supported,
                 "a kernel object takes no offset; pass that as an argument");
    return to_falx(extent.get_global_range(), extent.get_local_range());
}

template <typename T, int Dimensions>
falx_arg to_argument(const local_accessor<T, Dimensions> &local)
{
    return falx_arg_local(local.byte_size());
}

template <typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
falx_arg to_argument(const accessor<T, Dimensions, Mode, Target, IsPlaceholder> &elements)
{
    if constexpr (Target == target::local)
        return falx_arg_local(elements.byte_size());
    else
        return falx_arg_pointer(elements.get_pointer());
}

/* An argument of the kind FALX_ARG_BYTES borrows `value`. */
template <typename T>
falx_arg to_argument(const T &value)
{
    if constexpr (std::is_same_v<T, _cl_mem *>) {
        return falx_arg_cl_mem(value);
    } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        return falx_arg_pointer(
            const_cast<const void *>(static_cast<const volatile void *>(value)));
    } else if constexpr (std::is_floating_point_v<T>) {
        return falx_arg_float(static_cast<double>(value));
    } else if constexpr ((std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): a char is a number here.
        falx_arg integer = falx_arg_int(static_cast<int64_t>(value));
        integer.size = sizeof(T);
        const bool has_wrapped = integer.as.integer < 0 && std::is_unsigned_v<T>;
        return has_wrapped ? falx_arg_bytes(&value, sizeof(T)) : integer;
    } else {
        static_assert(std::is_trivially_copy_constructible_v<T> || std::is_trivially_copyable_v<T>,
                      "a kernel's argument is a pointer, a local_accessor, or copied as bytes");
        return falx_arg_bytes(__builtin_addressof(value), sizeof(T));
    }
}

/* SYCL passes an integer's bits, so at equal size its sign need not be the parameter's. */
inline bool passes_as_bits(const falx_arg &argument, const falx_param_info &parameter)
{
    return argument.kind == FALX_ARG_INT && argument.size == parameter.bytes &&
           parameter.kind == FALX_PARAM_VALUE && parameter.scalar < FALX_SCALAR_F16;
}

/* Borrows the kernel and the arguments. */
struct launch_command {
    const kernel &launched;
    falx_range extent;
    const falx_arg *arguments;
    size_t count;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        program_set &programs = internals::state(launched);
        if (programs.get_context() != queue.get_context())
            fail(errc::invalid, "the kernel is of another context than the queue; make its bundle "
                                "in queue.get_context()");
        falx_kernel *own = kernel_on(launched, queue.get_device());
        const falx_kernel_info &facts = *falx_kernel_get_info(own);
        argument_array passed;
        for (size_t i = 0; i < count; i++)
            passed.push(i < facts.param_count && passes_as_bits(arguments[i], *facts.params[i])
                            ? falx_arg_bytes(&arguments[i].as.integer, arguments[i].size)
                            : arguments[i]);
        check(falx_enqueue_kernel(queue.handle(), own, &extent, passed.begin(), count, &order));
    }
};

/* The arguments that a handler collects, in any order. It keeps copies of their values. */
class argument_list
{
public:
    ~argument_list()
    {
        for (const char *value : values_)
            delete[] value;
    }

    void set(int index, falx_arg argument)
    {
        constexpr int most_parameters = 1024;
        if (index < 0 || index >= most_parameters)
            fail(errc::kernel_argument, "no kernel has an argument %d; they are counted from 0",
                 index);
        if (argument.kind == FALX_ARG_BYTES) {
            values_.push(nullptr);
            char *copy = values_[values_.size() - 1] = new char[argument.size];
            argument.as.pointer = std::memcpy(copy, argument.as.pointer, argument.size);
        }
        const auto at = static_cast<size_t>(index);
        while (arguments_.size() <= at)
            arguments_.push(falx_arg_local(unset));
        arguments_[at] = argument;
    }

    launch_command launch(const kernel &launched, const falx_range &extent) const
    {
        for (size_t i = 0; i < arguments_.size(); i++)
            if (arguments_[i].kind == FALX_ARG_LOCAL && arguments_[i].size == unset)
                fail(errc::kernel_argument,
                     "kernel '%s', argument %zu: missing; give it with set_arg",
                     falx_kernel_get_info(internals::handle(launched))->name, i);
        return {launched, extent, arguments_.begin(), arguments_.size()};
    }

private:
    static constexpr size_t unset = SIZE_MAX;

    argument_array arguments_;
    small_array<char *> values_;
};

} // namespace sycl::detail
