# Warnings, sanitizers and include paths for one of the project's own targets.
function(megatex_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Vulkan's structs are meant to be filled in part, and the rest left zero.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${MEGATEX_WERROR}>:-Werror>)
endfunction()

# megatex_module(name SOURCES ... [PUBLIC libraries] [PRIVATE libraries]) makes the target megatex::name.
function(megatex_module name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(megatex_${name} STATIC ${arg_SOURCES})
  add_library(megatex::${name} ALIAS megatex_${name})
  set_target_properties(megatex_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  megatex_configure(megatex_${name})
  target_link_libraries(megatex_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
