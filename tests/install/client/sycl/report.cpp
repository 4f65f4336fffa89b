#include <cstdio>

#if defined(WITH_OWN_COMPILER) && defined(SYCL_LANGUAGE_VERSION)
#error "falx-c++ has compiled a file that is not among the SOURCES"
#endif

void report(int sum, bool is_device)
{
    std::printf("%d on the %s\n", sum, is_device ? "device" : "host");
}
