find_package(OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

foreach(name saxpy_cpu saxpy_cuda)
    add_executable(${name} ${name}.c saxpy.c)
    target_link_libraries(${name} PRIVATE falx::falx)
endforeach()
target_link_libraries(saxpy_cpu PRIVATE OpenCL::OpenCL)
# For falx's declarations of the driver API, so that this too builds with no SDK.
target_include_directories(saxpy_cuda PRIVATE ../src)
target_link_libraries(saxpy_cuda PRIVATE ${CMAKE_DL_LIBS})
