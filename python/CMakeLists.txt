find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(falx_python MODULE ${sources})
target_include_directories(falx_python PRIVATE src)
target_compile_definitions(falx_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(falx_python PRIVATE falx::falx Python::Module Threads::Threads)
set_target_properties(falx_python PROPERTIES
    PREFIX "" OUTPUT_NAME _falx SUFFIX .abi3.so C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
    INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")

# The package's folder is laid out like an installation. A wheel holds no links.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS falx_python DESTINATION . ${in_wheel})
install(PROGRAMS $<TARGET_FILE:falx> DESTINATION "${CMAKE_INSTALL_LIBDIR}"
        RENAME $<TARGET_SONAME_FILE_NAME:falx> ${in_wheel})
if(TARGET falx_cli)
    install(TARGETS falx_cli ${in_wheel})
endif()
if(TARGET falx-c++)
    install(TARGETS falx-cc falx-c++ falx_static ${in_wheel})
    install(PROGRAMS $<TARGET_FILE:falx> DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME libfalx.so ${in_wheel})
    install(DIRECTORY ../include/falx TYPE INCLUDE ${in_wheel})
    # The lib folder of the environment, where conda has LLVM.
    set_property(TARGET falx-cc APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../../../..")
endif()
target_compile_definitions(falx_runtime PRIVATE FX_OTHER_BINDIR="../../falx_compiler/bin")
if(FALX_WHEEL_LICENCES)
    install(FILES ${FALX_WHEEL_LICENCES} DESTINATION licences ${in_wheel})
endif()
