# megatex_add_shader(target name source [compiler flags...])
#
# Compiles a shader that may include "megatex/all.glsl" and its kin. The target can then include
# "<name>.spv.h", which defines `const uint32_t <name>[]`.
function(megatex_add_shader target name source)
  find_program(MEGATEX_GLSLANG NAMES glslangValidator glslang REQUIRED)
  get_target_property(includes megatex::layout MEGATEX_SHADER_DIR)
  get_filename_component(source ${source} ABSOLUTE)
  get_filename_component(source_dir ${source} DIRECTORY)
  file(GLOB depends ${includes}/megatex/*.glsl ${source_dir}/*.glsl)
  set(dir ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
  file(MAKE_DIRECTORY ${dir})
  add_custom_command(OUTPUT ${dir}/${name}.spv.h
    COMMAND ${MEGATEX_GLSLANG} --quiet --target-env vulkan1.2 -I${includes} ${ARGN} --vn ${name}
      -o ${dir}/${name}.spv.h ${source}
    DEPENDS ${source} ${depends} VERBATIM)
  target_sources(${target} PRIVATE ${dir}/${name}.spv.h)
  target_include_directories(${target} SYSTEM PRIVATE ${dir})
endfunction()
