#pragma once

#include <megatex/height_source.hpp>

#include <memory>

namespace megatex::bench {

/// Mountains of any size: an SRTM tile mirrored again and again on a slow swell, if `folder` has one, and
/// otherwise ridged noise at 30 m.
std::shared_ptr<HeightSource> mountains(const std::string& folder, Size size);

/// A square of them as raw floats, with the ENVI header by which GDAL reads them.
void writeMountains(const std::string& folder, const std::string& path, int side);

} // namespace megatex::bench
