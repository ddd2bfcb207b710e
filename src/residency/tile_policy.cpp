#include "residency/tile_policy.hpp"

#include <algorithm>
#include <utility>

namespace megatex {

namespace {

constexpr std::int64_t maxTilesInFlight = 384;

constexpr unsigned levelShift = 32 + glsl::megaIdBits;

TileId tileOf(std::uint64_t rank) {
    return TileId::fromKey(static_cast<std::uint32_t>(rank >> 32U) & glsl::megaIdMask,
                           static_cast<std::uint32_t>(rank));
}

void sortUnique(std::vector<std::uint64_t>& ranks) {
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
}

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

TilePolicy::Rank TilePolicy::rankOf(const TileId& tile) const {
    return static_cast<Rank>(levelOf(tile)) << levelShift | Rank{tile.image} << 32U | tile.key();
}

bool TilePolicy::want(std::span<const TileId> tiles) {
    std::vector<Rank> valid;
    valid.reserve(tiles.size());
    for (const TileId& tile : tiles)
        if (work_.layout().hasTiles() && exists(tile))
            valid.push_back(rankOf(tile));
    sortUnique(valid);
    if (valid != requested_) {
        requested_ = std::move(valid);
        demandOutdated_ = true;
    }
    return demandOutdated_;
}

std::int64_t TilePolicy::updateDemand() {
    if (std::exchange(demandOutdated_, false)) {
        // From the finest level up, each joined by the parents of the one before.
        demand_.clear();
        std::vector<Rank> level;
        for (auto end = requested_.end(); end != requested_.begin() || !level.empty();) {
            const Rank first = (level.empty() ? end[-1] : level[0]) >> levelShift << levelShift;
            const auto begin = std::lower_bound(requested_.begin(), end, first);
            level.insert(level.end(), begin, end);
            end = begin;
            sortUnique(level);
            demand_.insert(demand_.end(), level.rbegin(), level.rend());
            if (isCoarsest(tileOf(level[0])))
                break;
            for (Rank& rank : level)
                rank = rankOf(tileOf(rank).parent());
        }
        std::ranges::reverse(demand_);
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
    if (std::erase_if(requested_, [&](Rank rank) { return tileOf(rank).image == image; }) > 0)
        demandOutdated_ = true;
}

void TilePolicy::select() {
    const std::vector<Rank> before = std::exchange(selected_, {});
    ++selections_;
    missing_.clear();
    victims_.clear();
    const auto room = [&] { return std::ssize(selected_) < selectedBudget_; };
    std::vector<Rank> absent;
    for (auto begin = demand_.begin(); begin != demand_.end() && room();) {
        const auto end = std::lower_bound(begin, demand_.end(), ((*begin >> levelShift) + 1) << levelShift);
        const auto first = std::ssize(selected_);
        absent.clear();
        for (; begin != end; ++begin) {
            const auto found = tiles_.find(tileOf(*begin));
            if (found == tiles_.end()) {
                absent.push_back(*begin);
            } else if (room()) {
                setWanted(found->second, true);
                found->second.selection = selections_;
                selected_.push_back(*begin);
            }
        }
        const auto middle = std::ssize(selected_);
        for (std::size_t i = 0; i < absent.size() && room(); ++i) {
            missing_.push_back(tileOf(absent[i]));
            selected_.push_back(absent[i]);
        }
        std::inplace_merge(selected_.begin() + first, selected_.begin() + middle, selected_.end());
    }
    std::ranges::reverse(missing_);

    // Only what has left the selection is visited, not all that is resident.
    std::vector<Rank> left;
    std::ranges::set_difference(before, selected_, std::back_inserter(left));
    for (const Rank rank : left) {
        const auto found = tiles_.find(tileOf(rank));
        if (found == tiles_.end() || found->second.selection == selections_)
            continue;
        setWanted(found->second, false);
        if (found->second.ticket != 0)
            drop(tileOf(rank));
    }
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
