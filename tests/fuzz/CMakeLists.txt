# The parsers are compiled again here, with libFuzzer's coverage. Without clang's ASan they are only
# compiled, for the linters.
function(fuzz_target name)
    if(NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND FALX_SANITIZE MATCHES address))
        add_library(fuzz_${name} OBJECT ${name}.c)
    else()
        list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE parser)
        add_executable(fuzz_${name} ${name}.c ${parser})
        target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        run_test(fuzz_${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" ${name})
        set_tests_properties(fuzz_${name} PROPERTIES WORKING_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    endif()
    target_include_directories(fuzz_${name} PRIVATE ../../src ../../tools/falx)
    target_include_directories(fuzz_${name} SYSTEM PRIVATE "${FALX_JANSSON_INCLUDE}")
    target_link_libraries(fuzz_${name} PRIVATE falx::falx_static "${FALX_JANSSON_LIBRARY}" m)
endfunction()

fuzz_target(bundle src/image/bundle/bundle_read.c src/image/bundle/bundle_write.c src/image/signature.c)
fuzz_target(selector src/core/device/selector.c)
fuzz_target(npy tools/falx/arrays/npy.c tools/falx/arrays/array.c tools/falx/common/errors.c
            tools/falx/common/memory.c tools/falx/common/temporaries.c tools/falx/common/terminal.c
            tools/falx/common/text.c tools/falx/common/times.c)
foreach(wrapped cli_die cli_allocate fopen)
    target_link_options(fuzz_npy PRIVATE LINKER:--wrap=${wrapped})
endforeach()
