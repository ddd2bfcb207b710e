#include "support/sources.hpp"

#include <megatex/loader.hpp>

#include <latch>
#include <thread>

namespace megatex::test {
namespace {

using namespace std::chrono_literals;

/// Image 0 holds its thread until the test lets it go.
class GatedSource final : public LabelledSource {
public:
    GatedSource() : LabelledSource({600, 400}) {}

    Pages loadPages(const PageRequest& request) override {
        if (request.image == 0) {
            entered.count_down();
            while (!open && !request.cancel.cancelled())
                std::this_thread::sleep_for(1ms);
        }
        if (request.image == 13)
            throw std::runtime_error("unlucky");
        return request.image == 14 ? Pages() : LabelledSource::loadPages(request);
    }

    std::optional<CacheKey> cacheKey(std::uint32_t image) override { return CacheKey{1, image, 5}; }
    Run runOf(std::uint32_t image) const override {
        return image >= 20 && image < 30 ? Run{20, 10} : Run{image, 1};
    }

    void loadRun(std::span<const PageRequest> requests, const Deliver& deliver) override {
        longestRun = std::max<std::size_t>(longestRun, requests.size());
        LabelledSource::loadRun(requests, deliver);
    }

    std::latch entered{1};
    std::atomic<bool> open = false;
    std::atomic<std::size_t> longestRun = 0;
};

class LoaderTest : public testing::Test {
protected:
    void start(LoaderConfig config, PageFormat format = PageFormat::rgba8) {
        loader.emplace(source, std::move(config), standardLadder, format, 1000);
    }

    void submit(std::initializer_list<std::pair<std::uint32_t, std::uint8_t>> imagesAndPriorities) {
        Plan plan;
        for (const auto& [image, priority] : imagesAndPriorities)
            plan.pageLoads.push_back({image, ++ticket, 0, 2, priority});
        loader->submit(plan);
    }

    void block() {
        submit({{0, 0}});
        source->entered.wait();
    }

    LoadResults await(std::size_t count) {
        LoadResults all;
        for (int tries = 0; tries < 20'000 && all.pages.size() + all.tiles.size() < count; ++tries) {
            for (LoadResults& results : loader->collect()) {
                std::ranges::move(results.pages, std::back_inserter(all.pages));
                std::ranges::move(results.tiles, std::back_inserter(all.tiles));
            }
            std::this_thread::sleep_for(1ms);
        }
        return all;
    }

    std::vector<std::uint32_t> awaitImages(std::size_t count) {
        std::vector<std::uint32_t> images;
        for (const LoadedPages& loaded : await(count).pages)
            images.push_back(loaded.load.image);
        return images;
    }

    TempFolder temp;
    std::shared_ptr<GatedSource> source = std::make_shared<GatedSource>();
    std::optional<Loader> loader;
    std::uint32_t ticket = 0;
};

TEST_F(LoaderTest, RunsByPriorityAndSkipsWhatWasCancelled) {
    start({.threads = 1});
    block();
    submit({{1, 9}, {2, 3}, {3, 5}, {4, 1}});
    loader->submit({.cancelledImages = {3}});
    source->open = true;
    EXPECT_EQ(awaitImages(4), (std::vector<std::uint32_t>{0, 4, 2, 1}));
    EXPECT_EQ(source->loads, 4);
}

TEST_F(LoaderTest, AFailureIsData) {
    start({.threads = 1});
    submit({{13, 0}, {14, 0}, {15, 0}});
    const LoadResults results = await(3);
    EXPECT_EQ(results.pages.at(0).pages.warning, "unlucky");
    EXPECT_TRUE(contains(results.pages.at(1).pages.warning, "mipsFor"));
    EXPECT_EQ(results.pages.at(2).pages.size, (Size{600, 400}));
}

TEST_F(LoaderTest, CachedPagesDoNotWaitBehindADecoder) {
    start({.threads = 1, .cache = std::make_shared<Cache>(temp / "cache")});
    submit({{7, 0}});
    await(1);
    block();
    submit({{7, 9}});
    EXPECT_EQ(awaitImages(1), std::vector<std::uint32_t>{7});
    EXPECT_EQ(loader->stats().cacheHits, 1U);
}

TEST_F(LoaderTest, ARunIsLoadedTogetherWhateverItsPriorities) {
    start({.threads = 1});
    block();
    submit({{25, 1}, {5, 2}, {22, 3}, {29, 4}});
    source->open = true;
    EXPECT_EQ(awaitImages(5), (std::vector<std::uint32_t>{0, 22, 25, 29, 5}));
    EXPECT_EQ(source->longestRun, 3U);
}

TEST_F(LoaderTest, DestructionEndsLoadsInFlight) {
    start({});
    block();
    loader.reset();
    EXPECT_EQ(source.use_count(), 1);
}

TEST_F(LoaderTest, ManyThreadsDeliverEverythingOnceThroughBc7AndTheCache) {
    start({.threads = 6, .cache = std::make_shared<Cache>(temp / "cache"), .viaBc7 = true});
    for (int round = 0; round < 2; ++round) {
        Plan plan;
        for (std::uint32_t image = 100; image < 500; ++image)
            plan.pageLoads.push_back({image, ++ticket, 0, 2, static_cast<std::uint8_t>(image % 7)});
        for (std::uint32_t image = 100; image < 110; ++image)
            plan.tileLoads.push_back({{image, 0, 2, 1}, {600, 400}, ++ticket});
        loader->submit(plan);
        const LoadResults results = await(410);
        ASSERT_EQ(results.pages.size() + results.tiles.size(), 410U);
        for (const LoadedPages& loaded : results.pages)
            ASSERT_EQ(viewOf(loaded.pages, 6).at(9, 6), LabelledSource::label(loaded.load.image, 6));
        for (const LoadedTile& loaded : results.tiles)
            ASSERT_EQ(loaded.bytes.at(0), static_cast<std::byte>(loaded.load.tile.image));
    }
    EXPECT_EQ(source->loads, 410);
}

} // namespace
} // namespace megatex::test
