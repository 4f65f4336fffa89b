# The stand-in drivers. Each has a folder under stand-in/, for the library path or the loader.
find_path(FALX_OPENCL_INCLUDE CL/cl_icd.h REQUIRED)
find_path(FALX_LEVEL_ZERO_INCLUDE level_zero/ze_ddi.h REQUIRED)
find_path(FALX_HIP_INCLUDE hip/hiprtc.h REQUIRED PATHS /opt/rocm/include)

file(GLOB sources CONFIGURE_DEPENDS common/*.c)
add_library(stand_in_common OBJECT ${sources})
target_include_directories(stand_in_common PUBLIC common ../support)
target_link_libraries(stand_in_common PUBLIC falx_base)
set_target_properties(stand_in_common PROPERTIES POSITION_INDEPENDENT_CODE ON)

function(stand_in name library version)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    add_library(stand_in_${name} SHARED ${sources})
    target_include_directories(stand_in_${name} SYSTEM PRIVATE ${ARGN})
    target_link_libraries(stand_in_${name} PRIVATE stand_in_common falx_base)
    # A loader has functions of the same names.
    target_link_options(stand_in_${name} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic
                        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/common/exports.map)
    set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${library} SOVERSION ${version}
                                                      LIBRARY_OUTPUT_DIRECTORY "${stand_ins}/${name}")
endfunction()

stand_in(cuda cuda 1)
stand_in(opencl stand_in_opencl 1 "${FALX_OPENCL_INCLUDE}")
stand_in(level_zero stand_in_ze 1 "${FALX_LEVEL_ZERO_INCLUDE}")
stand_in(hip amdhip64 7 "${FALX_HIP_INCLUDE}")
target_compile_definitions(stand_in_hip PRIVATE STAND_IN_CLANG="${FALX_CLANG}")

file(WRITE "${stand_ins}/opencl/stand-in.icd" "${stand_ins}/opencl/libstand_in_opencl.so.1\n")
file(MAKE_DIRECTORY "${stand_ins}/level_zero")
file(CREATE_LINK libstand_in_ze.so.1 "${stand_ins}/level_zero/libze_loader.so.1" SYMBOLIC)
