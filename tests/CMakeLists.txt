if(NOT TARGET falx-cc OR NOT TARGET falx_cli)
    message(FATAL_ERROR "The tests need falx-cc and the falx command")
endif()
find_path(FALX_CMOCKA_INCLUDE cmocka.h REQUIRED)
find_library(FALX_CMOCKA_LIBRARY cmocka REQUIRED)
find_package(Threads REQUIRED)

# The programs find their bundle beside themselves, so the build tree runs on another machine too.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
function(test_bundle name targets)
    add_custom_command(
        OUTPUT ${name}.falx
        COMMAND falx-cc "${CMAKE_CURRENT_SOURCE_DIR}/support/${name}.cl" -Werror --target ${targets}
                -o ${name}.falx
        DEPENDS falx-cc support/${name}.cl VERBATIM)
    add_custom_target(test_${name} ALL DEPENDS ${name}.falx)
endfunction()
test_bundle(kernels x86-64,x86-64-v3,x86-64-v4,ptx)
test_bundle(few_kernels x86-64,ptx)

add_library(test_checks STATIC support/checks.c)
target_include_directories(test_checks PUBLIC support ../include)
target_include_directories(test_checks SYSTEM PUBLIC "${FALX_CMOCKA_INCLUDE}")
target_link_libraries(test_checks PUBLIC "${FALX_CMOCKA_LIBRARY}" Threads::Threads m)
add_library(test_fixture STATIC support/fixture.c)
target_link_libraries(test_fixture PUBLIC test_checks)
# For tests that look inside the library or call the driver.
add_library(test_internals STATIC support/owner.c)
target_include_directories(test_internals PUBLIC ../src)
target_link_libraries(test_internals PUBLIC test_fixture falx::falx_static)

file(GLOB sources CONFIGURE_DEPENDS drivers/cuda/*.c)
add_library(stand_in_cuda SHARED ${sources})
target_include_directories(stand_in_cuda PRIVATE support)
target_link_libraries(stand_in_cuda PRIVATE falx_base)
target_link_options(stand_in_cuda PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/drivers/cuda/exports.map)
set(stand_in_folder "${CMAKE_CURRENT_BINARY_DIR}/stand-in")
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                               LIBRARY_OUTPUT_DIRECTORY "${stand_in_folder}")
set(with_stand_in "LD_LIBRARY_PATH=${stand_in_folder}")

# Makes the program <folder>_<name> from <folder>/<name>.c, and sets `program` to that.
macro(test_program source)
    string(REGEX REPLACE "(.*)/(.*)\\.c" "\\1_\\2" program "${source}")
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE ${ARGN})
endmacro()

function(run_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                                            ENVIRONMENT "${test_ENVIRONMENT}")
endfunction()

# On the machine's own devices, and again with the stand-in for CUDA's driver.
function(run_twice program)
    run_test(${program} COMMAND ${program} ${ARGN})
    run_test(${program}.stand-in COMMAND ${program} ${ARGN} ENVIRONMENT ${with_stand_in})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" conformance/*.c)
foreach(source ${sources})
    test_program(${source} test_fixture falx::falx)
    run_twice(${program})
endforeach()
run_test(conformance_events.two-gpus COMMAND conformance_events
         ENVIRONMENT ${with_stand_in} STAND_IN_CUDA_DEVICES=2)
run_test(conformance_profiling.drifting COMMAND conformance_profiling
         ENVIRONMENT ${with_stand_in} STAND_IN_CUDA_DRIFT_PPM=-150 FALX_TEST_FILTER=stamps*)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" unit/*.c)
foreach(source ${sources})
    test_program(${source} test_internals)
    run_test(${program} COMMAND ${program})
endforeach()

foreach(source cuda/adoption.c cuda/clock.c cuda/lost.c)
    test_program(${source} test_internals)
    run_twice(${program})
endforeach()
run_test(cuda_adoption.two-gpus COMMAND cuda_adoption
         ENVIRONMENT ${with_stand_in} STAND_IN_CUDA_DEVICES=2)
test_program(cuda/contexts.c test_internals)
run_test(${program} COMMAND ${program} ENVIRONMENT ${with_stand_in} STAND_IN_CUDA_DEVICES=8)

find_path(FALX_CUDA_INCLUDE nvrtc.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(FALX_CUDA_INCLUDE)
    file(STRINGS "${FALX_CUDA_INCLUDE}/cuda.h" has_cuda_13 REGEX "^#define CUDA_VERSION 13")
endif()
if(has_cuda_13)
    test_program(cuda/declarations.c)
    target_include_directories(${program} SYSTEM PRIVATE "${FALX_CUDA_INCLUDE}" ../src)
    run_test(${program} COMMAND ${program})
else()
    run_test(cuda_declarations COMMAND sh -c "echo 'skipped: CUDA 13 headers not found' && exit 77")
endif()

add_library(test_interpose OBJECT faults/interpose.c)
foreach(wrapped malloc calloc realloc reallocarray aligned_alloc posix_memalign strdup free
                pthread_create)
    target_link_options(test_interpose INTERFACE LINKER:--wrap=${wrapped})
endforeach()
test_program(faults/resources.c test_interpose test_internals)
run_twice(${program})
test_program(faults/injection.c test_interpose test_internals)
run_test(${program} COMMAND ${program} ENVIRONMENT ${with_stand_in})

test_program(model/random_programs.c test_fixture falx::falx)
run_twice(${program} 1000)
run_test(${program}.two-gpus COMMAND ${program} 500 1001
         ENVIRONMENT ${with_stand_in} STAND_IN_CUDA_DEVICES=2)
test_program(model/planted_bug.c test_internals)
target_sources(${program} PRIVATE model/random_programs.c)
target_link_options(${program} PRIVATE LINKER:--wrap=fx_lanes_issue)
run_test(${program} COMMAND ${program} 20000)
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
run_test(lifecycle.stand-in COMMAND ${repeat} cuda $<TARGET_FILE:falx> kernels.falx
         ENVIRONMENT ${with_stand_in})

if(FALX_BUILD_EXAMPLES)
    foreach(example cross_queue timed_library split_job)
        run_test(example_${example} COMMAND ${example})
    endforeach()
endif()

# Debian's own interpreter comes first, as its packages give NumPy and pytest.
find_program(FALX_PYTHON python3 HINTS /usr/bin REQUIRED DOC "Python with NumPy and pytest")
set(python "${FALX_PYTHON}" -B)
run_test(cli COMMAND ${python} -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/cli"
         ENVIRONMENT "FALX_TEST_BIN=$<TARGET_FILE_DIR:falx_cli>")

set(piglit ${python} "${CMAKE_CURRENT_SOURCE_DIR}/piglit/run.py" $<TARGET_FILE_DIR:falx_cli>)
if(FALX_SANITIZE)
    run_test(piglit COMMAND ${piglit} --every 10 --cases 1)
else()
    run_test(piglit COMMAND ${piglit})
    # A client would have to be sanitised too.
    run_test(install COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install/check" "${PROJECT_BINARY_DIR}")
endif()
