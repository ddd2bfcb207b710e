find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

function(configure_test_code target)
  megatex_configure(${target})
  # Compiling tests takes longer than running them.
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_library(test_support STATIC support/basics.cpp)
megatex_configure(test_support)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC MEGATEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC megatex::files GTest::gtest_main nlohmann_json::nlohmann_json)

add_library(test_gpu STATIC support/gpu.cpp)
configure_test_code(test_gpu)
target_link_libraries(test_gpu PUBLIC test_support megatex::host)

add_library(test_files STATIC support/files.cpp)
configure_test_code(test_files)
target_link_libraries(test_files PUBLIC test_support)
target_compile_definitions(test_files PUBLIC MEGATEX_PROGRAM="$<TARGET_FILE:megatex>")
add_dependencies(test_files megatex megatex-terrain)

add_custom_target(tests)

# One process for each suite, since starting a device or libvips takes longer than most tests.
function(megatex_tests label)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${label}_tests ${arg_SOURCES})
  configure_test_code(${label}_tests)
  target_link_libraries(${label}_tests PRIVATE test_support ${arg_LIBRARIES})
  add_dependencies(tests ${label}_tests)
  add_test(NAME ${label} COMMAND ${label}_tests --gtest_brief=1)
  set_tests_properties(${label} PROPERTIES LABELS ${label} TIMEOUT 900
    ENVIRONMENT "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0")
endfunction()

megatex_tests(core LIBRARIES megatex::glsl megatex::residency
  SOURCES glsl_test.cpp layout_test.cpp residency_test.cpp support/simulator.cpp)
megatex_tests(stream SOURCES cache_test.cpp loader_test.cpp pixels_test.cpp raster_source_test.cpp)
megatex_tests(gpu LIBRARIES test_gpu
  SOURCES mega_texture_test.cpp shader_test.cpp terrain_atlas_test.cpp wall_test.cpp)

pkg_check_modules(MEGATEX_TEST_LIBS REQUIRED IMPORTED_TARGET lcms2 libheif libjpeg zlib)
megatex_tests(program LIBRARIES test_files megatex::photo megatex::film fmt::fmt PkgConfig::MEGATEX_TEST_LIBS
  SOURCES film_test.cpp photo_test.cpp program_test.cpp)
target_compile_definitions(program_tests PRIVATE MEGATEX_SPHERE="$<TARGET_FILE:megatex-sphere>")
add_dependencies(program_tests megatex-sphere)

megatex_tests(viewer LIBRARIES test_files megatex::table megatex::wall
  SOURCES arrangement_test.cpp metadata_test.cpp table_test.cpp window_test.cpp)

megatex_tests(terrain LIBRARIES test_files test_gpu megatex::elevation fmt::fmt
  SOURCES elevation_test.cpp heightfield_test.cpp terrain_command_test.cpp terrain_test.cpp)

add_library(faulty_driver SHARED support/faulty_driver.cpp)
megatex_configure(faulty_driver)
target_include_directories(faulty_driver PRIVATE .)
target_link_libraries(faulty_driver PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
set(manifest ${CMAKE_CURRENT_BINARY_DIR}/faulty_driver.json)
file(GENERATE OUTPUT ${manifest} CONTENT
  [[{"file_format_version": "1.0.0", "ICD": {"library_path": "$<TARGET_FILE:faulty_driver>", "api_version": "1.2.0"}}]])
set(on_faulty_driver VK_ICD_FILENAMES=${manifest} VK_DRIVER_FILES=${manifest})

megatex_tests(fault LIBRARIES faulty_driver test_files test_gpu
  SOURCES fault_test.cpp program_fault_test.cpp soak_test.cpp)
set_property(TEST fault APPEND PROPERTY ENVIRONMENT ${on_faulty_driver})

# Whatever these suites do must be within the least limits that Vulkan guarantees.
set_property(TEST gpu terrain viewer APPEND PROPERTY ENVIRONMENT ${on_faulty_driver} MEGATEX_LEAST_DEVICE=1)
add_dependencies(test_support faulty_driver)

# Sanitizers add nothing to these.
if(MEGATEX_INSTALL AND NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  add_subdirectory(manual)
  foreach(way installed debian fetched minimal)
    add_test(NAME package-${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${way} ${PROJECT_BINARY_DIR})
    set_tests_properties(package-${way} PROPERTIES LABELS package TIMEOUT 900)
  endforeach()
endif()

# It is preloaded into programs that have no sanitizer, such as env.
add_library(faulty_reads MODULE support/faulty_reads.cpp)
megatex_configure(faulty_reads)
target_compile_options(faulty_reads PRIVATE -fno-sanitize=all)
target_link_options(faulty_reads PRIVATE -fno-sanitize=all)
target_include_directories(faulty_reads SYSTEM PRIVATE ${MEGATEX_FILM_LIBS_INCLUDE_DIRS})
set_target_properties(faulty_reads PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:megatex>)
target_sources(program_tests PRIVATE isolation_test.cpp samples_test.cpp)
add_dependencies(program_tests faulty_reads)
add_dependencies(viewer_tests faulty_reads)

if(MEGATEX_LIBFUZZER)
  add_executable(megatex-fuzz fuzz.cpp support/files.cpp)
  megatex_configure(megatex-fuzz)
  target_compile_definitions(megatex-fuzz PRIVATE MEGATEX_LIBFUZZER MEGATEX_PROGRAM="")
  target_link_libraries(megatex-fuzz PRIVATE -fsanitize=fuzzer test_support megatex::app megatex::film)
else()
  # Not with the photo tests: it forks, which must come before libvips starts threads.
  megatex_tests(fuzz LIBRARIES test_files megatex::app megatex::film SOURCES fuzz.cpp)
endif()
