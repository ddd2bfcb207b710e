#pragma once

#include <cstdint>

namespace megatex {

/// What a renderer records. `requests` writes the same feedback as `picture` in less time, and no pixels.
enum class Pass : std::uint8_t { picture, requests };

} // namespace megatex
