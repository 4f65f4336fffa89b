find_package(Threads REQUIRED)

function(falx_objects name)
    list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    add_library(${name} OBJECT ${sources})
    target_include_directories(${name} PUBLIC . ../include)
    target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON)
endfunction()

# falx-cc shares the lower layers.
falx_objects(falx_base base image)
falx_objects(falx_runtime backend core)
target_compile_definitions(falx_runtime PRIVATE FX_BINDIR_FROM_LIBDIR="${bindir_from_libdir}")

set(objects $<TARGET_OBJECTS:falx_base> $<TARGET_OBJECTS:falx_runtime>)
add_library(falx SHARED ${objects})
add_library(falx_static STATIC ${objects})
add_library(falx::falx ALIAS falx)
add_library(falx::falx_static ALIAS falx_static)
foreach(library falx falx_static)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    # Both are part of libc from glibc 2.34 on.
    target_link_libraries(${library} PRIVATE -pthread ${CMAKE_DL_LIBS})
endforeach()
set_target_properties(falx_static PROPERTIES OUTPUT_NAME falx)
set_target_properties(falx PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# base/system/openmp.c says why it is initialised first.
target_link_options(falx PRIVATE LINKER:--as-needed LINKER:-z,initfirst
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The C++ layer is in every target's <falx/sycl.hpp>. Only this one adds <sycl/sycl.hpp>.
add_library(falx_sycl INTERFACE)
add_library(falx::sycl ALIAS falx_sycl)
set_target_properties(falx_sycl PROPERTIES EXPORT_NAME sycl)
target_include_directories(falx_sycl INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/falx/opt-in>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/falx/opt-in>)
target_compile_features(falx_sycl INTERFACE cxx_std_17)
target_link_libraries(falx_sycl INTERFACE falx)
