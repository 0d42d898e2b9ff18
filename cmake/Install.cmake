include(CMakePackageConfigHelpers)

# Libraries from a conda environment or a cluster's modules must still be found once the binary is installed.
set_target_properties(ascendtool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ascendtool)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC)

if(ASCENDTOOL_STATIC)
  install(DIRECTORY ${static_root}/licences TYPE DOC)
  return()
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ascendtool)
install(TARGETS ascendtool_core EXPORT ascendtoolTargets)
install(DIRECTORY include/ascendtool TYPE INCLUDE)
install(EXPORT ascendtoolTargets NAMESPACE ascendtool:: DESTINATION ${package_dir})

write_basic_package_version_file(ascendtoolConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/ascendtoolConfig.cmake.in ascendtoolConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ascendtoolConfig.cmake ${PROJECT_BINARY_DIR}/ascendtoolConfigVersion.cmake
        DESTINATION ${package_dir})
