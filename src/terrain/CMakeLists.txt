megatex_module(terrain PUBLIC megatex::vulkan PRIVATE PkgConfig::MEGATEX_PIXELS
  SOURCES block.cpp error_tree.cpp frame_block.cpp heightfield.cpp patches.cpp ray_cast.cpp shadows.cpp
    summarise.cpp survey.cpp terrain.cpp terrain_view.cpp textures.cpp)
megatex_compile_apart(summarise.cpp)
target_compile_definitions(megatex_terrain PRIVATE $<TARGET_PROPERTY:megatex_pixels,COMPILE_DEFINITIONS>)
megatex_add_shader(megatex_terrain terrain_ground shaders/ground.vert)
megatex_add_shader(megatex_terrain terrain_patches shaders/patches.comp)
megatex_add_shader(megatex_terrain terrain_light shaders/light.comp)
megatex_add_shader(megatex_terrain terrain_light_requests shaders/light.comp -DREQUEST_ONLY)
megatex_add_shader(megatex_terrain terrain_tinted shaders/color.comp)
megatex_add_shader(megatex_terrain terrain_draped shaders/color.comp -DIMAGERY)
megatex_add_shader(megatex_terrain terrain_draped_requests shaders/color.comp -DIMAGERY -DREQUEST_ONLY)
