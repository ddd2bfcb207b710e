#include "host/indexer.hpp"

#include "host/frames.hpp"

#include <thread>

namespace megatex::host {

LoaderStats indexAll(std::shared_ptr<PageSource> source, std::shared_ptr<Cache> cache,
                     std::uint32_t imageCount, PageFormat format,
                     const std::function<void(const LoadedPages&)>& onPages,
                     const std::function<void()>& onWait) {
    using namespace std::chrono_literals;
    constexpr std::uint32_t maxInFlight = 1U << 15U;
    constexpr Ladder ladder{{4, 4}, 1};
    Doorbell doorbell;
    const PageSource& runs = *source;
    Loader loader(std::move(source), {.cache = std::move(cache), .wake = doorbell.ringer()}, ladder, format,
                  imageCount);
    Plan plan;
    for (std::uint32_t started = 0, done = 0; done < imageCount;) {
        plan.clear();
        // Whole runs, or a film's group of pictures would be decoded twice.
        while (started < imageCount && started - done < maxInFlight)
            for (const PageSource::Run run = runs.runOf(started);
                 started < std::min(run.first + run.count, imageCount); ++started)
                plan.pageLoads.push_back({.image = started, .ticket = 1});
        loader.submit(plan);
        doorbell.wait(100ms);
        // Waking for every image would take a good part of a core from the decoders.
        std::this_thread::sleep_for(3ms);
        for (const LoadResults& results : loader.collect()) {
            for (const LoadedPages& pages : results.pages)
                onPages(pages);
            done += static_cast<std::uint32_t>(results.pages.size());
        }
        onWait();
    }
    return loader.stats();
}

} // namespace megatex::host
