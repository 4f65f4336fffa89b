cmake_minimum_required(VERSION 3.21)

file(STRINGS include/falx/falx.h version_lines REGEX "^#define FALX_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(falx VERSION ${version} LANGUAGES C
        DESCRIPTION "Run kernels on CPUs and GPUs, and time them with reusable events")

# AUTO builds a part if its dependencies are there, and says so if they are not.
set(FALX_BUILD_COMPILER AUTO CACHE STRING "Build falx-cc (needs LLVM 22): ON, OFF or AUTO")
set(FALX_BUILD_CLI AUTO CACHE STRING "Build the falx command (needs Jansson): ON, OFF or AUTO")
option(FALX_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(FALX_BUILD_TESTS "Build the tests (needs cmocka, falx-cc and the falx command)" OFF)
option(FALX_BUILD_BENCHMARKS "Build the benchmarks (needs OpenCL's headers and falx-cc)" OFF)
option(FALX_WERROR "Treat warnings as errors" OFF)
set(FALX_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

include(GNUInstallDirs)
include(cmake/settings.cmake)

add_subdirectory(src)
add_subdirectory(tools/falx-cc)
add_subdirectory(tools/falx)
if(FALX_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(FALX_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(FALX_BUILD_BENCHMARKS)
    add_subdirectory(bench)
endif()
include(cmake/install.cmake)
