include("${PROJECT_SOURCE_DIR}/cmake/cxx.cmake")
if(NOT has_cxx)
    message(FATAL_ERROR "The tests need a C++17 compiler")
endif()
# These halve the time to build. compile/check covers -O2.
add_compile_options(-O1 -g1)

add_library(sycl_main OBJECT main.cpp)
target_link_libraries(sycl_main PUBLIC Threads::Threads)
target_include_directories(sycl_main PUBLIC "${PROJECT_SOURCE_DIR}/include/falx/opt-in")

# bench/sycl/compare builds this one with DPC++ too.
file(GLOB sources CONFIGURE_DEPENDS portable/*.cpp)
add_executable(sycl_portable ${sources})
target_link_libraries(sycl_portable PRIVATE sycl_main falx::sycl)
run_in(sycl_portable own pocl-three pocl-buffers intel)

add_library(sycl_library SHARED layer/library.cpp)
target_link_libraries(sycl_library PUBLIC falx::falx)
set_target_properties(sycl_library PROPERTIES CXX_VISIBILITY_PRESET hidden CXX_STANDARD 20
                                              LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(sycl_layer layer/extensions.cpp layer/graphs.cpp layer/interop.cpp
                          layer/lifetimes.cpp layer/memory.cpp layer/processes.cpp layer/queries.cpp
                          layer/queue_events.cpp layer/timing.cpp)
target_link_libraries(sycl_layer PRIVATE sycl_main sycl_library falx::sycl "${FALX_OPENCL_LIBRARY}")
falx_add_kernels(sycl_layer layer/add.cl TARGETS ${any_cpu} ptx gfx942 spirv opencl)
run_in(sycl_layer own pocl-three pocl-buffers intel cuda-gpus hip level-zero)
run_test(sycl_layer.lost COMMAND sycl_layer cuda a_lost_device_is_reported_and_leaks_nothing
         ENVIRONMENT ${setup_cuda})
run_test(sycl_layer.terminate COMMAND sycl_layer native_cpu without_a_handler_an_error_terminates)
set_tests_properties(sycl_layer.terminate PROPERTIES
                     PASS_REGULAR_EXPRESSION "error: unhandled.*async_handler.*terminated")

add_executable(sycl_interposed layer/interposed.cpp)
target_link_libraries(sycl_interposed PRIVATE sycl_main falx::falx_static)
foreach(wrapped device_has device_select event_create enqueue_host_task enqueue_parallel_for
                enqueue_prefetch)
    target_link_options(sycl_interposed PRIVATE LINKER:--wrap=falx_${wrapped})
endforeach()
run_in(sycl_interposed own cuda-gpus)

# A sanitiser would have to be clang's, as falx-c++ is.
file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
if(sources AND NOT FALX_SANITIZE)
    option(FALX_TEST_SYCL_KERNELS "Build and run the tests that falx-c++ compiles" ON)
    # With g++ the buffers' kernels run on the host alone.
    add_executable(sycl_kernels ${sources} portable/buffers.cpp)
    target_link_libraries(sycl_kernels PRIVATE sycl_main)
    add_sycl_to_target(TARGET sycl_kernels)
    # So that the headers are held to the warnings too.
    target_compile_options(sycl_kernels PRIVATE --no-system-header-prefix=sycl/)
    if(FALX_TEST_SYCL_KERNELS)
        run_in(sycl_kernels own intel)
        run_test(sycl_kernels.checked COMMAND "${with_compiler}" ${CMAKE_CROSSCOMPILING_EMULATOR}
                                              $<TARGET_FILE:sycl_kernels> ENVIRONMENT FALX_CHECK=1)
    else()
        set_target_properties(sycl_kernels PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endif()

if(FALX_BUILD_EXAMPLES)
    foreach(example sycl_cross_queue sycl_timing)
        run_test(example_${example} COMMAND ${example} ENVIRONMENT ONEAPI_DEVICE_SELECTOR=native_cpu)
    endforeach()
endif()

if(NOT FALX_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    run_test(sycl_compile COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile/check" "${CMAKE_CXX_COMPILER}")
    run_test(sycl_compile.clang COMMAND "${with_compiler}" "${CMAKE_CURRENT_SOURCE_DIR}/compile/check"
                                        "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/falx/llvm/bin/clang++")
endif()
