find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(glfw3 REQUIRED)

megatex_module(app PUBLIC megatex::host megatex::photo fmt::fmt
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::MEGATEX_PHOTO_LIBS glfw
  SOURCES cache_command.cpp collection.cpp console.cpp index_command.cpp info_command.cpp options.cpp
    output_file.cpp picture_file.cpp render_command.cpp session.cpp values.cpp
    ../window/swapchain.cpp ../window/window.cpp ../window/camera.cpp view_command.cpp)
target_compile_definitions(megatex_app PRIVATE MEGATEX_VERSION="${PROJECT_VERSION}")

add_executable(megatex main.cpp)
megatex_configure(megatex)
target_link_libraries(megatex PRIVATE megatex::app)
