add_executable(megatex-samples samples.cpp)
megatex_configure(megatex-samples)
target_link_libraries(megatex-samples PRIVATE megatex::stream)

if(MEGATEX_DEVELOP)
  add_subdirectory(sphere)
  megatex_configure(megatex-sphere)
endif()
