#pragma once

#include <megatex/arrangement.hpp>

namespace megatex {

/// Scales and centres frames so that they fill the box as far as their shape allows.
Frames fitted(Frames frames, Box box);

} // namespace megatex
