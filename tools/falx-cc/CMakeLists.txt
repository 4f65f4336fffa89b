if(NOT FALX_BUILD_COMPILER)
    return()
endif()

find_program(FALX_LLVM_CONFIG NAMES llvm-config-22 DOC "llvm-config of LLVM 22")
if(FALX_LLVM_CONFIG)
    foreach(part bindir includedir libdir)
        execute_process(COMMAND "${FALX_LLVM_CONFIG}" --${part} OUTPUT_VARIABLE llvm_${part}
                        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
    find_path(FALX_LLVM_INCLUDE llvm-c/Core.h PATHS "${llvm_includedir}" NO_DEFAULT_PATH)
    find_library(FALX_LLVM_LIBRARY NAMES LLVM-22 LLVM PATHS "${llvm_libdir}" NO_DEFAULT_PATH)
    find_program(FALX_CLANG clang PATHS "${llvm_bindir}" NO_DEFAULT_PATH)
    find_program(FALX_LLD ld.lld PATHS "${llvm_bindir}" NO_DEFAULT_PATH)
    find_file(FALX_LIBCLC nvptx64--.bc
              PATHS "${llvm_libdir}/clc" "${llvm_libdir}/../share/clc" /usr/lib/clc /usr/lib64/clc
              NO_DEFAULT_PATH DOC "libclc 22's target-neutral library")
endif()
if(NOT (FALX_LLVM_INCLUDE AND FALX_LLVM_LIBRARY AND FALX_CLANG AND FALX_LLD AND FALX_LIBCLC))
    falx_skip_part(FALX_BUILD_COMPILER "falx-cc needs llvm-22-dev, clang-22, lld-22 and libclc-22")
    return()
endif()

file(GLOB_RECURSE opencl_sources CONFIGURE_DEPENDS *.cl)
function(embed_bitcode name source)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.bc")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${FALX_CLANG}" -x cl -cl-std=CL1.2 -target nvptx64-- -nogpulib -O2 -Wall -Werror
                -Xclang -cl-ext=+cl_khr_fp16 ${ARGN} -emit-llvm -I. -c builtins/${source}
                -o "${output}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        DEPENDS ${opencl_sources} ir/placeholders.h builtins/requests.h builtins/check_placeholders.h
        VERBATIM)
    set_property(SOURCE lower/builtins.c check/check.c APPEND PROPERTY OBJECT_DEPENDS "${output}")
endfunction()
set(version_3 -cl-std=CL3.0 -Xclang -cl-ext=+all)
embed_bitcode(shim shim.cl -cl-no-stdinc ${version_3})
# These are many small functions that call others, and are optimised where they are inlined.
foreach(path extensions/groups extensions/atomics extensions/halves extensions/dot_products
             fixes/saturation)
    cmake_path(GET path FILENAME name)
    embed_bitcode(${name} ${path}.cl ${version_3} -fno-strict-aliasing
                  -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers
                  -Xclang -no-enable-noundef-analysis)
endforeach()
embed_bitcode(checks checks.cl ${version_3} -fno-strict-aliasing -fno-convergent-functions
              -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers
              -Xclang -no-enable-noundef-analysis)
embed_bitcode(libclc_fixes fixes/libclc.cl -ffp-contract=off -fno-slp-vectorize)
embed_bitcode(cpu_maths maths/cpu.cl -ffp-contract=on -fno-slp-vectorize)
# LLVM unrolls no loop of unknown length around a call that is marked convergent.
embed_bitcode(ptx_maths maths/ptx.cl -ffp-contract=on -fno-slp-vectorize
              -fno-convergent-functions)

configure_file(builtins/prelude.cl prelude.cl COPYONLY)
set_property(SOURCE frontend/source.c PROPERTY OBJECT_DEPENDS
             "${CMAKE_CURRENT_BINARY_DIR}/prelude.cl")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(falx-cc ${sources})
target_include_directories(falx-cc PRIVATE .)
target_include_directories(falx-cc SYSTEM PRIVATE "${FALX_LLVM_INCLUDE}")
target_compile_definitions(falx-cc PRIVATE CC_CLANG="${FALX_CLANG}" CC_LLD="${FALX_LLD}"
                           CC_LIBCLC="${FALX_LIBCLC}" CC_BITCODE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(falx-cc PRIVATE falx_base "${FALX_LLVM_LIBRARY}" stdc++)
set_target_properties(falx-cc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
