# What every target of the project is built with.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
endif()

# A client that names no build type still gets a fast runtime.
add_compile_options($<$<CONFIG:>:-O2>)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
                    -Wno-missing-field-initializers "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
# The library never aborts, so only Debug and sanitised builds have assertions.
add_compile_options($<IF:$<CONFIG:Debug>,-UNDEBUG,-DNDEBUG>)
if(FALX_WERROR)
    add_compile_options(-Werror)
endif()
if(FALX_SANITIZE)
    add_compile_options(-fsanitize=${FALX_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -UNDEBUG)
    add_link_options(-fsanitize=${FALX_SANITIZE})
    # This check goes by the names of types, and falx has its own for the vendors' handles.
    add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)
endif()

# The build tree is laid out like an installation, so the library finds falx-cc in both. All paths
# between the parts are relative, so either tree can be moved.
file(RELATIVE_PATH bindir_from_libdir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
file(RELATIVE_PATH libdir_from_bindir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH includedir_from_bindir "${CMAKE_INSTALL_FULL_BINDIR}"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
cmake_path(SET CMAKE_LIBRARY_OUTPUT_DIRECTORY NORMALIZE
           "${PROJECT_BINARY_DIR}/bin/${libdir_from_bindir}")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# falx-cc's target that runs on every processor of the architecture.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    set(any_cpu aarch64)
else()
    set(any_cpu x86-64)
endif()

# For a part whose dependency is missing: an error if `option` is ON, and a note if it is AUTO.
function(falx_skip_part option reason)
    if(${option} STREQUAL "AUTO")
        message(STATUS "falx: a part is not built, as ${reason}")
    else()
        message(FATAL_ERROR "${option} is on, but ${reason}")
    endif()
endfunction()
