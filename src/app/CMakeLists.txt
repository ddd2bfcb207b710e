find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ICU REQUIRED uc)
find_library(MEGATEX_CSV csv REQUIRED)

megatex_module(table INTERNAL PUBLIC megatex::files fmt::fmt PRIVATE ICU::uc ${MEGATEX_CSV}
  SOURCES ../table/column.cpp ../table/join.cpp ../table/text_table.cpp ../table/values.cpp)

megatex_module(isolation INTERNAL PUBLIC megatex::files
  SOURCES ../isolation/channel.cpp ../isolation/nursery.cpp ../isolation/remote_decoders.cpp ../isolation/verdicts.cpp
    ../isolation/watchdog.cpp ../isolation/worker.cpp ../isolation/workers.cpp)

megatex_module(app INTERNAL PUBLIC megatex::host megatex::isolation megatex::table
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
    $<TARGET_NAME_IF_EXISTS:megatex::film>
  SOURCES cache_command.cpp collection.cpp command_text.cpp console.cpp decoding.cpp entry.cpp index_command.cpp
    info_command.cpp inputs.cpp metadata.cpp options.cpp output_file.cpp picture_signature.cpp render_command.cpp scene.cpp
    session.cpp values.cpp)
target_compile_definitions(megatex_app PUBLIC MEGATEX_VERSION="${PROJECT_VERSION}"
  MEGATEX_ELEVATION=$<BOOL:${MEGATEX_ELEVATION}> MEGATEX_FILM=$<BOOL:${MEGATEX_FILM}> MEGATEX_WINDOW=$<BOOL:${MEGATEX_WINDOW}>)

# CLI11 takes long to optimise, and runs once.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -Og)

# The program's use of libvips, and what takes its place. clang-tidy needs a target for the unused one too.
function(add_app_part name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  megatex_configure(${name})
  target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:megatex_app,INTERFACE_COMPILE_DEFINITIONS>)
  target_link_libraries(${name} PRIVATE megatex::host megatex::table)
endfunction()
add_app_part(megatex_without_photo without_photo/labels.cpp without_photo/photo.cpp without_photo/picture_file.cpp)
if(MEGATEX_PHOTO)
  find_package(ZLIB REQUIRED)
  add_app_part(megatex_with_photo labels.cpp picture_file.cpp png_writer.cpp)
  target_link_libraries(megatex_with_photo PRIVATE PkgConfig::MEGATEX_PHOTO_LIBS ZLIB::ZLIB)
  target_sources(megatex_app PRIVATE $<TARGET_OBJECTS:megatex_with_photo>)
  target_link_libraries(megatex_app PUBLIC megatex::photo PRIVATE ZLIB::ZLIB)
else()
  target_sources(megatex_app PRIVATE $<TARGET_OBJECTS:megatex_without_photo>)
endif()

if(MEGATEX_WINDOW)
  megatex_pkg_config(MEGATEX_WINDOW_LIBS fontconfig glfw3 imgui)
  megatex_module(window INTERNAL PUBLIC megatex::host PkgConfig::MEGATEX_WINDOW_LIBS
    SOURCES ../window/camera.cpp ../window/fonts.cpp ../window/screen.cpp ../window/swapchain.cpp
      ../window/window.cpp)
  megatex_add_shader(megatex_window overlay_vertex ../window/shaders/overlay.vert)
  megatex_add_shader(megatex_window overlay_fragment ../window/shaders/overlay.frag)

  megatex_module(viewer INTERNAL PUBLIC megatex::app megatex::window PRIVATE PkgConfig::MEGATEX_STREAM
    SOURCES ../viewer/controls.cpp ../viewer/panel.cpp ../viewer/selection.cpp ../viewer/transition.cpp
      ../viewer/view_command.cpp ../viewer/workspace.cpp)
  megatex_add_shader(megatex_viewer transition_vertex ../viewer/shaders/transition.vert)
  megatex_add_shader(megatex_viewer transition_fragment ../viewer/shaders/transition.frag)
endif()

megatex_program(megatex main.cpp)
target_link_libraries(megatex PRIVATE megatex::app $<TARGET_NAME_IF_EXISTS:megatex::viewer>)
