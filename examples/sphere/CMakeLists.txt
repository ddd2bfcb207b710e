add_executable(megatex-sphere sphere.cpp)
target_link_libraries(megatex-sphere PRIVATE megatex::vulkan megatex::photo Vulkan::Vulkan)
megatex_add_shader(megatex-sphere sphere_vertex sphere.vert)
megatex_add_shader(megatex-sphere sphere_fragment sphere.frag)
