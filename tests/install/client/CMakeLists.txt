# The checks copy this folder, and put the example cross_queue.c and the manual's programs
# beside it.
cmake_minimum_required(VERSION 3.21)
project(client C)
if(FALX_URL)
    include(FetchContent)
    FetchContent_Declare(falx GIT_REPOSITORY "${FALX_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(falx)
else()
    find_package(falx 0.1 REQUIRED)
endif()

add_executable(shared ../cross_queue.c)
target_link_libraries(shared PRIVATE falx::falx)
add_executable(static ../cross_queue.c)
target_link_libraries(static PRIVATE falx::falx_static)

add_executable(embedded embedded.c)
target_link_libraries(embedded PRIVATE falx::falx)
falx_add_kernels(embedded scale.cl OPTIONS -DOFFSET=1 "-Iwith spaces")

# Only now, as falx must need no C++ compiler.
enable_language(CXX)
add_executable(opted_in ../manual_1.cpp)
target_link_libraries(opted_in PRIVATE falx::sycl)
set_target_properties(opted_in PROPERTIES CXX_STANDARD 11) # falx::sycl raises it
add_library(not_opted_in OBJECT not_opted_in.cpp)
target_link_libraries(not_opted_in PRIVATE falx::falx)
target_compile_features(not_opted_in PRIVATE cxx_std_17)
add_subdirectory(sycl)
