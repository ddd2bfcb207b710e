megatex_module(elevation PUBLIC megatex::files megatex::terrain
  PRIVATE PkgConfig::MEGATEX_ELEVATION_LIBS PkgConfig::MEGATEX_STREAM
  SOURCES elevation_source.cpp gdal.cpp geo_file.cpp height_file.cpp imagery.cpp mapping.cpp picture_layer.cpp)
