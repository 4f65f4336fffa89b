if(NOT TARGET falx-cc OR NOT TARGET falx_cli)
    message(FATAL_ERROR "The tests need falx-cc and the falx command")
endif()
find_path(FALX_CMOCKA_INCLUDE cmocka.h REQUIRED)
find_library(FALX_CMOCKA_LIBRARY cmocka REQUIRED)
find_library(FALX_OPENCL_LIBRARY OpenCL REQUIRED)
find_package(Threads REQUIRED)

set(FALX_TEST_TIMEOUT 900 CACHE STRING "Seconds that one test program may take")

# The programs find their bundle beside themselves, so the build tree runs on another machine too.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
# The stand-ins run only kernels of this file, so it gets those of the commands too.
set(kernel_sources "${PROJECT_SOURCE_DIR}/tools/falx/survey/builtin.cl" "${CMAKE_CURRENT_SOURCE_DIR}/support/kernels.cl")
add_custom_command(OUTPUT kernels.cl COMMAND "${CMAKE_COMMAND}" -E cat ${kernel_sources} > kernels.cl
                   DEPENDS ${kernel_sources})
add_custom_target(test_kernels_source DEPENDS kernels.cl)
foreach(source few_kernels.cl printing.cl)
    configure_file(support/${source} ${source} COPYONLY)
endforeach()
function(test_bundle name source targets)
    add_custom_command(
        OUTPUT ${name}.falx
        COMMAND falx-cc ${source} -Werror --target ${targets} -o ${name}.falx
        DEPENDS falx-cc "${CMAKE_CURRENT_BINARY_DIR}/${source}" VERBATIM)
    add_custom_target(test_${name} ALL DEPENDS ${name}.falx)
    add_dependencies(test_${name} test_kernels_source)
endfunction()
test_bundle(kernels kernels.cl x86-64,x86-64-v3,x86-64-v4,ptx,gfx942,gfx1100,spirv,opencl)
test_bundle(spirv_kernels kernels.cl spirv)
test_bundle(few_kernels few_kernels.cl x86-64,ptx,gfx942,spirv,opencl)
test_bundle(printing printing.cl x86-64,ptx)
test_bundle(small few_kernels.cl opencl,spirv)

add_library(test_checks STATIC support/checks.c)
target_include_directories(test_checks PUBLIC support ../include)
target_include_directories(test_checks SYSTEM PUBLIC "${FALX_CMOCKA_INCLUDE}")
target_link_libraries(test_checks PUBLIC "${FALX_CMOCKA_LIBRARY}" Threads::Threads m)
add_library(test_fixture STATIC support/fixture.c support/controls.c)
target_link_libraries(test_fixture PUBLIC test_checks ${CMAKE_DL_LIBS})
# For tests that look inside the library or call CUDA's driver.
add_library(test_internals STATIC support/owner.c)
target_include_directories(test_internals PUBLIC ../src)
target_link_libraries(test_internals PUBLIC test_fixture falx::falx_static)

set(stand_ins "${CMAKE_CURRENT_BINARY_DIR}/stand-in")
add_subdirectory(drivers)
include(setups.cmake)

# Makes the program <folder>_<name> from <folder>/<name>.c, and sets `program` to that.
macro(test_program source)
    string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1_\\2" program "${source}")
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE ${ARGN})
endmacro()

# Every other test has the label `quick`. Keep those under two minutes in all, on two cores.
string(JOIN "|" slow_tests ^bench ^builtins ^cli ^cuda_clock ^faults_resources ^fuzz_ ^install_
       ^lifecycle ^maths ^piglit ^python ^sycl_compile "\\.(pocl|oclgrind|intel)")

function(run_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${FALX_TEST_TIMEOUT} SKIP_RETURN_CODE 77
                                            ENVIRONMENT "${in_every_setup};${test_ENVIRONMENT}")
    if(NOT name MATCHES "${slow_tests}")
        set_tests_properties(${name} PROPERTIES LABELS quick)
    endif()
endfunction()

# Runs the program once in each of the setups that this build has, as <program>.<setup>.
function(run_in program)
    cmake_parse_arguments(PARSE_ARGV 1 run "" "" "ARGUMENTS")
    foreach(setup ${run_UNPARSED_ARGUMENTS})
        if(DEFINED setup_${setup})
            run_test(${program}.${setup} COMMAND ${program} ${run_ARGUMENTS}
                     ENVIRONMENT ${setup_${setup}})
        endif()
    endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" conformance/*.c)
foreach(source ${sources})
    test_program(${source} test_fixture falx::falx)
    run_in(${program} ${main_setups} host-part level-zero-tile)
