// Threads that carry out the loads of a Plan.
#pragma once

#include <megatex/cache.hpp>
#include <megatex/page_source.hpp>
#include <megatex/plan.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace megatex {

struct LoaderConfig {
    /// 0 means one for each core.
    int threads = 0;
    std::shared_ptr<Cache> cache;
    /// For an RGBA8 atlas: load and cache BC7 all the same, and expand it. One cache then serves every
    /// device. The source must encode with encodePages, as RasterSource and makePages do.
    bool viaBc7 = false;
    /// Whether sources may give a stand-in for a blank image.
    bool previews = false;
    /// Called from a loader thread when results are waiting, so that an idle host can sleep.
    std::function<void()> wake;
};

struct LoadedPages {
    PageLoad load;
    /// If the load failed, the size is empty and `warning` says why.
    Pages pages;
};

struct LoadedTile {
    TileLoad load;
    /// Empty if the load failed.
    Bytes bytes;
    std::string error;
};

struct LoadResults {
    std::vector<LoadedPages> pages;
    std::vector<LoadedTile> tiles;
};

struct LoaderStats {
    /// Loads of pages and tiles that the cache served, and that the source did.
    std::uint64_t cacheHits = 0;
    std::uint64_t sourceLoads = 0;
};

/// Loads run by priority. What the cache holds is read in batches and never waits behind a decoder.
/// A cancelled load gives no result.
class Loader {
public:
    /// Ids must stay below `imageCount`.
    Loader(std::shared_ptr<PageSource> source, LoaderConfig config, Ladder ladder, PageFormat format,
           std::uint32_t imageCount);
    /// Cancels everything and waits for the calls that the source is in.
    ~Loader();
    Loader(const Loader&) = delete;
    Loader& operator=(const Loader&) = delete;

    /// Takes the plan's cancellations and loads.
    void submit(const Plan& plan);
    /// The results since the last call, in batches. Never waits.
    std::vector<LoadResults> collect();
    bool hasResults() const;
    /// Frees used results on a loader thread, to keep thousands of small frees out of the host's frame.
    void discard(std::vector<LoadResults> results);
    LoaderStats stats() const;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace megatex
