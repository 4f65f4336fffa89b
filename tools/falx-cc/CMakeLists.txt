if(NOT FALX_BUILD_COMPILER)
    # The bundles that the build makes can come from another falx-cc, as when cross-compiling.
    if(FALX_CC)
        add_executable(falx-cc IMPORTED GLOBAL)
        set_target_properties(falx-cc PROPERTIES IMPORTED_LOCATION "${FALX_CC}")
    endif()
    return()
endif()

include("${PROJECT_SOURCE_DIR}/cmake/llvm.cmake")
if(llvm_missing)
    list(JOIN llvm_missing "\n  " lines)
    falx_skip_part(FALX_BUILD_COMPILER "falx-cc and falx-c++ lack:\n  ${lines}")
    return()
endif()

# The compilers know LLVM only through these links. The archive has LLVM itself in their place.
set(llvm_links "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/falx/llvm")
file(MAKE_DIRECTORY "${llvm_links}/bin")
file(CREATE_LINK "${FALX_CLANG}" "${llvm_links}/bin/clang" SYMBOLIC)
file(CREATE_LINK clang "${llvm_links}/bin/clang++" SYMBOLIC)
file(CREATE_LINK "${FALX_LLD}" "${llvm_links}/bin/ld.lld" SYMBOLIC)
file(CREATE_LINK "${llvm_libdir}" "${llvm_links}/lib" SYMBOLIC)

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

configure_file("${FALX_LIBCLC}" libclc.bc COPYONLY)
set_property(SOURCE lower/builtins.c APPEND PROPERTY OBJECT_DEPENDS
             "${CMAKE_CURRENT_BINARY_DIR}/libclc.bc")
configure_file(builtins/prelude.cl prelude.cl COPYONLY)
set_property(SOURCE frontend/source.c PROPERTY OBJECT_DEPENDS
             "${CMAKE_CURRENT_BINARY_DIR}/prelude.cl")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(falx-cc ${sources})
target_include_directories(falx-cc PRIVATE .)
target_include_directories(falx-cc SYSTEM PRIVATE "${llvm_includedir}")
target_compile_definitions(falx-cc PRIVATE CC_LIBDIR_FROM_BINDIR="${libdir_from_bindir}"
                           CC_BITCODE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(falx-cc PRIVATE falx_base ${llvm_libraries} stdc++ m)
# An LLVM under a prefix of its own may bring a later C++ library than the system's.
target_link_options(falx-cc PRIVATE LINKER:--as-needed LINKER:--allow-shlib-undefined)
set_target_properties(falx-cc PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN/${libdir_from_bindir}/falx/llvm/lib")