endforeach()
run_in(conformance_events all-stand-ins)
run_in(conformance_kernels pocl-source oclgrind-source intel-source intel-spirv)
run_in(conformance_launches pocl-source oclgrind-source intel-source)
run_in(conformance_memory opencl-gpus level-zero-gpus)
run_in(conformance_profiling drifting)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" unit/*.c)
foreach(source ${sources})
    test_program(${source} test_internals)
    run_test(${program} COMMAND ${program})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" threads/*.c)
foreach(source ${sources})
    test_program(${source} test_fixture falx::falx)
    run_in(${program} own)
endforeach()

foreach(source cuda/adoption.c cuda/clock.c)
    test_program(${source} test_internals)
    run_in(${program} own cuda)
endforeach()
run_in(cuda_adoption cuda-gpus)
test_program(opencl/adoption.c test_fixture falx::falx "${FALX_OPENCL_LIBRARY}")
run_in(${program} own pocl-buffers oclgrind intel opencl)
test_program(level_zero/adoption.c test_fixture falx::falx)
target_include_directories(${program} SYSTEM PRIVATE "${FALX_LEVEL_ZERO_INCLUDE}")
run_in(${program} level-zero level-zero-new level-zero-conda)
test_program(level_zero/clock.c test_fixture falx::falx)
run_in(${program} level-zero level-zero-new)
test_program(level_zero/driver.c test_fixture falx::falx)
foreach(setup level-zero level-zero-new)
    run_test(${program}.${setup} COMMAND ${program} ENVIRONMENT ${setup_${setup}} STAND_IN_ZE_ENGINES=2)
endforeach()
test_program(hip/adoption.c test_fixture falx::falx)
target_include_directories(${program} SYSTEM PRIVATE "${FALX_HIP_INCLUDE}")
run_in(${program} hip-gpus)
test_program(hip/runtime.c test_fixture falx::falx)
target_include_directories(${program} SYSTEM PRIVATE "${FALX_HIP_INCLUDE}")
run_test(${program} COMMAND ${program} ENVIRONMENT ${setup_hip} STAND_IN_HIP_FUNCTION=3)

test_program(devices/contexts.c test_fixture falx::falx)
run_in(${program} eight-gpus)
test_program(devices/ranks.c test_fixture falx::falx)
run_test(${program} COMMAND ${program}
         ENVIRONMENT ${setup_all-stand-ins} STAND_IN_CUDA_DEVICES=2 STAND_IN_ZE_DEVICES=2 STAND_IN_ZE_TILES=2)
test_program(devices/lost.c test_fixture falx::falx)
foreach(backend cuda hip opencl level_zero)
    run_test(${program}.${backend} COMMAND ${program} ${backend}:0 ENVIRONMENT ${setup_all-stand-ins})
endforeach()
run_test(${program}.hang COMMAND ${program} level_zero:0 ENVIRONMENT ${setup_all-stand-ins} STAND_IN_ZE_HANGS=1)
run_test(${program}.own COMMAND ${program} cuda:0)
test_program(devices/partition.c test_fixture falx::falx)
run_in(${program} own intel opencl level-zero-gpus two-nodes)

test_program(trace/contents.c test_fixture falx::falx "${FALX_JANSSON_LIBRARY}")
target_include_directories(${program} SYSTEM PRIVATE "${FALX_JANSSON_INCLUDE}")
run_in(${program} own cuda hip opencl-gpu level-zero)

# It is enough that these compile.
set(declarations declarations/hip.c declarations/hwloc.c declarations/level_zero.c
                 declarations/opencl.c)
