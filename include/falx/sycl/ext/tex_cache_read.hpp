/* sycl_ext_oneapi_cuda_tex_cache_read. */
#pragma once

namespace sycl::ext::oneapi::experimental::cuda
{

/* A plain load, on every device. */
template <typename T>
T ldg(const T *address)
{
    return *address;
}

} // namespace sycl::ext::oneapi::experimental::cuda
