# Part of the client, and a project of its own that knows nothing of falx but its compiler.
cmake_minimum_required(VERSION 3.21)
project(squares CXX)

add_library(square STATIC square.cpp)
add_executable(squares main.cpp report.cpp)
target_link_libraries(squares square)
target_precompile_headers(square PRIVATE <sycl/sycl.hpp>)
target_precompile_headers(squares REUSE_FROM square)
if(COMMAND add_sycl_to_target)
    add_sycl_to_target(TARGET square)
    add_sycl_to_target(TARGET squares SOURCES main.cpp)
    target_compile_definitions(squares PRIVATE WITH_OWN_COMPILER)
endif()