find_path(FALX_HWLOC_INCLUDE hwloc.h REQUIRED)
find_path(FALX_CUDA_INCLUDE nvrtc.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(FALX_CUDA_INCLUDE)
    file(STRINGS "${FALX_CUDA_INCLUDE}/cuda.h" has_cuda_13 REGEX "^#define CUDA_VERSION 13")
endif()
if(has_cuda_13)
    list(APPEND declarations declarations/cuda.c)
else()
    run_test(declarations_cuda COMMAND sh -c "echo 'skipped: CUDA 13 headers not found' && exit 77")
endif()
foreach(source ${declarations})
    test_program(${source})
    string(TOUPPER "${program}" interface)
    string(REPLACE DECLARATIONS_ "" interface "${interface}")
    target_include_directories(${program} PRIVATE ../src)
    target_include_directories(${program} SYSTEM PRIVATE "${FALX_${interface}_INCLUDE}")
    run_test(${program} COMMAND ${program})
endforeach()

add_library(test_interpose OBJECT faults/interpose.c)
foreach(wrapped malloc calloc realloc reallocarray aligned_alloc posix_memalign strdup free
                pthread_create)
    target_link_options(test_interpose INTERFACE LINKER:--wrap=${wrapped})
endforeach()
test_program(faults/resources.c test_interpose test_internals)
run_in(${program} own cuda hip opencl-gpu level-zero)
test_program(faults/injection.c test_interpose test_internals)
foreach(backend native_cpu cuda hip opencl level_zero)
    run_test(${program}.${backend} COMMAND ${program} ${backend} ENVIRONMENT ${setup_all-stand-ins})
endforeach()

test_program(model/random_programs.c test_fixture falx::falx)
run_in(${program} ${main_setups} all-stand-ins cuda-gpus ARGUMENTS 500)
run_test(${program}.traced COMMAND ${program} 200
         ENVIRONMENT ${setup_all-stand-ins} FALX_TRACE=random_programs.json)
test_program(model/planted_bug.c test_internals)
target_sources(${program} PRIVATE model/random_programs.c)
target_link_options(${program} PRIVATE LINKER:--wrap=fx_streams_issue)
run_test(${program} COMMAND ${program} 20000 ENVIRONMENT ONEAPI_DEVICE_SELECTOR=native_cpu)
set_tests_properties(${program} PROPERTIES PASS_REGULAR_EXPRESSION "seed [0-9]+: an? |data race")

test_program(lifecycle/ending.c ${CMAKE_DL_LIBS})
target_include_directories(${program} PRIVATE ../include)
if(FALX_SANITIZE)
    set(endings 20)
else()
    set(endings 200)
endif()
set(repeat "${CMAKE_CURRENT_SOURCE_DIR}/lifecycle/repeat" ${endings} 2 $<TARGET_FILE:${program}>)
run_test(lifecycle COMMAND ${repeat} "*" $<TARGET_FILE:falx> kernels.falx)
foreach(backend cuda hip opencl level_zero)
    run_test(lifecycle.${backend} COMMAND ${repeat} ${backend} $<TARGET_FILE:falx> kernels.falx
             ENVIRONMENT ${setup_all-stand-ins})
endforeach()

run_test(lifecycle.traced COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/lifecycle/repeat" 10 1 $<TARGET_FILE:${program}>
         cuda $<TARGET_FILE:falx> kernels.falx ENVIRONMENT ${setup_cuda} FALX_TRACE=ending.json)

if(FALX_BUILD_EXAMPLES)
    foreach(example cross_queue timed_library split_job)
        run_test(example_${example} COMMAND ${example})
    endforeach()
endif()

# Debian's own interpreter comes first, as its packages give NumPy and pytest.
find_program(FALX_PYTHON python3 HINTS /usr/bin REQUIRED DOC "Python with NumPy and pytest")
set(python "${FALX_PYTHON}" -B)
set(pytest ${python} -m pytest -q -rs -p no:cacheprovider)
set(commands "FALX_TEST_BIN=$<TARGET_FILE_DIR:falx_cli>")
run_test(cli COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/cli" ENVIRONMENT ${commands})
run_test(repository COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/repository")
if(DEFINED setup_intel)
    run_test(builtins.intel COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/cli/test_builtins.py" -k spirv
             ENVIRONMENT ${commands} ${setup_intel})
endif()

add_subdirectory(fuzz)
add_subdirectory(sycl)

test_program(maths/accuracy.c test_checks falx::falx)

set(piglit ${python} "${CMAKE_CURRENT_SOURCE_DIR}/piglit/run.py" $<TARGET_FILE_DIR:falx_cli>)
if(FALX_SANITIZE)
    run_test(piglit COMMAND ${piglit} --every 10 --cases 1)
else()
    run_test(piglit COMMAND ${piglit})
    run_test(piglit.compile COMMAND ${piglit} --cases 0 --every 5 --target spirv,gfx90a,gfx942,gfx1100)
    run_test(maths COMMAND maths_accuracy native_cpu "${CMAKE_CURRENT_SOURCE_DIR}/maths/maths.cl")
    # A client would have to be sanitised too.
    foreach(check installed packages fetched abi)
        run_test(install_${check} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/${check}" "${PROJECT_BINARY_DIR}")
    endforeach()
    run_test(python COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/python/run" "${PROJECT_BINARY_DIR}" "${FALX_PYTHON}"
             ${setup_all-stand-ins} STAND_IN_CUDA_DEVICES=2)
    if(FALX_BUILD_BENCHMARKS)
        run_test(bench COMMAND ${python} "${PROJECT_SOURCE_DIR}/bench/run.py" "${PROJECT_BINARY_DIR}" --quick)
        # One part keeps every core busy.
        set_tests_properties(bench PROPERTIES RUN_SERIAL ON)
    endif()
endif()
