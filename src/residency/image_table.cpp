#include "residency/image_table.hpp"

#include <algorithm>

namespace megatex {

namespace {

/// Each fade costs a table write a frame. Past this many at once, pages appear without one.
constexpr std::size_t maxFades = 256;

} // namespace

ImageTable::ImageTable(Workspace& work)
    : work_(work), levels_(static_cast<std::size_t>(work.layout().levels())) {}

void ImageTable::add(std::uint32_t count) {
    const std::uint32_t first = this->count();
    images_.resize(images_.size() + count);
    addresses_.resize(images_.size() * levels_);
    for (std::uint32_t id = first; id < first + count; ++id)
        file(id);
}

ImageTable::List* ImageTable::listOf(const ImageState& image) {
    if (image.ticket != 0 || image.removed || (image.failed && image.resident < 0))
        return nullptr;
    return &lists_[listIndex(image.stale && image.resident >= 0 ? staleRow : image.resident, image.wanted)];
}

void ImageTable::tally(std::uint32_t id, int sign) {
    const ImageState& image = images_[id];
    if (image.resident >= 0)
        work_.totals.shownImages += sign;
    if (image.failed)
        work_.totals.failedImages += sign;
    if (image.wanted < 0)
        return;
    wantCounts_[static_cast<std::size_t>(image.wanted)] += sign;
    if (image.pinned >= 0)
        pinCounts_[static_cast<std::size_t>(image.pinnedLevel())] += sign;
    // Losing a coarse page costs the finer ones too, so each is worth the area that the image wants.
    const std::int64_t worth = std::int64_t{1} << (2 * image.wanted);
    for (int level = work_.layout().identityLevels(); level <= std::min(image.resident, image.wanted);
         ++level)
        work_.slots.addWorth(address(id, level), sign * (level <= image.pinned ? Slots::priceless : worth));
}

void ImageTable::file(std::uint32_t id) {
    ImageState& image = images_[id];
    const int finest = image.removed  ? -1
                       : image.failed ? image.resident
                       : image.stale  ? maxLevels
                                      : image.native;
    image.wanted = static_cast<std::int8_t>(
        std::min<int>(std::max({image.seen, image.prefetched, image.pinned}), finest));
    tally(id, 1);
    if (List* list = listOf(image)) {
        image.previous = list->last;
        image.next = noImage;
        (list->last == noImage ? list->first : images_[list->last].next) = id;
        list->last = id;
    }
}

void ImageTable::unfile(std::uint32_t id) {
    const ImageState& image = images_[id];
    tally(id, -1);
    if (List* list = listOf(image)) {
        (image.previous == noImage ? list->first : images_[image.previous].next) = image.next;
        (image.next == noImage ? list->last : images_[image.next].previous) = image.previous;
    }
}

Demand ImageTable::demand() const {
    Demand demand;
    for (std::size_t level = levels_; level-- > 0;) {
        demand.wanted[level] = demand.wanted[level + 1] + wantCounts_[level];
        demand.pinned[level] = demand.pinned[level + 1] + pinCounts_[level];
    }
    return demand;
}

void ImageTable::markDirty(std::uint32_t id) {
    if (!images_[id].dirty)
        dirty_.push_back(id);
    images_[id].dirty = true;
}

Entry ImageTable::entryOf(std::uint32_t id, int fade) {
    const ImageState& image = images_[id];
    if (image.resident < 0)
        return encodeAbsent(image.averageColor);
    return pack({true, work_.layout().positionOf(address(id, image.resident)), image.resident,
                 image.averageColor, mipSize(image.size, image.native - image.resident), fade});
}

bool ImageTable::startFade(std::uint32_t id, bool hold) {
    endFade(id);
    if (work_.config.crossfadeFrames <= 1 || fades_.size() >= maxFades)
        return false;
    fades_[id] = {work_.frame, entryOf(id, fullFade), hold};
    images_[id].fading = true;
    return true;
}

void ImageTable::endFade(std::uint32_t id) {
    if (!images_[id].fading)
        return;
    const Fade fade = fades_.extract(id).mapped();
    if (fade.holdsSlot)
        work_.slots.release(work_.layout().addressOf(decode(fade.outgoing).position));
    images_[id].fading = false;
    markDirty(id);
}

void ImageTable::writeChanges() {
    for (auto it = fades_.begin(); it != fades_.end();) {
        const auto& [id, fade] = *it++;
        markDirty(id);
        if (work_.fadeSince(fade.start) == fullFade)
            endFade(std::uint32_t{id});
    }

    using namespace glsl;
    const Shape shape = work_.layout().shape(0);
    const std::size_t stride = 1 + megaEntryStride * Entry{}.size() + megaRowHeader + levels_;
    work_.plan.imageWrites.resize(dirty_.size() * stride);
    auto out = work_.plan.imageWrites.begin();
    for (const std::uint32_t id : dirty_) {
        ImageState& image = images_[id];
        image.dirty = false;
        const Fade* fade = image.fading ? &fades_.at(id) : nullptr;
        *out++ = id;
        out = std::ranges::copy(entryOf(id, fade != nullptr ? work_.fadeSince(fade->start) : fullFade), out)
                  .out;
        out = std::ranges::copy(fade != nullptr ? fade->outgoing : encodeAbsent(image.averageColor), out).out;
        *out++ = image.size.empty()
                     ? 0
                     : static_cast<uint>(image.size.width | image.native << megaRowLevelShift) ^
                           shape.megaBlankWidth;
        *out++ = static_cast<uint>(image.size.empty() ? 0 : image.size.height ^ shape.megaTopPageHeight) |
                 static_cast<uint>(image.resident + 1) << megaRowLevelShift |
                 static_cast<uint>(image.fading ? 0 : std::max<int>(image.resident, 0)) << megaSteadyShift |
                 (image.fading ? megaFadingBit : 0) | (image.failed ? megaFailedBit : 0) |
                 (image.stale ? megaStaleBit : 0);
        out = std::copy_n(&address(id, 0), levels_, out);
    }
    dirty_.clear();
}

} // namespace megatex
