include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/falx")
install(TARGETS falx falx_static EXPORT falx)
install(DIRECTORY include/falx TYPE INCLUDE)
if(TARGET falx-cc)
    install(TARGETS falx-cc)
endif()
if(TARGET falx_cli)
    set_target_properties(falx_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${libdir_from_bindir}")
    install(TARGETS falx_cli)
endif()
install(FILES LICENSE TYPE DOC)

install(EXPORT falx NAMESPACE falx:: FILE falxConfig.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(falxConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/falxConfigVersion.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH includedir_from_libdir "${CMAKE_INSTALL_FULL_LIBDIR}"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/falx.pc.in falx.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/falx.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
