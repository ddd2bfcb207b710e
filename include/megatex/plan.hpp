// What the residency policy asks of its caller in one frame, as plain data.
#pragma once

#include <megatex/entry.hpp>
#include <megatex/pyramid.hpp>

#include <cstdint>
#include <vector>

namespace megatex {

/// Priorities run from 0, the most urgent, to this less one.
inline constexpr int priorityCount = 64;
/// Loads from this priority on are for images that nobody has asked for.
inline constexpr int backgroundPriority = priorityCount - 2;

/// How many of those loads count as one when a frame's work is limited.
inline constexpr int backgroundFactor = 16;

/// The pages of one image from `firstLevel` to `lastLevel`, or to its native level if that is lower.
struct PageLoad {
    std::uint32_t image = 0;
    /// Never 0. Pages that arrive with an outdated ticket are dropped.
    std::uint32_t ticket = 0;
    std::uint8_t firstLevel = 0;
    std::uint8_t lastLevel = 0;
    std::uint8_t priority = 0;
    /// Nothing of the image is on show.
    bool blank = false;
};

struct TileLoad {
    TileId tile;
    Size imageSize;
    std::uint32_t ticket = 0;
    std::uint8_t priority = 0;
};

struct Eviction {
    std::uint32_t image = 0;
    int pool = 0;
    SlotPosition position;
};

/// Where one mip of an accepted arrival goes.
struct Placement {
    int mip = 0;
    SlotPosition position;
};

struct Plan {
    /// Apply the cancellations before the loads: an image can be in both.
    std::vector<std::uint32_t> cancelledImages;
    std::vector<TileId> cancelledTiles;
    std::vector<PageLoad> pageLoads;
    std::vector<TileLoad> tileLoads;
    std::vector<Eviction> evictions;
    /// For each changed image: its id, its two entries, its row.
    std::vector<std::uint32_t> imageWrites;
    /// For each changed bucket of the tile table: its index, its four words.
    std::vector<std::uint32_t> tileWrites;

    void clear() {
        cancelledImages.clear();
        cancelledTiles.clear();
        pageLoads.clear();
        tileLoads.clear();
        evictions.clear();
        imageWrites.clear();
        tileWrites.clear();
    }
};

enum class Verdict : std::uint8_t {
    placed,
    /// No longer wanted.
    dropped,
    /// The load failed, and the image or tile is now marked so.
    failed,
    /// Its slots are still read by frames in flight; offer it again in a later frame.
    later,
};

} // namespace megatex
