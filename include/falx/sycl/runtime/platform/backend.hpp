/* The back ends. */
#pragma once

#include "../../../falx.h"

namespace sycl
{

/* The numbers are those of falx_backend. */
enum class backend {
    ext_oneapi_native_cpu = FALX_BACKEND_NATIVE_CPU,
    ext_oneapi_cuda = FALX_BACKEND_CUDA,
    opencl = FALX_BACKEND_OPENCL,
    ext_oneapi_level_zero = FALX_BACKEND_LEVEL_ZERO,
    ext_oneapi_hip = FALX_BACKEND_HIP
};

template <typename Stream>
auto operator<<(Stream &out, backend which) -> decltype(out.put('c'))
{
    bool is_extension = which != backend::opencl;
    return out << (is_extension ? "ext_oneapi_" : "")
               << falx_backend_name(static_cast<falx_backend>(which));
}

} // namespace sycl
