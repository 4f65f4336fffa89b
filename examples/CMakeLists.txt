set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
foreach(example cross_queue timed_library split_job)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE falx::falx)
endforeach()

# MPI's own code would fill the sanitisers' reports.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND AND TARGET falx-cc AND NOT FALX_SANITIZE)
    add_executable(heat heat.c)
    target_link_libraries(heat PRIVATE falx::falx MPI::MPI_C m)
    falx_add_kernels(heat kernels/heat.cl)
endif()
