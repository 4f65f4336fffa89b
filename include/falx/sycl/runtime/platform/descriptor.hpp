/* How the descriptors for get_info are written. Each knows how to answer itself. */
#pragma once

#include "../../kernel/index/range.hpp"
#include "device.hpp"

/* The answer is an expression of the object `of`, and is compiled only where it is asked for. */
#define FALX_SYCL_INFO(descriptor, Type, ...)                                                      \
    struct descriptor {                                                                            \
        using return_type = Type;                                                                  \
        template <typename Of, typename Answer = Type>                                             \
        static Answer query([[maybe_unused]] const Of &of)                                         \
        {                                                                                          \
            return __VA_ARGS__;                                                                    \
        }                                                                                          \
    }
#define FALX_SYCL_DEVICE_FIELD(descriptor, Type, field)                                            \
    FALX_SYCL_INFO(descriptor, Type, static_cast<Type>(sycl::detail::facts_of(of).field))
#define FALX_SYCL_DEVICE_FACT(descriptor, Type, fact)                                              \
    FALX_SYCL_INFO(descriptor, Type, static_cast<Type>(sycl::detail::fact_of(of, FALX_FACT_##fact)))

namespace sycl::detail
{

/* The first D sizes of the C interface, in SYCL's order. */
template <int D>
range<D> from_falx(const size_t (&sizes)[3])
{
    range<D> reversed;
    for (int d = 0; d < D; d++)
        reversed[d] = sizes[D - 1 - d];
    return reversed;
}

/* 0 if the driver does not tell, as SYCL's own queries may not fail. */
inline uint64_t fact_of(const device &which, falx_fact fact)
{
    uint64_t value = 0;
    const falx_status status = falx_device_query(internals::handle(which), fact, &value);
    if (status != FALX_ERROR_FEATURE_NOT_SUPPORTED)
        check(status);
    return value;
}

} // namespace sycl::detail
