# Installs the modules, their headers and GLSL, and the files that find_package(megatex) reads.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/megatex)
get_property(modules GLOBAL PROPERTY MEGATEX_MODULES)

# An export for each module, so that a host imports, and needs the libraries of, only those that it asks for.
set(needs "")
foreach(module IN LISTS modules)
  install(TARGETS megatex_${module} EXPORT megatex-${module} COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT megatex-${module} NAMESPACE megatex:: FILE ${module}.cmake DESTINATION ${config_dir}/${module}
    COMPONENT development)
  get_property(links TARGET megatex_${module} PROPERTY LINK_LIBRARIES)
  list(FILTER links INCLUDE REGEX "^[A-Za-z0-9_]+::")
  set(links_${module} ${links})
  string(APPEND needs "  set(links_${module} \"${links}\")\n")
  list(FILTER links INCLUDE REGEX "^PkgConfig::")
  foreach(target IN LISTS links)
    get_target_property(specs ${target} MEGATEX_PKG_CONFIG)
    if(NOT specs)
      message(FATAL_ERROR "megatex::${module} links ${target}; make that with megatex_pkg_config")
    endif()
    string(REPLACE "PkgConfig::" "" name ${target})
    string(APPEND needs "  set(specs_${name} \"${specs}\")\n")
  endforeach()
endforeach()

configure_package_config_file(megatexConfig.cmake.in megatexConfig.cmake INSTALL_DESTINATION ${config_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(megatexConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/megatexConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/megatexConfigVersion.cmake
  ${PROJECT_SOURCE_DIR}/cmake/MegatexShaders.cmake DESTINATION ${config_dir} COMPONENT development)

# The GLSL goes beside the headers, which include some of it, so that one include path serves both compilers.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_SOURCE_DIR}/shaders/ TYPE INCLUDE COMPONENT development)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libmegatex-dev
  COMPONENT development)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libmegatex-dev
  RENAME copyright COMPONENT development)
