# Each component is a package of its own in packages.cmake.
include(CMakePackageConfigHelpers)

install(TARGETS falx falx_static falx_sycl EXPORT falx
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development)
install(FILES LICENSE TYPE DOC COMPONENT runtime)
install(DIRECTORY include/falx TYPE INCLUDE COMPONENT development)
install(FILES README.md CONTRIBUTING.md TYPE DOC COMPONENT development)
install(DIRECTORY docs TYPE DOC COMPONENT development)

function(falx_install_command target name component)
    install(TARGETS ${target} COMPONENT ${component})
    install(FILES man/${name}.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT ${component})
    install(FILES completions/falx.bash RENAME ${name} COMPONENT ${component}
            DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endfunction()
if(TARGET falx-c++)
    falx_install_command(falx-cc falx-cc compiler)
    install(DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/falx" TYPE LIB COMPONENT compiler)
    falx_install_command(falx-c++ falx-c++ sycl)
endif()
if(TARGET falx_cli)
    # The archive has Jansson in the second folder.
    set_target_properties(falx_cli PROPERTIES INSTALL_RPATH
                          "$ORIGIN/${libdir_from_bindir};$ORIGIN/${libdir_from_bindir}/falx")
    falx_install_command(falx_cli falx command)
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/falx")
install(EXPORT falx NAMESPACE falx:: FILE falxTargets.cmake DESTINATION "${package_dir}"
        COMPONENT development)
configure_file(cmake/falxConfig.cmake.in package/falxConfig.cmake @ONLY)
write_basic_package_version_file(package/falxConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/falxConfig.cmake" cmake/falxKernels.cmake
              cmake/falxSycl.cmake "${PROJECT_BINARY_DIR}/package/falxConfigVersion.cmake"
        DESTINATION "${package_dir}" COMPONENT development)

file(RELATIVE_PATH includedir_from_libdir "${CMAKE_INSTALL_FULL_LIBDIR}"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(name falx falx-sycl)
    configure_file(cmake/${name}.pc.in package/${name}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/package/${name}.pc"
            DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT development)
endforeach()
