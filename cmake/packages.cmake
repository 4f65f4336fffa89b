# `cpack` makes five .deb files. A GPU host needs only the first, and none of LLVM.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The falx project" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

macro(falx_package component name section depends description)
    set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
    set(CPACK_DEBIAN_${component}_PACKAGE_SECTION ${section})
    set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "${depends}")
    set(CPACK_DEBIAN_${component}_DESCRIPTION "${description}")
endmacro()
set(runtime "libfalx0 (= ${PROJECT_VERSION})")
falx_package(RUNTIME libfalx0 libs "" "The library. It loads bundles and opens the GPU drivers that it finds.")
falx_package(DEVELOPMENT libfalx-dev libdevel "${runtime}"
             "The headers, the static library, the manual, and files for CMake and pkg-config.")
falx_package(COMMAND falx utils "${runtime}"
             "The falx command, which lists and tests devices, runs kernels and reads traces.")
# dpkg-shlibdeps misses LLVM when it reaches it through the link that llvm-22-dev owns.
falx_package(COMPILER falx-cc devel "clang-22, lld-22, libllvm22"
             "The compiler for OpenCL C, which the library runs to build kernels from source.")
falx_package(SYCL falx-c++ devel
             "falx-cc (= ${PROJECT_VERSION}), libfalx-dev (= ${PROJECT_VERSION}), clang-22"
             "The compiler for SYCL programs, which takes the place of icpx -fsycl in a build.")
set(CPACK_DEBIAN_SYCL_PACKAGE_RECOMMENDS libomp-22-dev)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "falx-cc, libhwloc15, ocl-icd-libopencl1")
set(CPACK_DEBIAN_COMMAND_PACKAGE_SUGGESTS falx-cc)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS "falx-cc, falx-c++")

include(CPack)
