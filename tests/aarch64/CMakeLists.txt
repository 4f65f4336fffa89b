# What a cross build runs in place of the tests of the commands and the packages.
set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
run_test(kernel_set COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/check_kernels.py" ${emulator}
                            $<TARGET_FILE:through_falx> native_cpu)

# Writes a script that starts the program, for those who know nothing of the emulator.
function(emulate target script)
    list(JOIN emulator "' '" words)
    file(GENERATE OUTPUT ${script} CONTENT "#!/bin/sh\nexec '${words}' '$<TARGET_FILE:${target}>' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

emulate(lifecycle_ending ending)

# It starts itself again by its own name.
emulate(conformance_processes processes)
set_property(TARGET conformance_processes APPEND PROPERTY CROSSCOMPILING_EMULATOR
             -0 "${CMAKE_CURRENT_BINARY_DIR}/processes")

emulate(falx_cli bin/falx)
foreach(folder "${CMAKE_CURRENT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/bin")
    file(MAKE_DIRECTORY "${folder}")
    file(CREATE_LINK "${FALX_CC}" "${folder}/falx-cc" SYMBOLIC)
endforeach()
run_test(check COMMAND falx_cli check --device native_cpu ENVIRONMENT FALX_CC=/none)
run_test(piglit COMMAND ${python} "${PROJECT_SOURCE_DIR}/tests/piglit/run.py" "${CMAKE_CURRENT_BINARY_DIR}/bin"
                        --target aarch64 --every 10 --cases 1)
