#pragma once

#include <megatex/pyramid.hpp>

#include <sstream>
#include <string>

namespace megatex {

inline std::ostream& operator<<(std::ostream& out, Size size) {
    return out << size.width << 'x' << size.height;
}

/// Builds a message without a formatting library, which the core modules do not link.
template <typename... Parts>
std::string text(const Parts&... parts) {
    std::ostringstream out;
    (out << ... << parts);
    return out.str();
}

inline std::uint64_t wholeMiB(std::uint64_t bytes) {
    return divideUp<std::uint64_t>(bytes, 1U << 20U);
}

} // namespace megatex
