# Run by CPack. Static libraries do not show what they need, so dpkg is asked who owns each pkg-config file.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(packages_DEPENDS pkg-config)
foreach(relation DEPENDS SUGGESTS)
  foreach(name IN LISTS CPACK_MEGATEX_${relation})
    execute_process(COMMAND ${CPACK_MEGATEX_PKG_CONFIG} --variable=pcfiledir ${name}
      OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
    execute_process(COMMAND dpkg-query --search ${folder}/${name}.pc OUTPUT_VARIABLE owner ERROR_QUIET)
    if(NOT owner MATCHES "^([^:]+):")
      message(FATAL_ERROR "${name} does not come from a Debian package; make only the archive, with cpack -G TGZ")
    endif()
    list(APPEND packages_${relation} ${CMAKE_MATCH_1})
  endforeach()
  list(REMOVE_DUPLICATES packages_${relation})
  list(JOIN packages_${relation} ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_${relation})
endforeach()
