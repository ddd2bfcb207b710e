// The values that options take. Each throws std::invalid_argument with the form that it expects.
#pragma once

#include <megatex/raster.hpp>
#include <megatex/resize.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace megatex::app {

/// Exactly `count` finite numbers with commas between them. `form` is shown in the error.
std::vector<double> parseNumbers(std::string_view text, std::size_t count, const char* form);
Size parseSize(std::string_view text);
Window parseRegion(std::string_view text);
Pixel parseColor(std::string_view text);
/// K, M, G and T count in 1024s.
std::uint64_t parseBytes(std::string_view text);

} // namespace megatex::app
