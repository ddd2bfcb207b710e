#include "host/indexer.hpp"

#include "host/frames.hpp"

#include <numeric>
#include <thread>

namespace megatex::host {

LoaderStats indexAll(std::shared_ptr<PageSource> source, std::shared_ptr<Cache> cache,
                     std::span<const std::uint32_t> images, PageFormat format,
                     const std::function<void(const LoadedPages&)>& onPages,
                     const std::function<void()>& onWait) {
    using namespace std::chrono_literals;
    constexpr std::uint32_t maxInFlight = 1U << 15U;
    // A request for the top of a ladder would make sources hold on to the image for its tiles.
    constexpr Ladder ladder{{8, 8}, 2};
    Doorbell doorbell;
    const PageSource& runs = *source;
    Loader loader(std::move(source), {.cache = std::move(cache), .wake = doorbell.ringer()}, ladder, format,
                  images.empty() ? 0 : images.back() + 1);
    Plan plan;
    for (std::size_t started = 0, done = 0; done < images.size();) {
        plan.clear();
        // Whole runs, or a film's group of pictures would be decoded twice.
        while (started < images.size() && started - done < maxInFlight)
            for (const PageSource::Run run = runs.runOf(images[started]);
                 started < images.size() && images[started] < run.first + run.count; ++started)
                plan.pageLoads.push_back({.image = images[started], .ticket = 1});
        loader.submit(plan);
        doorbell.wait(100ms);
        // Waking for every image would take a good part of a core from the decoders.
        std::this_thread::sleep_for(3ms);
        for (const LoadResults& results : loader.collect()) {
            for (const LoadedPages& pages : results.pages)
                onPages(pages);
            done += results.pages.size();
        }
        onWait();
    }
    return loader.stats();
}

std::vector<std::uint32_t> firstIds(std::uint32_t count) {
    std::vector<std::uint32_t> ids(count);
    std::iota(ids.begin(), ids.end(), 0U);
    return ids;
}

} // namespace megatex::host
