// The command line, parsed.
#pragma once

#include <megatex/cache.hpp>
#include <megatex/raster.hpp>
#include <megatex/resize.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace megatex::app {

enum class Command : std::uint8_t { view, render, index, info, listCache, clearCache, terrain };

struct Options {
    Command command = Command::view;
    std::vector<std::string> inputs;
    /// Paths on standard input and output end in NUL, not in a newline.
    bool nulSeparated = false;
    std::string output;
    std::string stats;
    bool json = false;

    std::optional<Size> size;
    std::uint32_t columns = 0;
    std::optional<double> gap;
    std::optional<Window> region;
    std::optional<Pixel> background;

    std::uint64_t memory = 256U << 20U;
    /// Empty if there is no home folder to put it in.
    std::string cache;
    std::uint64_t cacheLimit = Cache::defaultLimit;
    bool exact = false;
};

/// Nothing if help or the version was printed. Throws UsageError.
std::optional<Options> parseOptions(int count, const char* const* arguments);

} // namespace megatex::app
