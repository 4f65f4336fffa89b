/* With falx::falx, <sycl/sycl.hpp> is absent or somebody else's. */
#if __has_include(<sycl/sycl.hpp>)
#include <sycl/sycl.hpp>
#endif

#if defined(SYCL_IMPLEMENTATION_FALX) || !__has_include(<falx/sycl.hpp>)
#error "falx::falx must give <falx/sycl.hpp>, and not <sycl/sycl.hpp>"
#endif
