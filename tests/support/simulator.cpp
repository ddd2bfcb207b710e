#include "support/simulator.hpp"

namespace megatex::test {

namespace {

/// Pages are told from tiles by a column of -1.
TileId pageOf(std::uint32_t image, int mip) {
    return {image, mip, -1, 0};
}

} // namespace

Simulator::Simulator(const MegaTextureLayout& layout, const ResidencyConfig& config, std::uint32_t images,
                     Size imageSize)
    : residency(layout, config, images), sizeOf([imageSize](std::uint32_t) { return imageSize; }) {}

void Simulator::upload(TileId page, Size size, SlotPosition at) {
    const MegaTextureLayout& layout = residency.layout();
    const bool fixedSlot = at.layer <= layout.layers(layout.identityLevels() - 1).back();
    ASSERT_TRUE((Size{at.x + size.width, at.y + size.height}.fits({layout.atlasEdge(), layout.atlasEdge()})));
    for (auto it = atlas_.lower_bound({at.layer, 0, 0}); it != atlas_.end() && it->first[0] == at.layer;) {
        const auto& [place, old] = *it;
        const bool overlaps = place[1] < at.x + size.width && at.x < place[1] + old.size.width &&
                              place[2] < at.y + size.height && at.y < place[2] + old.size.height;
        ASSERT_TRUE(!overlaps || (fixedSlot && old.page.image == page.image) ||
                    old.lastRead + framesInFlight <= frame)
            << "a slot was used again too soon";
        it = overlaps ? atlas_.erase(it) : std::next(it);
    }
    atlas_[{at.layer, at.x, at.y}] = {page, size};
}

void Simulator::deliver() {
    std::vector<Placement> placements;
    for (auto it = pageLoads_.begin(); it != pageLoads_.upper_bound(frame) && residency.canUpload();) {
        const PageLoad& load = it->second;
        const Size size = sizeOf(load.image);
        const Verdict verdict =
            residency.offer({load.image, load.ticket, size, load.image, previews && load.blank}, placements);
        for (const Placement& placement : placements)
            upload(pageOf(load.image, placement.mip), mipSize(size, placement.mip), placement.position);
        it = verdict == Verdict::later ? std::next(it) : pageLoads_.erase(it);
    }
    for (auto it = tileLoads_.begin(); it != tileLoads_.upper_bound(frame) && residency.canUpload();) {
        const TileLoad& load = it->second;
        const Verdict verdict = residency.offer(load, false, placements);
        for (const Placement& placement : placements)
            upload(load.tile, tileRect(load.imageSize, load.tile).size, placement.position);
        it = verdict == Verdict::later ? std::next(it) : tileLoads_.erase(it);
    }
}

void Simulator::apply(const Plan& plan) {
    // Cancelled loads still arrive, as they can from real loaders.
    cancelLog.insert(cancelLog.end(), plan.cancelledImages.begin(), plan.cancelledImages.end());
    for (const PageLoad& load : plan.pageLoads) {
        pageLoads_.emplace(frame + latency(), load);
        loadLog.push_back(load);
    }
    for (const TileLoad& load : plan.tileLoads)
        tileLoads_.emplace(frame + latency(), load);
    const std::ptrdiff_t stride = 1 + 8 + residency.layout().shape(0).megaRowStride;
    for (auto at = plan.imageWrites.begin(); at != plan.imageWrites.end(); at += stride)
        records_[*at].assign(at + 1, at + stride);
    for (auto at = plan.tileWrites.begin(); at != plan.tileWrites.end(); at += 5) {
        tileTable_[*at] = {at[1], at[2], at[3], at[4]};
        if (at[2] == 0)
            tileTable_.erase(*at);
    }
}

DecodedEntry Simulator::entry(std::uint32_t image, bool outgoing) const {
    Entry words{};
    if (records_.contains(image))
        std::copy_n(records_.at(image).begin() + (outgoing ? 4 : 0), 4, words.begin());
    return decode(words);
}

void Simulator::read(std::uint32_t address, TileId page) {
    const SlotPosition at = residency.layout().positionOf(address);
    const auto found = atlas_.find({at.layer, at.x, at.y});
    ASSERT_TRUE(found != atlas_.end() && found->second.page.image == page.image &&
                (page.mip < 0 || found->second.page == page))
        << "image " << page.image << " shows a wrong page at mip " << page.mip << " in frame " << frame;
    found->second.lastRead = frame;
}

void Simulator::checkTables() {
    const MegaTextureLayout& layout = residency.layout();
    for (const auto& [image, record] : records_) {
        const int resident = residency.residentLevel(image);
        ASSERT_EQ(entry(image).resident ? entry(image).level : -1, resident);
        for (int level = 0; level <= resident; ++level)
            read(record[8 + glsl::megaRowHeader + level],
                 pageOf(image, layout.ladder().nativeLevel(residency.imageSize(image)) - level));
        if (entry(image, true).resident)
            read(layout.addressOf(entry(image, true).position), pageOf(image, -1));
    }
    for (const auto& [bucket, record] : tileTable_) {
        const TileId tile = TileId::fromKey(record[0] & glsl::megaIdMask, record[1]);
        for (std::uint32_t at = glsl::megaTileHash(tile.image, tile.key()) >> (32 - glsl::megaTileTableBits);
             at != bucket; at = (at + 1) % tileTableBuckets)
            ASSERT_TRUE(tileTable_.contains(at)) << "a probe would stop short";
        read(record[2], tile);
        if (layout.ladder().nativeLevel(residency.imageSize(tile.image)) - tile.mip > layout.levels())
            read(record[3], tile.parent());
    }
}

void Simulator::step(int frames) {
    for (; frames > 0 && !testing::Test::HasFailure(); --frames) {
        ++frame;
        residency.beginFrame(frame, frame - std::min(frame, framesInFlight));
        deliver();
        apply(residency.finishFrame());
        checkTables();
    }
}

void Simulator::settle() {
    step();
    for (int frames = 0; frames < 3000 && !residency.settled(); ++frames)
        step();
    EXPECT_TRUE(residency.settled());
}

} // namespace megatex::test
