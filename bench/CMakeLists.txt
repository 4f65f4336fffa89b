find_package(OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(build_time build_time.c pocl.c common.c)
add_executable(saxpy_cpu saxpy_cpu.c saxpy.c pocl.c common.c)
add_executable(saxpy_cuda saxpy_cuda.c saxpy.c common.c)
foreach(name build_time saxpy_cpu)
    target_link_libraries(${name} PRIVATE falx::falx OpenCL::OpenCL)
endforeach()
# For falx's declarations of the driver API, so that this too builds with no SDK.
target_include_directories(saxpy_cuda PRIVATE ../src)
target_link_libraries(saxpy_cuda PRIVATE falx::falx ${CMAKE_DL_LIBS})
