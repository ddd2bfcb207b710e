# Each module depends only on those above it.

set(shader_dir ${PROJECT_SOURCE_DIR}/shaders)
megatex_module(layout SOURCES layout/budget.cpp layout/layout.cpp layout/terrain_atlas.cpp)
target_include_directories(megatex_layout PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${shader_dir}>)
set_target_properties(megatex_layout PROPERTIES MEGATEX_SHADER_DIR ${shader_dir})

set(glsl_text "")
foreach(name constants declarations entries pyramid filters requests derivatives)
  file(READ ${shader_dir}/megatex/${name}.glsl text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shader_dir}/megatex/${name}.glsl)
  string(APPEND glsl_text "constexpr const char* ${name}Glsl = R\"glsl(${text})glsl\";\n")
endforeach()
file(CONFIGURE OUTPUT glsl/glsl_text.inc CONTENT "@glsl_text@" @ONLY)
megatex_module(glsl SOURCES glsl/slots.cpp PUBLIC megatex::layout)
target_include_directories(megatex_glsl SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/glsl)

megatex_module(residency PUBLIC megatex::layout
  SOURCES residency/image_table.cpp residency/page_policy.cpp residency/residency.cpp residency/sharing.cpp
    residency/slots.cpp residency/tile_policy.cpp residency/tile_table.cpp)

megatex_module(pixels PUBLIC megatex::layout PRIVATE PkgConfig::MEGATEX_PIXELS
  SOURCES pixels/bc7_block.cpp pixels/color_profile.cpp pixels/color_space.cpp pixels/decoder.cpp pixels/encode.cpp
    pixels/jpeg_decoder.cpp pixels/jpeg_encoder.cpp pixels/raster.cpp pixels/resize.cpp pixels/row_kernels.cpp)
megatex_compile_apart(pixels/encode.cpp pixels/row_kernels.cpp)
# SSSE3 would be one more copy of every loop for hardly any processor; SVE vectors cannot be struct members.
target_compile_definitions(megatex_pixels PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

megatex_module(stream PUBLIC megatex::pixels Threads::Threads PRIVATE PkgConfig::MEGATEX_STREAM
  SOURCES stream/cache.cpp stream/cache_file.cpp stream/catalogue.cpp stream/cell_store.cpp stream/chunk.cpp
    stream/database.cpp stream/loader.cpp stream/mip_store.cpp stream/page_source.cpp stream/parallel.cpp
    stream/raster_source.cpp stream/store_shelf.cpp)

megatex_module(vulkan PUBLIC megatex::glsl megatex::residency megatex::stream Vulkan::Headers
  SOURCES vulkan/atlas.cpp vulkan/engine.cpp vulkan/feedback.cpp vulkan/gpu.cpp vulkan/gpu_raster.cpp
    vulkan/mega_texture.cpp vulkan/tables.cpp)
megatex_add_shader(megatex_vulkan upload_blocks vulkan/shaders/upload.comp -DBLOCKS)
megatex_add_shader(megatex_vulkan upload_texels vulkan/shaders/upload.comp)
megatex_add_shader(megatex_vulkan write_tables vulkan/shaders/tables.comp)
megatex_add_shader(megatex_vulkan compact_feedback vulkan/shaders/compact.comp)

megatex_module(files PUBLIC megatex::stream PRIVATE PkgConfig::MEGATEX_STREAM
  SOURCES files/file_format.cpp files/file_list.cpp files/file_source.cpp files/names.cpp)

if(MEGATEX_PHOTO)
  megatex_module(photo PUBLIC megatex::files PRIVATE PkgConfig::MEGATEX_PHOTO_LIBS
    SOURCES photo/bmp_decoder.cpp photo/cut_off_webp.cpp photo/format_details.cpp photo/photo.cpp photo/raw_decoder.cpp
      photo/vips_decoder.cpp photo/vips_picture.cpp)
endif()

if(MEGATEX_FILM)
  megatex_module(film PUBLIC megatex::files PRIVATE PkgConfig::MEGATEX_FILM_LIBS
    SOURCES film/film.cpp film/frame_decoder.cpp film/frame_index.cpp film/frame_reader.cpp film/stream.cpp)
endif()

megatex_module(wall PUBLIC megatex::vulkan SOURCES wall/arrangement.cpp wall/layouts.cpp wall/scatter.cpp wall/wall.cpp)
foreach(kind grid frames)
  megatex_add_shader(megatex_wall wall_${kind} wall/shaders/${kind}.comp)
  megatex_add_shader(megatex_wall wall_${kind}_requests wall/shaders/${kind}.comp -DREQUEST_ONLY)
endforeach()
megatex_add_shader(megatex_wall wall_grid_steady wall/shaders/grid.comp -DSTEADY)
megatex_add_shader(megatex_wall wall_blocks wall/shaders/blocks.comp)

add_subdirectory(terrain)
if(MEGATEX_ELEVATION)
  add_subdirectory(elevation)
endif()

if(MEGATEX_PROGRAM)
  megatex_module(host INTERNAL PUBLIC megatex::terrain megatex::wall Vulkan::Vulkan
    SOURCES host/context.cpp host/frames.cpp host/indexer.cpp host/painter.cpp host/terrain_painter.cpp)
  add_subdirectory(app)
  if(MEGATEX_ELEVATION)
    add_subdirectory(flight)
  endif()
endif()
