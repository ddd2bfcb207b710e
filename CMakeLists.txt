cmake_minimum_required(VERSION 3.25)
project(megatex VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Millions of images from one fixed budget of GPU memory")

find_package(PkgConfig REQUIRED)
include(cmake/Helpers.cmake)

megatex_source_option(MEGATEX_PHOTO "Build the photo source (libvips, LibRaw)"
  vips libraw_r libheif libjxl libtiff-4>=4.5 libwebp libwebpdemux)
megatex_source_option(MEGATEX_FILM "Build the film source (FFmpeg)" libavformat libavcodec libavutil libswscale)
megatex_source_option(MEGATEX_ELEVATION "Build the elevation source (GDAL)" gdal)
option(MEGATEX_PROGRAM "Build the megatex program" ${PROJECT_IS_TOP_LEVEL})
option(MEGATEX_WINDOW "Give the program a window (GLFW)" ON)
option(MEGATEX_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(MEGATEX_DEVELOP "Build the tests, benchmarks and examples" OFF)
option(MEGATEX_WERROR "Treat warnings as errors" OFF)

if(MEGATEX_DEVELOP AND NOT (MEGATEX_PROGRAM AND MEGATEX_PHOTO AND MEGATEX_FILM AND MEGATEX_ELEVATION AND MEGATEX_WINDOW))
  message(FATAL_ERROR "The tests cover every part: turn the other options on, or MEGATEX_DEVELOP off")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

include(cmake/MegatexShaders.cmake)

find_package(Threads REQUIRED)
find_package(Vulkan 1.2 REQUIRED)
megatex_pkg_config(MEGATEX_PIXELS libhwy libjpeg lcms2 libexif)
megatex_pkg_config(MEGATEX_STREAM sqlite3 libzstd libxxhash)

add_subdirectory(src)
if(MEGATEX_PROGRAM)
  add_subdirectory(examples)
endif()
if(MEGATEX_INSTALL)
  add_subdirectory(packaging)
endif()
if(MEGATEX_DEVELOP)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
