if(NOT FALX_BUILD_CLI)
    return()
endif()

find_path(FALX_JANSSON_INCLUDE jansson.h)
find_library(FALX_JANSSON_LIBRARY jansson)
if(NOT (FALX_JANSSON_INCLUDE AND FALX_JANSSON_LIBRARY))
    falx_skip_part(FALX_BUILD_CLI "the falx command needs libjansson-dev")
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(falx_cli ${sources} ../../src/base/data/guess.c ../../src/base/support/switches.c)
target_include_directories(falx_cli PRIVATE . ../../src)
set_target_properties(falx_cli PROPERTIES OUTPUT_NAME falx)
target_include_directories(falx_cli SYSTEM PRIVATE "${FALX_JANSSON_INCLUDE}")
target_link_libraries(falx_cli PRIVATE falx::falx "${FALX_JANSSON_LIBRARY}" m)

set(builtin "${CMAKE_CURRENT_SOURCE_DIR}/survey/builtin.cl")
target_compile_definitions(falx_cli PRIVATE CLI_BUILTIN_SOURCE="${builtin}")
set_property(SOURCE survey/builtin.c APPEND PROPERTY OBJECT_DEPENDS "${builtin}")
if(TARGET falx-cc)
    set(FALX_BUILTIN_TARGETS
        ${any_cpu} ptx spirv opencl gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102
        gfx1151 gfx1200 gfx1201 CACHE STRING "Where `falx check` and `falx bench` need no compiler")
    list(JOIN FALX_BUILTIN_TARGETS "," targets)
    set(bundle "${CMAKE_CURRENT_BINARY_DIR}/builtin.falx")
    add_custom_command(OUTPUT "${bundle}" COMMAND falx-cc "${builtin}" --target ${targets} -o "${bundle}"
                       DEPENDS falx-cc "${builtin}" VERBATIM)
    target_compile_definitions(falx_cli PRIVATE CLI_BUILTIN_BUNDLE="${bundle}")
    set_property(SOURCE survey/builtin.c APPEND PROPERTY OBJECT_DEPENDS "${bundle}")
endif()
