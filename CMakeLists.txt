cmake_minimum_required(VERSION 3.25)
project(megatex VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Millions of images from one fixed budget of GPU memory")

option(MEGATEX_PHOTO "Build the photo source (libvips, LibRaw)" ON)
option(MEGATEX_PROGRAM "Build the megatex program" ${PROJECT_IS_TOP_LEVEL})
option(MEGATEX_WINDOW "Give the program a window (GLFW)" ON)
option(MEGATEX_DEVELOP "Build the tests, benchmarks and examples" OFF)
option(MEGATEX_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

include(cmake/Helpers.cmake)
include(cmake/MegatexShaders.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Vulkan 1.2 REQUIRED)
pkg_check_modules(MEGATEX_PIXELS REQUIRED IMPORTED_TARGET GLOBAL libhwy libjpeg lcms2 libexif)
pkg_check_modules(MEGATEX_STREAM REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libzstd libxxhash)

add_subdirectory(src)
if(MEGATEX_DEVELOP)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
