#include "residency/tile_policy.hpp"

#include <algorithm>
#include <utility>

namespace megatex {

namespace {

constexpr std::int64_t maxTilesInFlight = 384;

} // namespace

TilePolicy::TilePolicy(Workspace& work, const ImageTable& images)
    : work_(work), images_(images), pool_(work.layout().tilePool()) {}

bool TilePolicy::exists(const TileId& tile) const {
    if (tile.image >= images_.count() || tile.mip < 0 || tile.x < 0 || tile.y < 0)
        return false;
    const ImageState& image = images_[tile.image];
    if (image.resident < 0 || image.stale || image.failed || levelOf(tile) < pool_)
        return false;
    return Size{tile.x + 1, tile.y + 1}.fits(tileGrid(image.size, tile.mip));
}

bool TilePolicy::want(std::span<const TileId> tiles) {
    std::vector<TileId> valid;
    if (work_.layout().hasTiles())
        std::ranges::copy_if(tiles, std::back_inserter(valid),
                             [&](const TileId& tile) { return exists(tile); });
    std::ranges::sort(valid);
    if (valid != requested_) {
        requested_ = std::move(valid);
        demandOutdated_ = true;
    }
    return demandOutdated_;
}

std::int64_t TilePolicy::updateDemand() {
    if (std::exchange(demandOutdated_, false)) {
        // One generation of ancestors at a time: each is about a quarter of the last.
        demand_.clear();
        for (std::vector<TileId> generation = requested_; !generation.empty();) {
            demand_.insert(demand_.end(), generation.begin(), generation.end());
            std::erase_if(generation, [&](const TileId& tile) { return isCoarsest(tile); });
            std::ranges::transform(generation, generation.begin(), &TileId::parent);
            std::ranges::sort(generation);
            generation.erase(std::unique(generation.begin(), generation.end()), generation.end());
        }
        std::ranges::sort(demand_, {}, [&](const TileId& tile) {
            return std::pair(levelOf(tile), std::uint64_t{tile.image} << 32U | tile.key());
        });
        demand_.erase(std::unique(demand_.begin(), demand_.end()), demand_.end());
        selectionOutdated_ = true;
    }
    return std::ssize(demand_);
}

bool TilePolicy::isResident(const TileId& tile) const {
    const auto found = tiles_.find(tile);
    return found != tiles_.end() && found->second.resident();
}

void TilePolicy::setWanted(Tile& tile, bool wanted) {
    if (tile.resident() && wanted != tile.wanted)
        work_.slots.addWorth(tile.address, wanted ? 1 : -1);
    if (tile.wanted)
        tile.lastWanted = work_.frame;
    tile.wanted = wanted;
}

void TilePolicy::drop(const TileId& id) {
    const auto found = tiles_.find(id);
    if (found == tiles_.end())
        return;
    Tile& tile = found->second;
    selectionOutdated_ = selectionOutdated_ || tile.wanted;
    setWanted(tile, false);
    if (tile.ticket != 0) {
        work_.plan.cancelledTiles.push_back(id);
        work_.slots.commit(pool_, -1);
        --inFlight_;
    } else if (tile.resident()) {
        work_.evict(id.image, pool_, tile.address);
        work_.slots.release(tile.address);
        freeOwners_.push_back(tile.owner);
        table_.erase(id);
    }
    tiles_.erase(found);
    for (int child = 0; child < 4 && id.mip > 0; ++child)
        drop({id.image, id.mip - 1, id.x * 2 + child % 2, id.y * 2 + child / 2});
}

void TilePolicy::evictOwner(std::uint32_t owner) {
    drop(TileId{owners_[owner]});
}

void TilePolicy::forget(std::uint32_t image) {
    for (auto it = tiles_.lower_bound({image}); it != tiles_.end() && it->first.image == image;
         it = tiles_.lower_bound({image}))
        drop(TileId{it->first});
    if (std::erase_if(requested_, [&](const TileId& tile) { return tile.image == image; }) > 0)
        demandOutdated_ = true;
}

void TilePolicy::select() {
    for (auto& [id, tile] : tiles_)
        setWanted(tile, false);
    missing_.clear();
    victims_.clear();
    std::int64_t room = selectedBudget_;
    for (auto begin = demand_.begin(); begin != demand_.end() && room > 0;) {
        const auto end = std::find_if(begin, demand_.end(),
                                      [&](const TileId& tile) { return levelOf(tile) != levelOf(*begin); });
        const std::size_t missingBefore = missing_.size();
        for (; begin != end; ++begin) {
            const auto found = tiles_.find(*begin);
            if (found == tiles_.end()) {
                missing_.push_back(*begin);
            } else if (room > 0) {
                setWanted(found->second, true);
                --room;
            }
        }
        missing_.resize(std::min(missing_.size(), missingBefore + static_cast<std::size_t>(room)));
        room -= static_cast<std::int64_t>(missing_.size() - missingBefore);
    }
    std::ranges::reverse(missing_);

    std::vector<TileId> stale;
    for (const auto& [id, tile] : tiles_)
        if (tile.ticket != 0 && !tile.wanted)
            stale.push_back(id);
    for (const TileId& id : stale)
        drop(id);
    selectionOutdated_ = false;
}

std::vector<TileId> TilePolicy::unwantedOldestLast() const {
    std::vector<std::pair<std::uint64_t, TileId>> aged;
    for (const auto& [id, tile] : tiles_)
        if (tile.resident() && !tile.wanted)
            aged.emplace_back(tile.lastWanted, id);
    // On a tie the finer mip of an image goes first, so children leave before their parents.
    std::ranges::sort(aged, std::greater{});
    std::vector<TileId> ids(aged.size());
    std::ranges::transform(aged, ids.begin(), [](const auto& pair) { return pair.second; });
    return ids;
}

void TilePolicy::schedule() {
    const std::int64_t budget = work_.layout().budget(pool_);
    if (std::exchange(selectedBudget_, budget) != budget || selectionOutdated_)
        select();

    const auto makeRoom = [&](std::int64_t slots) {
        if (work_.slots.room(pool_) < slots && victims_.empty())
            victims_ = unwantedOldestLast();
        for (; work_.slots.room(pool_) < slots && !victims_.empty(); victims_.pop_back())
            drop(victims_.back());
        return work_.slots.room(pool_) >= slots;
    };
    if (work_.slots.emptying(pool_))
        return;
    makeRoom(0);
    for (; !missing_.empty() && inFlight_ < maxTilesInFlight && makeRoom(1); missing_.pop_back()) {
        const TileId id = missing_.back();
        const std::uint32_t ticket = work_.nextTicket();
        tiles_[id] = {.ticket = ticket, .wanted = true};
        work_.slots.commit(pool_, 1);
        ++inFlight_;
        // After the pages that blank and blurred images wait for, and the coarser first.
        const int priority = std::min(3 * maxLevels + levelOf(id) - pool_, backgroundPriority - 2);
        work_.plan.tileLoads.push_back(
            {id, images_[id.image].size, ticket, static_cast<std::uint8_t>(priority)});
    }
}

void TilePolicy::write(const TileId& id, const Tile& tile) {
    table_.set(id, tile.address, isCoarsest(id) ? 0 : tiles_.at(id.parent()).address,
               work_.fadeSince(tile.arrival));
}

Verdict TilePolicy::offer(const TileLoad& load, bool failed, std::vector<Placement>& placements) {
    const auto found = tiles_.find(load.tile);
    if (found == tiles_.end() || found->second.ticket != load.ticket)
        return Verdict::dropped;
    Tile& tile = found->second;
    if (!failed && !isCoarsest(load.tile)) {
        const auto parent = tiles_.find(load.tile.parent());
        if (parent == tiles_.end() || parent->second.ticket != 0)
            return Verdict::later;
        failed = parent->second.failed;
    }
    if (!failed && !work_.slots.canAllocate(pool_))
        return Verdict::later;
    --inFlight_;
    tile.ticket = 0;
    tile.failed = failed;
    if (failed) {
        work_.slots.commit(pool_, -1);
        return Verdict::failed;
    }
    if (freeOwners_.empty()) {
        freeOwners_.push_back(static_cast<std::uint32_t>(owners_.size()));
        owners_.emplace_back();
    }
    tile.owner = freeOwners_.back();
    freeOwners_.pop_back();
    owners_[tile.owner] = load.tile;
    tile.address = work_.slots.allocate(pool_, tile.owner);
    tile.arrival = work_.frame;
    work_.slots.addWorth(tile.address, tile.wanted ? 1 : 0);
    fading_.push_back(load.tile);
    placements.push_back({load.tile.mip, work_.layout().positionOf(tile.address)});
    work_.countUpload(tileRect(load.imageSize, load.tile).size);
    return Verdict::placed;
}

void TilePolicy::writeChanges() {
    std::erase_if(fading_, [&](const TileId& id) {
        if (!isResident(id))
            return true;
        const Tile& tile = tiles_.at(id);
        write(id, tile);
        return work_.fadeSince(tile.arrival) == fullFade;
    });
    table_.writeChanges(work_.plan.tileWrites);
}

} // namespace megatex
