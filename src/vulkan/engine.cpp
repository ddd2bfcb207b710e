#include "vulkan/engine.hpp"

namespace megatex {

Engine::Engine(const gpu::Device& device, const MegaTextureLayout& layout, std::shared_ptr<PageSource> source,
               const MegaTextureConfig& config, const gpu::SetLayout& setLayout, VkSampler sampler,
               Report report)
    : residency(layout, config.residency, config.imageCount), device_(device), report_(std::move(report)),
      window_(static_cast<std::uint64_t>(config.feedbackWindow)),
      staging_(device, gpu::Memory::upload, VK_SHADER_STAGE_COMPUTE_BIT,
               std::min<VkDeviceSize>(config.residency.uploadBytesPerFrame, 2U << 20U) * 2),
      atlas_(device, layout, staging_), tables_(device, layout, staging_),
      feedback_(device, layout, tables_.index, config.feedbackWindow),
      set_(device, setLayout,
           {{atlas_.view(), sampler}, tables_.shape, tables_.pages, tables_.index, feedback_.buffer()}),
      loader_(std::move(source), config.loader, layout.ladder(), layout.format(),
              static_cast<std::uint32_t>(layout.imageCount())),
      changesPerFrame_(config.changesPerFrame) {}

void Engine::retire(std::uint64_t frame) {
    retired_ = std::max(retired_, frame);
    staging_.retire(retired_, [](const FrameBuffers::Block&) {});
    feedback_.read(retired_, [&](const FeedbackReport& report) { take(report); });
}

void Engine::take(const FeedbackReport& report) {
    for (const auto changes : {report.rises, report.falls})
        for (const std::uint32_t change : changes)
            residency.want(change & glsl::megaIdMask, static_cast<int>(change >> glsl::megaIdBits) - 1);
    residency.wantTiles(report.tiles);
    tooManyTiles_ = report.tooManyTiles;
    lastReport_ = report.partial ? 0 : report.frame;
    if (!report.rises.empty() || !report.falls.empty())
        lastChange_ = report.frame;
}

Verdict Engine::place(const LoadedPages& loaded) {
    const Pages& pages = loaded.pages;
    const std::uint32_t image = loaded.load.image;
    const Verdict verdict = residency.offer(
        {image, loaded.load.ticket, pages.size, pages.averageColor, pages.provisional}, placements_);
    if (!pages.warning.empty() && (verdict == Verdict::placed || verdict == Verdict::failed))
        report_(image, pages.warning);
    for (const Placement& placement : placements_)
        atlas_.add(pages.page(placement.mip, residency.layout().format()), mipSize(pages.size, placement.mip),
                   placement.position);
    return verdict;
}

Verdict Engine::place(const LoadedTile& loaded) {
    const Verdict verdict = residency.offer(loaded.load, loaded.bytes.empty(), placements_);
    if (verdict == Verdict::failed && !loaded.error.empty())
        report_(loaded.load.tile.image, loaded.error);
    for (const Placement& placement : placements_)
        atlas_.add(loaded.bytes, tileRect(loaded.load.imageSize, loaded.load.tile).size, placement.position);
    return verdict;
}

template <typename Loaded>
void Engine::placeAll(std::vector<Loaded>& arrivals, std::size_t& next, std::vector<Loaded>& waiting) {
    for (; next < arrivals.size() && residency.canUpload(); ++next)
        if (place(arrivals[next]) == Verdict::later)
            waiting.push_back(std::move(arrivals[next]));
}

void Engine::placeArrivals() {
    for (LoadResults& results : loader_.collect())
        arrivals_.push_back({std::move(results)});
    LoadResults waiting;
    while (!arrivals_.empty() && residency.canUpload()) {
        Batch& batch = arrivals_.front();
        placeAll(batch.results.pages, batch.nextPages, waiting.pages);
        placeAll(batch.results.tiles, batch.nextTile, waiting.tiles);
        if (batch.nextPages == batch.results.pages.size() && batch.nextTile == batch.results.tiles.size()) {
            spent_.push_back(std::move(batch.results));
            arrivals_.pop_front();
        }
    }
    if (!waiting.pages.empty() || !waiting.tiles.empty()) {
        // Parents first, since a tile waits for its parent.
        std::ranges::sort(waiting.tiles, std::greater{},
                          [](const LoadedTile& tile) { return tile.load.tile.mip; });
        arrivals_.push_back({std::move(waiting)});
    }
}

const Plan& Engine::planFrame(std::uint64_t frame, int effort) {
    frame_ = frame;
    effort_ = effort;
    residency.beginFrame(frame, retired_, effort);
    const std::uint64_t uploadedBefore = residency.uploadedPages();
    placeArrivals();
    const Plan& plan = residency.finishFrame();
    loader_.submit(plan);
    idle_ = residency.uploadedPages() == uploadedBefore && plan.pageLoads.empty() && plan.tileLoads.empty() &&
            plan.evictions.empty();
    return plan;
}

void Engine::beginFrame(VkCommandBuffer commands, std::uint64_t frame, int effort) {
    if (unrecorded_ == nullptr)
        unrecorded_ = &planFrame(frame, effort);
    const Plan& plan = *unrecorded_;
    // Whatever can run out of memory comes before the first command.
    stagingSizes_.clear();
    atlas_.listStaging(stagingSizes_);
    tables_.listStaging(plan, stagingSizes_);
    staging_.reserve(stagingSizes_);
    unrecorded_ = nullptr;

    if (!shapedImages_) {
        atlas_.recordSetUp(commands);
        tables_.recordSetUp(commands);
        feedback_.recordSetUp(commands);
    }
    if (shapedImages_ != residency.imageCount() || !plan.imageWrites.empty() || !plan.tileWrites.empty()) {
        // Earlier frames may still be reading what is about to be written.
        device_.barrier(commands);
        if (std::exchange(shapedImages_, residency.imageCount()) != residency.imageCount())
            tables_.recordShape(commands, residency.layout().shape(residency.imageCount()));
        atlas_.recordUploads(commands, frame);
        tables_.recordWrites(commands, frame, plan);
        device_.barrier(commands);
        lastTableWrite_ = frame;
    }
    loader_.discard(std::exchange(spent_, {}));
}

void Engine::endFrame(VkCommandBuffer commands) {
    feedback_.record(commands, frame_, residency.imageCount(), changesPerFrame_ * effort_);
}

bool Engine::hasSeen(std::uint64_t since) const {
    // Over budget, requests that have lapsed but not yet fallen may be what keeps others out.
    const std::uint64_t lapse = overBudget() ? 2 * (window_ - 1) : 0;
    return lastReport_ >= std::max({since + lapse, lapse > 0 ? lastChange_ + window_ : 0, lastTableWrite_,
                                    std::uint64_t{1}});
}

bool Engine::hasUploads() const {
    return !idle_ || unrecorded_ != nullptr || loader_.hasResults() || residency.changing();
}

MegaTextureHandles Engine::handles(VkSampler sampler) const {
    return {*atlas_.image(), atlas_.view(),      sampler, *tables_.shape, *tables_.pages,
            *tables_.index,  *feedback_.buffer()};
}

MegaTextureStats Engine::stats() const {
    return {residency.stats(), loader_.stats(),
            atlas_.image().allocatedBytes() + tables_.allocatedBytes() + feedback_.allocatedBytes()};
}

} // namespace megatex
