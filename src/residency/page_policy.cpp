#include "residency/page_policy.hpp"

#include <algorithm>
#include <utility>

namespace megatex {

namespace {

constexpr int largestFillPage = 8;
/// Loads in flight, in frames' worth of work, and the memory that their pages may take on arrival.
constexpr std::int64_t framesOfLoads = 16;
constexpr std::int64_t maxBytesInFlight = 96 << 20;
constexpr int pinnedRank = maxLevels;
constexpr std::uint32_t failedColor = 0xff303030;

/// Blank images first, then those furthest from what they want; the larger on screen first within each.
std::uint8_t priorityOf(const ImageState& image) {
    const int smallness = maxLevels - 1 - image.wanted;
    if (image.wanted < 0)
        return image.resident < 0 ? backgroundPriority : backgroundPriority + 1;
    if (std::max(image.seen, image.pinned) < image.firstMissing())
        return backgroundPriority - 1;
    if (image.resident < 0)
        return static_cast<std::uint8_t>(smallness);
    return static_cast<std::uint8_t>(maxLevels * (image.wanted - image.firstMissing() > 0 ? 1 : 2) +
                                     smallness);
}

} // namespace

PagePolicy::PagePolicy(Workspace& work)
    : work_(work), images_(work), top_(work.layout().levels() - 1),
      firstPooled_(work.layout().identityLevels()) {
    while (work.layout().isIdentity(fillLevel_ + 1) &&
           work.layout().pageSize(fillLevel_ + 1).longest() <= largestFillPage)
        ++fillLevel_;
}

template <typename Change>
void PagePolicy::changeWant(std::uint32_t id, Change change) {
    const int before = images_[id].wanted;
    images_.edit(id, change);
    const ImageState& now = images_[id];
    if (now.wanted == before)
        return;
    if (now.ticket != 0) {
        // A load that was queued for less, or at a lower priority, is not worth waiting for.
        const bool outgrown = now.background || now.wanted > now.loading + 1;
        if (outgrown || now.wanted < now.firstMissing())
            images_.edit(id, [&](ImageState& image) { cancelLoad(id, image); });
    }
    if (now.stale && now.ticket == 0 && now.resident > now.wanted)
        evictFrom(id, std::max(now.wanted + 1, firstPooled_));
}

void PagePolicy::want(std::uint32_t id, int level) {
    changeWant(
        id, [&](ImageState& image) { image.seen = static_cast<std::int8_t>(std::clamp(level, -1, top_)); });
}

void PagePolicy::prefetch(std::uint32_t id, int level, int frames) {
    prefetchEnds_[id] = work_.frame + static_cast<std::uint64_t>(std::max(frames, 0));
    changeWant(id, [&](ImageState& image) {
        image.prefetched = static_cast<std::int8_t>(std::clamp(level, -1, top_));
    });
}

void PagePolicy::expirePrefetches() {
    std::erase_if(prefetchEnds_, [&](const auto& prefetch) {
        if (prefetch.second < work_.frame)
            changeWant(prefetch.first, [](ImageState& image) { image.prefetched = -1; });
        return prefetch.second < work_.frame;
    });
}

void PagePolicy::pin(std::uint32_t id, int level) {
    if (level < 0)
        pins_.erase(id);
    else
        pins_.insert(id);
    changeWant(
        id, [&](ImageState& image) { image.pinned = static_cast<std::int8_t>(std::clamp(level, -1, top_)); });
}

void PagePolicy::replace(std::uint32_t id) {
    images_.edit(id, [&](ImageState& image) {
        cancelLoad(id, image);
        dropPages(id, image, std::max(image.wanted + 1, firstPooled_), false);
        image.stale = image.resident >= 0;
        if (!image.stale) {
            image.averageColor = 0;
            image.native = maxLevels;
        }
        image.failed = false;
        image.removed = false;
        images_.markDirty(id);
    });
}

void PagePolicy::remove(std::uint32_t id) {
    pin(id, -1);
    images_.edit(id, [&](ImageState& image) {
        cancelLoad(id, image);
        dropPages(id, image, 0, false);
        image.size = {};
        image.averageColor = 0;
        image.stale = false;
        image.failed = false;
        image.removed = true;
        images_.markDirty(id);
    });
}

void PagePolicy::endLoad(ImageState& image) {
    for (int level = std::max(image.firstMissing(), firstPooled_); level <= image.loading; ++level)
        work_.slots.commit(level, -1);
    --(image.background ? backgroundInFlight_ : askedInFlight_);
    bytesInFlight_ -= static_cast<std::int64_t>(work_.layout().pageBytes(image.loading));
    image.ticket = 0;
    image.loading = -1;
}

void PagePolicy::cancelLoad(std::uint32_t id, ImageState& image) {
    if (image.ticket == 0)
        return;
    endLoad(image);
    work_.plan.cancelledImages.push_back(id);
}

void PagePolicy::dropPages(std::uint32_t id, ImageState& image, int level, bool fade) {
    if (level > image.resident)
        return;
    images_.endFade(id);
    bool held = fade && image.resident >= firstPooled_ && images_.startFade(id, true);
    for (int dropped = image.resident; dropped >= std::max(level, firstPooled_); --dropped) {
        work_.evict(id, dropped, images_.address(id, dropped));
        if (!std::exchange(held, false))
            work_.slots.release(images_.address(id, dropped));
    }
    image.resident = static_cast<std::int8_t>(level - 1);
    images_.markDirty(id);
}

void PagePolicy::evictFrom(std::uint32_t id, int level) {
    images_.edit(id, [&](ImageState& image) {
        if (!image.stale)
            cancelLoad(id, image);
        dropPages(id, image, level, image.wanted >= level);
    });
}

void PagePolicy::fail(std::uint32_t id, ImageState& image) {
    // Pages from before a replacement would be a wrong picture.
    if (image.stale)
        dropPages(id, image, 0, false);
    if (image.resident < 0) {
        image.size = {};
        image.averageColor = failedColor;
    }
    image.stale = false;
    image.failed = true;
    images_.markDirty(id);
}

void PagePolicy::place(std::uint32_t id, ImageState& image, int first, int last,
                       std::vector<Placement>& placements) {
    const MegaTextureLayout& layout = work_.layout();
    for (int level = first; level <= last; ++level) {
        if (level < firstPooled_) {
            images_.address(id, level) = layout.addressOf(layout.slotPosition(level, id));
        } else {
            images_.address(id, level) = work_.slots.allocate(level, id);
            work_.slots.commit(level, 1);
        }
        placements.push_back({image.native - level, layout.positionOf(images_.address(id, level))});
        work_.countUpload(mipSize(image.size, image.native - level));
    }
    image.resident = static_cast<std::int8_t>(last);
    images_.markDirty(id);
}

Verdict PagePolicy::offer(const PageArrival& arrival, std::vector<Placement>& placements) {
    const std::uint32_t id = arrival.image;
    const ImageState& before = images_[id];
    if (before.ticket != arrival.ticket)
        return Verdict::dropped;
    const int first = before.firstMissing();
    if (arrival.size.empty()) {
        images_.edit(id, [&](ImageState& image) {
            endLoad(image);
            fail(id, image);
        });
        return Verdict::failed;
    }
    if (first > 0 && arrival.size != before.size) {
        // The source changed between two loads.
        replace(id);
        return Verdict::dropped;
    }
    const int native = work_.layout().ladder().nativeLevel(arrival.size);
    const int last = std::min<int>(before.loading, native);
    for (int level = std::max(first, firstPooled_); level <= last; ++level) {
        if (work_.slots.canAllocate(level))
            continue;
        // Its own old page may be what fills the pool.
        if (before.stale)
            evictFrom(id, level);
        return Verdict::later;
    }
    images_.edit(id, [&](ImageState& image) {
        endLoad(image);
        if (image.stale)
            dropPages(id, image, 0, true);
        else if (image.seen >= 0)
            images_.startFade(id, false);
        image.size = arrival.size;
        image.native = static_cast<std::int8_t>(native);
        image.stale = arrival.provisional;
        if (first == 0)
            image.averageColor = arrival.averageColor;
        place(id, image, first, last, placements);
    });
    return Verdict::placed;
}

bool PagePolicy::evictOne(int level, int rank) {
    // Unwanted pages first, then those of the images that are smallest on screen.
    for (int wanted = -1; wanted < std::min(rank, top_ + 1); ++wanted) {
        for (int resident = level; resident <= top_; ++resident) {
            std::uint32_t id = images_.oldest(resident, wanted);
            while (id != noImage && images_[id].pinned >= level)
                id = images_[id].next;
            if (id != noImage) {
                evictFrom(id, level);
                return true;
            }
        }
    }
    return false;
}

bool PagePolicy::startLoad(std::uint32_t id, int wanted, int rank) {
    const ImageState& before = images_[id];
    const int first = before.firstMissing();
    int last = std::max(first, firstPooled_) - 1;
    while (last < wanted &&
           (work_.slots.room(last + 1) > 0 || (work_.slots.room(last + 1) == 0 && evictOne(last + 1, rank))))
        ++last;
    last = std::min(last, std::max(wanted, fillLevel_));
    if (last < first)
        return false;
    images_.edit(id, [&](ImageState& image) {
        for (int level = std::max(first, firstPooled_); level <= last; ++level)
            work_.slots.commit(level, 1);
        image.ticket = work_.nextTicket();
        image.loading = static_cast<std::int8_t>(last);
        image.background = image.wanted < 0;
        ++(image.background ? backgroundInFlight_ : askedInFlight_);
        bytesInFlight_ += static_cast<std::int64_t>(work_.layout().pageBytes(last));
        work_.plan.pageLoads.push_back({id, image.ticket, static_cast<std::uint8_t>(first),
                                        static_cast<std::uint8_t>(last), priorityOf(image),
                                        image.resident < 0});
    });
    return true;
}

bool PagePolicy::mayStartAsked() const {
    return workLeft_ > 0 && askedInFlight_ < framesOfLoads * work_.workLimit &&
           bytesInFlight_ < maxBytesInFlight;
}

void PagePolicy::startAsked(int resident, int wanted) {
    // Images filed together are alike: if one finds no room, none will.
    for (; mayStartAsked(); --workLeft_) {
        const std::uint32_t id = images_.oldest(resident, wanted);
        if (id == noImage || !startLoad(id, wanted, wanted))
            return;
    }
}

void PagePolicy::startBackground(int resident) {
    const std::int64_t perFrame = std::int64_t{backgroundFactor} * work_.workLimit;
    std::int64_t left = std::min(perFrame, framesOfLoads / 4 * perFrame - backgroundInFlight_);
    for (; left > 0 && images_.oldest(resident, -1) != noImage; --left)
        startLoad(images_.oldest(resident, -1), -1, -1);
}

bool PagePolicy::schedule() {
    workLeft_ = work_.workLimit;
    for (int level = top_; level >= firstPooled_; --level)
        while (work_.slots.room(level) < 0 && !work_.slots.emptying(level) && workLeft_ > 0 &&
               evictOne(level, pinnedRank))
            --workLeft_;

    for (const std::uint32_t id : pins_) {
        const ImageState& image = images_[id];
        const int level = image.pinnedLevel();
        if (image.ticket == 0 && level >= image.firstMissing() && mayStartAsked() &&
            startLoad(id, level, pinnedRank))
            --workLeft_;
    }
    for (const int row : {-1, ImageTable::staleRow})
        for (int wanted = top_; wanted >= 0; --wanted)
            startAsked(row, wanted);
    for (int wanted = top_; wanted > 0; --wanted)
        for (int resident = 0; resident < wanted; ++resident)
            startAsked(resident, wanted);

    if (work_.config.fillUnasked) {
        startBackground(-1);
        startBackground(ImageTable::staleRow);
    }
    return workLeft_ <= 0;
}

} // namespace megatex
