/* Calls HIP's runtime directly, as the owner of a stream does. */
#ifndef TEST_HIP_CALLS_H
#define TEST_HIP_CALLS_H

#include "fixture.h"

#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier): the header asks for it
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#define CALL(function, ...)                                                                        \
    (__extension__(__typeof__(&(function)))                                                        \
         dlsym(dlopen("libamdhip64.so.7", RTLD_NOW), #function))(__VA_ARGS__)
#define HIP(function, ...) assert_int_equal(CALL(function, __VA_ARGS__), hipSuccess)

#endif
