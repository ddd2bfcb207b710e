// The command line, parsed.
#pragma once

#include <megatex/cache.hpp>
#include <megatex/elevation.hpp>
#include <megatex/film.hpp>
#include <megatex/pyramid.hpp>
#include <megatex/raster.hpp>
#include <megatex/resize.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace megatex::app {

enum class Command : std::uint8_t { view, render, index, info, terrain, listCache, clearCache };

enum class Layout : std::uint8_t { grid, rows, groups, histogram, scatter, barcode };
inline constexpr std::array layoutNames{"grid", "rows", "groups", "histogram", "scatter", "barcode"};

/// Which images to show, in what order and how.
struct Query {
    Layout layout = Layout::grid;
    std::uint32_t columns = 0;
    std::optional<double> gap;
    /// Each may end in ":desc".
    std::vector<std::string> sort;
    std::vector<std::string> filters;
    std::string search;
    std::string group;
    std::array<std::string, 2> xy{"x", "y"};
    bool snap = false;

    bool operator==(const Query&) const = default;
};

inline constexpr std::array rgbNames{"none", "terrain-rgb", "terrarium"};

struct TerrainOptions {
    ElevationConfig elevation;
    std::vector<std::string> imagery;
    std::vector<int> bands;
    /// All but its picture, eye, target and background.
    TerrainView view;
    /// In the files' own coordinates.
    std::optional<Vec3> eye;
    std::optional<Vec3> target;
    std::string heights;
};

struct Options {
    Command command = Command::view;
    std::vector<std::string> inputs;
    /// Paths on standard input and output end in NUL, not in a newline.
    bool nulSeparated = false;
    FrameSelection frames;
    std::string output;
    std::string stats;
    bool json = false;

    std::vector<std::string> metadata;
    std::string encoding = "UTF-8";
    Query query;
    /// Where the window's selection, or info's list, goes as CSV.
    std::string exportCsv;

    TerrainOptions terrain;

    std::optional<Size> size;
    std::optional<Window> region;
    std::optional<Pixel> background;

    std::uint64_t memory = 256U << 20U;
    /// Empty if there is no home folder to put it in.
    std::string cache;
    /// Where selections are kept; empty likewise.
    std::string state;
    std::uint64_t cacheLimit = Cache::defaultLimit;
    bool exact = false;

    /// Of the pages that indexing stores.
    PageFormat pageFormat() const { return exact ? PageFormat::rgba8 : PageFormat::bc7; }
};

/// Shell commands that draw what the options describe.
std::string renderCommand(const Options& options);
std::string terrainCommand(const Options& options);

/// Nothing if help or the version was printed. Throws UsageError.
std::optional<Options> parseOptions(int count, const char* const* arguments);

} // namespace megatex::app
