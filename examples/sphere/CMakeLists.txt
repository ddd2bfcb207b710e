cmake_minimum_required(VERSION 3.25)
project(sphere CXX)

if(NOT TARGET megatex::vulkan)
  find_package(megatex REQUIRED COMPONENTS vulkan photo)
endif()
find_package(Vulkan REQUIRED)

add_executable(megatex-sphere sphere.cpp)
target_link_libraries(megatex-sphere PRIVATE megatex::vulkan megatex::photo Vulkan::Vulkan)
megatex_add_shader(megatex-sphere sphere_vertex sphere.vert)
megatex_add_shader(megatex-sphere sphere_fragment sphere.frag)
