# falx_add_kernels(<target> <file.cl> [NAME <name>] [TARGETS <target>...] [OPTIONS <option>...])
#
# Compiles OpenCL C when <target> is built, and lets its sources include "<name>.h", which has the
# bundle as the array <name>. docs/packages.md has the defaults.
function(falx_add_kernels target source)
    cmake_parse_arguments(PARSE_ARGV 2 kernels "" NAME "TARGETS;OPTIONS")
    if(kernels_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "falx_add_kernels takes one source file, and then NAME, TARGETS and "
                            "OPTIONS; it got '${kernels_UNPARSED_ARGUMENTS}' too")
    endif()
    if(TARGET falx-cc)
        set(compiler falx-cc)
    else()
        find_program(FALX_CC falx-cc HINTS "${falx_BIN_DIR}" DOC "For falx_add_kernels")
        if(NOT FALX_CC)
            message(FATAL_ERROR "falx_add_kernels needs falx-cc; install falx's archive, its wheel "
                                "falx-compiler or its package falx-cc, or give -DFALX_CC=PATH")
        endif()
        set(compiler "${FALX_CC}")
    endif()

    get_filename_component(source "${source}" ABSOLUTE)
    if(NOT kernels_NAME)
        get_filename_component(stem "${source}" NAME_WLE)
        string(MAKE_C_IDENTIFIER "${stem}_kernels" kernels_NAME)
    endif()
    if(NOT kernels_TARGETS AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
        set(kernels_TARGETS aarch64 aarch64-v8.1 ptx opencl)
    elseif(NOT kernels_TARGETS)
        set(kernels_TARGETS x86-64 x86-64-v3 x86-64-v4 ptx opencl)
    endif()
    list(JOIN kernels_TARGETS "," targets)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/falx_kernels/${target}")
    set(header "${folder}/${kernels_NAME}.h")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(
        OUTPUT "${header}"
        COMMAND "${compiler}" "${source}" --target ${targets} ${kernels_OPTIONS}
                --embed ${kernels_NAME} --depfile "${header}.d" -o "${header}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        DEPENDS "${compiler}" "${source}" DEPFILE "${header}.d"
        COMMENT "Compiling the kernels ${kernels_NAME} for ${targets}" VERBATIM COMMAND_EXPAND_LISTS)
    # Through a target of its own, this works from any folder of the project.
    add_custom_target(${target}_${kernels_NAME} DEPENDS "${header}")
    add_dependencies(${target} ${target}_${kernels_NAME})
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()
