#pragma once

#include <megatex/height_source.hpp>

#include <memory>

namespace megatex::bench {

/// Mountains of any size: an SRTM tile mirrored again and again on a slow swell, if `folder` has one, and
/// otherwise ridged noise at 30 m.
std::shared_ptr<HeightSource> mountains(const std::string& folder, Size size);

} // namespace megatex::bench
