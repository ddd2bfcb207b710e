#pragma once

#include "residency/image_table.hpp"
#include "residency/tile_table.hpp"

#include <map>
#include <span>

namespace megatex {

/// Decides which tiles load and which make way. A resident tile's parent is always resident. When not all
/// fit, coarser tiles come first, and among equals those that are already there.
class TilePolicy {
public:
    TilePolicy(Workspace& work, const ImageTable& images);

    /// Returns whether the demand has changed.
    bool want(std::span<const TileId> tiles);
    /// Drops the tiles of an image that changed.
    void forget(std::uint32_t image);
    Verdict offer(const TileLoad& load, bool failed, std::vector<Placement>& placements);

    /// The number of tiles wanted, ancestors included.
    std::int64_t updateDemand();
    /// `owner` is what the tile's slot was allocated to.
    void evictOwner(std::uint32_t owner);
    void schedule();
    void writeChanges();

    bool isResident(const TileId& tile) const;
    std::int64_t loadsInFlight() const { return inFlight_; }
    bool fading() const { return !fading_.empty(); }

private:
    struct Tile {
        /// Of the load in flight; 0 once resident or failed.
        std::uint32_t ticket = 0;
        bool failed = false;
        bool wanted = false;
        std::uint32_t address = 0;
        std::uint32_t owner = 0;
        std::uint64_t lastWanted = 0;
        std::uint64_t arrival = 0;
        /// The last that found it here and took it.
        std::uint64_t selection = 0;

        bool resident() const { return ticket == 0 && !failed; }
    };
    using Tiles = std::map<TileId, Tile>;

    /// A tile as one number, which sorts by level, the coarsest first.
    using Rank = std::uint64_t;

    Rank rankOf(const TileId& tile) const;
    int levelOf(const TileId& tile) const { return images_[tile.image].native - tile.mip; }
    bool isCoarsest(const TileId& tile) const { return levelOf(tile) == pool_; }
    bool exists(const TileId& tile) const;
    void setWanted(Tile& tile, bool wanted);
    void write(const TileId& id, const Tile& tile);
    void drop(const TileId& id);
    void select();
    std::vector<TileId> unwantedOldestLast() const;

    Workspace& work_;
    const ImageTable& images_;
    int pool_;
    Tiles tiles_;
    TileTable table_;
    std::vector<Rank> requested_;
    /// Requested tiles and their ancestors, the coarsest first.
    std::vector<Rank> demand_;
    /// The part of the demand that fits.
    std::vector<Rank> selected_;
    std::uint64_t selections_ = 0;
    /// The part of the demand that fits and is neither resident nor loading, the coarsest last.
    std::vector<TileId> missing_;
    std::vector<TileId> victims_;
    std::vector<TileId> owners_;
    std::vector<std::uint32_t> freeOwners_;
    std::vector<TileId> fading_;
    std::int64_t inFlight_ = 0;
    std::int64_t selectedBudget_ = 0;
    bool demandOutdated_ = false;
    bool selectionOutdated_ = false;
};

} // namespace megatex
