# add_sycl_to_target(TARGET <target> [SOURCES <file>...])
#
# Has falx-c++ compile those sources, or all of the target's C++, and finish the kernels when the
# target is linked. The project's own compiler does the rest. docs/falx-c++.md has more.
function(add_sycl_to_target)
    cmake_parse_arguments(PARSE_ARGV 0 sycl "" TARGET SOURCES)
    if(sycl_UNPARSED_ARGUMENTS OR NOT TARGET "${sycl_TARGET}")
        message(FATAL_ERROR "add_sycl_to_target takes TARGET and a target that exists, and then "
                            "SOURCES; it got '${ARGV}'")
    endif()
    # Unlike target_link_libraries, this mixes with both of that command's forms.
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
        set_property(TARGET ${sycl_TARGET} APPEND PROPERTY ${property} falx::sycl)
    endforeach()
    set(targets "")
    if(FALX_SYCL_TARGETS)
        string(REPLACE ";" "," targets "-fsycl-targets=${FALX_SYCL_TARGETS}")
    endif()
    # Then the compiler is falx-c++ already, or a wrapper of it such as mpicxx.
    if(CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES MATCHES "/falx/opt-in")
        target_compile_options(${sycl_TARGET} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${targets}>")
        return()
    endif()

    if(TARGET falx-c++)
        get_target_property(folder falx-c++ RUNTIME_OUTPUT_DIRECTORY)
        set(compiler "${folder}/falx-c++")
        add_dependencies(${sycl_TARGET} falx-c++)
    else()
        find_program(FALX_CXX falx-c++ HINTS "${falx_BIN_DIR}" DOC "For add_sycl_to_target")
        if(NOT FALX_CXX)
            message(FATAL_ERROR "add_sycl_to_target needs falx-c++; install falx's archive, its wheel "
                                "falx-compiler or its package falx-c++, or give -DFALX_CXX=PATH")
        endif()
        set(compiler "${FALX_CXX}")
    endif()

    get_target_property(is_launched ${sycl_TARGET} FALX_SYCL_LAUNCHED)
    if(NOT is_launched)
        get_property(compiling TARGET ${sycl_TARGET} PROPERTY CXX_COMPILER_LAUNCHER)
        get_property(linking TARGET ${sycl_TARGET} PROPERTY CXX_LINKER_LAUNCHER)
        if(CMAKE_CROSSCOMPILING)
            list(APPEND targets "--target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
        endif()
        list(PREPEND compiling "${compiler}" "--in-place-of=${CMAKE_CXX_COMPILER}" ${targets})
        list(PREPEND linking "${compiler}" --link-with)
        # One compiler cannot read the other's precompiled headers.
        set_target_properties(${sycl_TARGET} PROPERTIES
            CXX_COMPILER_LAUNCHER "${compiling}" CXX_LINKER_LAUNCHER "${linking}"
            DISABLE_PRECOMPILE_HEADERS ON CXX_SCAN_FOR_MODULES OFF FALX_SYCL_LAUNCHED ON)
    endif()

    set(sources "")
    if(sycl_SOURCES)
        foreach(source IN LISTS sycl_SOURCES)
            get_filename_component(source "${source}" ABSOLUTE)
            list(APPEND sources "${source}")
        endforeach()
        # A source may belong to other targets too.
        set_property(SOURCE ${sources} TARGET_DIRECTORY ${sycl_TARGET} APPEND PROPERTY COMPILE_DEFINITIONS
                     $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${sycl_TARGET}>:FALX_SYCL_SOURCE>)
    else()
        target_compile_definitions(${sycl_TARGET} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:FALX_SYCL_SOURCE>)
        get_target_property(sources ${sycl_TARGET} SOURCES)
        list(FILTER sources EXCLUDE REGEX "\\$<")
    endif()
    # A compiler that is built with the project may change.
    if(TARGET falx-c++ AND sources)
        set_property(SOURCE ${sources} TARGET_DIRECTORY ${sycl_TARGET} APPEND PROPERTY OBJECT_DEPENDS
                     "${compiler}" "${folder}/falx-cc")
    endif()
endfunction()
