#pragma once

#include "residency/image_table.hpp"

#include <map>
#include <set>

namespace megatex {

/// Decides which pages load and which make way.
///
/// A wanted page only ever makes way for an image that wants a strictly finer level. That order has no
/// cycles, so a still camera always comes to rest.
class PagePolicy {
public:
    explicit PagePolicy(Workspace& work);

    ImageTable& images() { return images_; }
    const ImageTable& images() const { return images_; }

    void want(std::uint32_t id, int level);
    void prefetch(std::uint32_t id, int level, int frames);
    void pin(std::uint32_t id, int level);
    void replace(std::uint32_t id);
    void remove(std::uint32_t id);
    Verdict offer(const PageArrival& arrival, std::vector<Placement>& placements);

    void expirePrefetches();
    /// Evicts the image's page at this level, and so every finer one.
    void evictFrom(std::uint32_t id, int level);
    /// Brings the pools within budget and starts loads. Returns whether work had to be left for later.
    bool schedule();

    std::int64_t loadsInFlight() const { return askedInFlight_ + backgroundInFlight_; }

private:
    template <typename Change>
    void changeWant(std::uint32_t id, Change change);
    void endLoad(ImageState& image);
    void cancelLoad(std::uint32_t id, ImageState& image);
    void dropPages(std::uint32_t id, ImageState& image, int level, bool fade);
    void fail(std::uint32_t id, ImageState& image);
    void place(std::uint32_t id, ImageState& image, int first, int last, std::vector<Placement>& placements);

    bool evictOne(int level, int rank);
    bool startLoad(std::uint32_t id, int wanted, int rank);
    void startAsked(int resident, int wanted);
    void startBackground(int resident);
    bool mayStartAsked() const;

    Workspace& work_;
    ImageTable images_;
    int top_;
    int firstPooled_;
    /// Every image gets the levels up to this with its first load.
    int fillLevel_ = 0;
    std::set<std::uint32_t> pins_;
    std::map<std::uint32_t, std::uint64_t> prefetchEnds_;
    std::int64_t askedInFlight_ = 0;
    std::int64_t backgroundInFlight_ = 0;
    std::int64_t bytesInFlight_ = 0;
    int workLeft_ = 0;
};

} // namespace megatex
