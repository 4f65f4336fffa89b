if(NOT FALX_BUILD_COMPILER OR NOT TARGET falx-cc)
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(shared errors.c installation.c memory.c output.c words.c)
list(TRANSFORM shared PREPEND ../falx-cc/support/)
add_executable(falx-c++ ${sources} ${shared})
target_include_directories(falx-c++ PRIVATE . ../falx-cc)
target_compile_definitions(falx-c++ PRIVATE CC_LIBDIR_FROM_BINDIR="${libdir_from_bindir}"
                           CXX_INCLUDEDIR_FROM_BINDIR="${includedir_from_bindir}")
target_link_libraries(falx-c++ PRIVATE falx_base)
add_dependencies(falx-c++ falx falx-cc)

# It finds the headers in the build tree as it does in an installation.
cmake_path(SET includedir NORMALIZE "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${includedir_from_bindir}")
if(NOT EXISTS "${includedir}/falx")
    file(MAKE_DIRECTORY "${includedir}")
    file(REAL_PATH "${includedir}" includedir)
    file(REAL_PATH "${PROJECT_SOURCE_DIR}/include/falx" headers)
    file(RELATIVE_PATH headers "${includedir}" "${headers}")
    file(CREATE_LINK "${headers}" "${includedir}/falx" SYMBOLIC)
endif()
