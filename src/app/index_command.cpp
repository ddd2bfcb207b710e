#include "app/commands.hpp"
#include "app/decoding.hpp"
#include "app/session.hpp"
#include "host/indexer.hpp"

#include <future>

#include <fmt/format.h>

namespace megatex::app {

namespace {

/// For images whose pages were cached by a run that needed no pyramid. One at a time: each uses several
/// cores.
void buildPyramids(Session& session, const std::vector<std::uint32_t>& images) {
    using namespace std::chrono_literals;
    const std::atomic<std::uint32_t> ticket = 1;
    std::atomic<bool> stopping = false;
    Progress progress("building pyramids");
    for (std::size_t i = 0; i < images.size(); ++i) {
        auto building = std::async(
            std::launch::async, [&] { session.collection().buildPyramid(images[i], {ticket, 1, stopping}); });
        while (building.wait_for(50ms) != std::future_status::ready) {
            stopping = interrupted();
            progress.show(static_cast<double>(i) + std::max(session.pyramidProgress(), 0.0),
                          static_cast<double>(images.size()));
        }
        throwIfInterrupted();
        try {
            building.get();
        } catch (const std::runtime_error& error) {
            session.report(images[i], error.what(), true);
        }
    }
}

} // namespace

Exit index(const Options& options) {
    if (options.cache.empty())
        throw std::runtime_error("there is no home folder for the cache; name one with --cache");
    catchInterrupts();
    const auto workers = startWorkers();
    Session session(options, *workers);
    const std::uint32_t count = session.collection().count();
    std::uint32_t done = 0;
    std::vector<std::uint32_t> large;
    const auto onPages = [&](const LoadedPages& loaded) {
        ++done;
        if (!loaded.pages.warning.empty())
            session.report(loaded.load.image, loaded.pages.warning, !loaded.pages.size.empty());
        if (session.collection().isLarge(loaded.pages.size))
            large.push_back(loaded.load.image);
    };
    LoaderStats stats;
    {
        Progress progress("indexing");
        stats = host::indexAll(
            session.source(), session.cache(), host::firstIds(count), options.pageFormat(), onPages, [&] {
                throwIfInterrupted();
                progress.show(done + std::max(session.pyramidProgress(), 0.0), count, "images");
            });
    }
    buildPyramids(session, large);

    const Exit status = session.finish(
        {{"gpu_bytes", 0}, {"frames", 0}, {"decoded", stats.sourceLoads}, {"cache_hits", stats.cacheHits}});
    if (!session.cache()->flush())
        return Exit::failed;
    fmt::print("{} images: {} decoded, {} already cached\n", count, stats.sourceLoads, stats.cacheHits);
    return status;
}

} // namespace megatex::app
