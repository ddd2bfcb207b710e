# Warnings, sanitizers and include paths for one of the project's own targets.
function(megatex_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Vulkan's structs are meant to be filled in part, and the rest left zero.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${MEGATEX_WERROR}>:-Werror>)
  # Clang reports libstdc++ 12's calls to its own deprecated functions.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-error=deprecated-declarations>)
  if(TARGET megatex_headers)
    megatex_use_headers(${target} megatex_headers)
  endif()
endfunction()

# megatex_precompile(name headers...) makes a target that precompiles them, for megatex_use_headers.
function(megatex_precompile name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_compile_features(${name} PRIVATE cxx_std_20)
  # GCC only takes a header that was compiled with the same of these.
  target_compile_options(${name} PUBLIC -fPIC -pthread)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

function(megatex_use_headers target headers)
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${headers})
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${headers},INTERFACE_COMPILE_OPTIONS> -Wno-error=invalid-pch)
endfunction()

# megatex_pkg_config(NAME modules...) makes the target PkgConfig::NAME, in a way that the installed package can repeat.
function(megatex_pkg_config name)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${ARGN})
  set_target_properties(PkgConfig::${name} PROPERTIES MEGATEX_PKG_CONFIG "${ARGN}")
endfunction()

# An option for a source that needs these pkg-config modules; if it is on, they are PkgConfig::NAME_LIBS. Inside another
# project it is on where they are found, since only what is linked gets compiled.
function(megatex_source_option name description)
  set(found ON)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED ${name})
    pkg_check_modules(${name}_PROBE QUIET ${ARGN})
    if(NOT ${name}_PROBE_FOUND)
      set(found OFF)
    endif()
  endif()
  option(${name} "${description}" ${found})
  if(${name})
    megatex_pkg_config(${name}_LIBS ${ARGN})
  endif()
endfunction()

# megatex_module(name [INTERNAL] SOURCES ... [PUBLIC libraries] [PRIVATE libraries]) makes the target megatex::name.
#
# Unless INTERNAL, it is installed as a component of the package. Its libraries must then be other such modules,
# targets of megatex_pkg_config, or targets X::Y that find_package(X) makes.
function(megatex_module name)
  cmake_parse_arguments(arg "INTERNAL" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(megatex_${name} STATIC ${arg_SOURCES})
  add_library(megatex::${name} ALIAS megatex_${name})
  set_target_properties(megatex_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  megatex_configure(megatex_${name})
  target_link_libraries(megatex_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(NOT arg_INTERNAL)
    set_property(GLOBAL APPEND PROPERTY MEGATEX_MODULES ${name})
  endif()
  if(NOT MEGATEX_INSTALL)
    set_target_properties(megatex_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# megatex_program(name sources...) makes an executable that is installed.
function(megatex_program name)
  add_executable(${name} ${ARGN})
  megatex_configure(${name})
  set_property(GLOBAL APPEND PROPERTY MEGATEX_PROGRAMS ${name})
endfunction()
