# Warnings, sanitizers and include paths for one of the project's own targets.
function(megatex_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Vulkan's structs are meant to be filled in part, and the rest left zero.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${MEGATEX_WERROR}>:-Werror>)
  # Clang reports libstdc++ 12's calls to its own deprecated functions.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-error=deprecated-declarations>)
  if(CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    # GCC takes each included source for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# Keeps sources out of a unity build: Highway includes them again for each instruction set.
function(megatex_compile_apart)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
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
