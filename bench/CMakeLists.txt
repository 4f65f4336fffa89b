find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# run.py links this library into DPC++'s contestant too.
add_library(serve STATIC serve.c)
set_target_properties(serve PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                                       INTERPROCEDURAL_OPTIMIZATION OFF)

add_executable(through_falx through_falx.c falx_graphs.c under_load.c
                            ../tools/falx/bench/operations.c)
target_include_directories(through_falx PRIVATE ../tools/falx)
target_link_libraries(through_falx PRIVATE serve falx::falx Threads::Threads)

add_executable(direct_opencl direct_opencl.c)
target_link_libraries(direct_opencl PRIVATE serve OpenCL::OpenCL)

# With falx's declarations of the driver API, this too builds with no SDK.
add_executable(direct_cuda direct_cuda.c)
target_include_directories(direct_cuda PRIVATE ../src)
target_link_libraries(direct_cuda PRIVATE serve ${CMAKE_DL_LIBS})
